// The menu of graphs, and the picture with its chosen and matching boxes marked.
const viewer = new Viewer(byId("canvas"), () => router.cameraMoved());
const shapeAt = (index) => byId(`box${index}`);

const picturePane = {
  view: null,

  show(view, camera) {
    const previous = this.view;
    this.view = view;
    this.showMenu(view.graph);
    for (const button of byId("toolbar").querySelectorAll("button")) button.disabled = !view.picture;
    if (!view.picture) return viewer.showInstead(element("p", { className: "empty" }, prose(this.whyNoPicture())));
    if (view.picture !== previous?.picture) this.draw();
    this.mark("match", this.shapesOf(view.results.nodes.filter((node) => node.graph === view.graph)));
    const chosen = this.chosenShapes();
    this.mark("selected", chosen);
    const onlyQueryChanged = previous && previous.results !== view.results && fragmentOf(previous.place) === fragmentOf(view.place);
    if (camera?.picture === this.camera().picture) viewer.camera = camera;
    else if (!onlyQueryChanged) this.reveal(chosen);
  },

  // It says which picture it is for, since the file may have been written anew when it is reloaded.
  camera() {
    return { ...viewer.camera, picture: this.view.picture?.svg.length };
  },

  showMenu(graph) {
    const menu = byId("graphs");
    menu.value = graph?.id ?? "";
    menu.title = graph?.name ?? "";
  },

  whyNoPicture() {
    const { graph, finding } = this.view;
    if (graph) return graph.why_not_drawn;
    if (finding) return finding.has_graph ? "This page has no room for this finding\u2019s graph." : "This finding is about no one graph.";
    return "There are no graphs to draw.";
  },

  draw() {
    viewer.show(this.view.picture.svg);
    for (const box of this.view.picture.boxes) this.makeButton(box);
  },

  makeButton(box) {
    const [shape, first, isFold] = [shapeAt(box.box), firstNodeOf(box, this.view.graph), sizeOf(box) > 1];
    const choose = () => router.go({ ...this.view.results.query, ...this.view.owner, [isFold ? "fold" : "node"]: first.number });
    shape.setAttribute("role", "button");
    shape.setAttribute("tabindex", "0");
    shape.setAttribute("aria-label", isFold ? `${sizeOf(box)} folded nodes` : titleOf(first));
    shape.addEventListener("click", choose);
    shape.addEventListener("focus", () => shape.matches(":focus-visible") && viewer.reveal(shape));
    shape.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose();
      if (isFold) byId("details").focus();
    });
  },

  shapesOf(nodes) {
    return [...new Set(nodes.map((node) => boxOf(this.view.picture, node)))].map(({ box }) => shapeAt(box));
  },

  // A finding's stale buffer, outside work or failed call. In a shared picture they may be those of another.
  asideShapes() {
    const { finding, graph, picture, node, fold } = this.view;
    const isOwnPicture = finding && (finding.picture || graph.findings.length === 1);
    return isOwnPicture && !node && !fold ? picture.asides.map(shapeAt) : [];
  },

  chosenShapes() {
    const { finding, node, fold } = this.view;
    if (fold) return [shapeAt(fold.box)];
    const nodes = node ? [node] : (finding?.nodes ?? []);
    return nodes.length > 0 ? this.shapesOf(nodes) : this.asideShapes();
  },

  reveal(chosen) {
    const [mostShapes, heading] = [8, shapeAt(0)];
    if (chosen.length > 0) return viewer.reveal(...chosen.slice(0, mostShapes), ...this.asideShapes());
    viewer.fit(false);
    viewer.reveal(...this.shapesOf(this.view.graph.nodes.slice(0, 1)), heading);
  },

  mark(name, shapes) {
    for (const shape of byId("canvas").querySelectorAll(`.${name}`)) shape.classList.remove(name);
    for (const shape of shapes) shape.classList.add(name);
  },
};
