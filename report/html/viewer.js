// Pans and zooms one SVG inside a frame.
const READABLE_SCALE = 0.8; // the smallest words of a picture are then over 10 pixels high

class Viewer {
  constructor(frame, onMove) {
    this.frame = frame;
    this.onMove = onMove;
    this.svg = null;
    this.x = this.y = 0;
    this.scale = 1;
    frame.addEventListener("pointerdown", (event) => this.startDrag(event));
    frame.addEventListener("keydown", (event) => this.pressKey(event));
    frame.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  show(markup) {
    this.svg = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
    // Graphviz's titles would show its own ids as tooltips.
    for (const title of this.svg.querySelectorAll("title")) title.remove();
    this.frame.replaceChildren(this.svg);
    this.fit(false);
  }

  showInstead(message) {
    this.svg = null;
    this.frame.replaceChildren(message);
  }

  // The scale, and the point of the picture that is in the middle, which suits a frame of any size.
  get camera() {
    const { x, y, scale, frame } = this;
    return { x: (frame.clientWidth / 2 - x) / scale, y: (frame.clientHeight / 2 - y) / scale, scale };
  }

  set camera({ x, y, scale }) {
    this.scale = scale;
    this.x = this.frame.clientWidth / 2 - x * scale;
    this.y = this.frame.clientHeight / 2 - y * scale;
    this.pan(0, 0);
  }

  // A large graph opens at its top and at a readable size, unless all of it is asked for.
  fit(whole = true) {
    if (!this.svg) return;
    const [width, height] = [this.svg.width.baseVal.value, this.svg.height.baseVal.value];
    const across = Math.min(1, this.frame.clientWidth / width);
    this.scale = whole ? Math.min(across, this.frame.clientHeight / height) : Math.max(across, READABLE_SCALE);
    this.x = (this.frame.clientWidth - width * this.scale) / 2;
    this.y = 0;
    this.pan(0, 0);
  }

  pan(right, down) {
    this.x += right;
    this.y += down;
    if (this.svg) this.svg.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
    this.onMove();
  }

  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const change = Math.min(8, Math.max(0.02, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  // In the picture's own coordinates, with a margin for the outline.
  boundsOf(shapes) {
    const margin = 10;
    const origin = this.svg.getBoundingClientRect();
    const boxes = shapes.map((shape) => shape.getBoundingClientRect());
    const edge = (pick, side, from) => (pick(...boxes.map((box) => box[side])) - origin[from]) / this.scale;
    const [left, top] = [edge(Math.min, "left", "left") - margin, edge(Math.min, "top", "top") - margin];
    return { left, top, width: edge(Math.max, "right", "left") + margin - left, height: edge(Math.max, "bottom", "top") + margin - top };
  }

  scaleToFit({ width, height }) {
    return Math.min(this.frame.clientWidth / width, this.frame.clientHeight / height);
  }

  // Shows the first shape at a readable size, with as many of the others as fit. It moves only if it must.
  reveal(first, ...others) {
    const shapes = [first];
    for (const other of others) if (this.scaleToFit(this.boundsOf([...shapes, other])) >= READABLE_SCALE) shapes.push(other);
    const bounds = this.boundsOf(shapes);
    const scale = Math.max(READABLE_SCALE, Math.min(this.scale < READABLE_SCALE ? 1 : this.scale, this.scaleToFit(bounds)));
    const middle = (now, start, length, pixels, whole) => {
      const half = pixels / scale / 2;
      if (length > 2 * half) return start + half;
      if (scale === this.scale && now - half <= start && start + length <= now + half) return now;
      // Centring a shape at the picture's edge would leave half of the frame empty.
      const [first, last] = [Math.min(0, start), Math.max(whole, start + length)];
      return last - first <= 2 * half ? (first + last) / 2 : Math.min(Math.max(start + length / 2, first + half), last - half);
    };
    const { x, y } = this.camera;
    this.camera = {
      x: middle(x, bounds.left, bounds.width, this.frame.clientWidth, this.svg.width.baseVal.value),
      y: middle(y, bounds.top, bounds.height, this.frame.clientHeight, this.svg.height.baseVal.value),
      scale,
    };
  }

  startDrag(start) {
    if (start.button !== 0) return;
    let last = start;
    const drag = new AbortController();
    const move = (event) => {
      const isJitter = last === start && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < 4;
      if (isJitter) return;
      this.frame.setPointerCapture(event.pointerId); // so that the drag does not end in a click on a node
      this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    };
    addEventListener("pointermove", move, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
  }

  turnWheel(event) {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return this.pan(-event.deltaX, -event.deltaY);
    const frame = this.frame.getBoundingClientRect();
    this.zoom(Math.exp(-event.deltaY / 300), event.clientX - frame.left, event.clientY - frame.top);
  }

  pressKey(event) {
    const step = 80;
    const action = {
      ArrowLeft: () => this.pan(step, 0),
      ArrowRight: () => this.pan(-step, 0),
      ArrowUp: () => this.pan(0, step),
      ArrowDown: () => this.pan(0, -step),
      "+": () => this.zoom(1.25),
      "=": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
