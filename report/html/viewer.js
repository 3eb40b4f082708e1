// Pans and zooms one SVG inside a frame.
class Viewer {
  constructor(frame) {
    this.frame = frame;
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

  // A tall graph opens at its top and at a readable size, unless all of it is asked for.
  fit(whole = true) {
    if (!this.svg) return;
    const [width, height] = [this.svg.width.baseVal.value, this.svg.height.baseVal.value];
    this.scale = Math.min(1, this.frame.clientWidth / width, whole ? this.frame.clientHeight / height : 1);
    this.x = (this.frame.clientWidth - width * this.scale) / 2;
    this.y = 0;
    this.pan(0, 0);
  }

  pan(right, down) {
    this.x += right;
    this.y += down;
    if (this.svg) this.svg.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }

  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const change = Math.min(8, Math.max(0.02, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  reveal(shape) {
    const frame = this.frame.getBoundingClientRect();
    const box = shape.getBoundingClientRect();
    const shift = (start, end) =>
      box[start] >= frame[start] && box[end] <= frame[end] ? 0 : (frame[start] + frame[end] - box[start] - box[end]) / 2;
    this.pan(shift("left", "right"), shift("top", "bottom"));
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
