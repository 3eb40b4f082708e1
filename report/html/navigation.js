// Keeps the link in the address bar, and the picture's pan and zoom in the browser's history beside it.
const router = {
  link: {},
  pendingSave: 0,

  // `show` takes a link, and the camera that it was last seen with.
  start(show, cameraNow) {
    Object.assign(this, { show, cameraNow });
    const restore = () => {
      clearTimeout(this.pendingSave);
      this.isTyping = false;
      this.link = linkIn(location.hash);
      show(this.link, history.state?.camera);
    };
    addEventListener("popstate", restore);
    addEventListener("beforeunload", () => this.saveCamera());
    addEventListener("click", (event) => this.followClick(event));
    restore();
  },

  // A word that is typed makes one entry in the history, not one for each letter.
  go(link, { isTyping = false } = {}) {
    this.saveCamera();
    const fragment = fragmentOf(link);
    const replaces = fragment === fragmentOf(this.link) || (isTyping && this.isTyping);
    this.record(replaces ? "replaceState" : "pushState", null, fragment);
    this.isTyping = isTyping;
    this.link = linkIn(fragment);
    this.show(this.link);
  },

  followClick(event) {
    const anchor = event.target.closest("a[href^='#']");
    if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    this.go(linkIn(anchor.getAttribute("href")));
    if (!anchor.isConnected) byId("details").focus({ preventScroll: true });
  },

  cameraMoved() {
    clearTimeout(this.pendingSave);
    this.pendingSave = setTimeout(() => this.saveCamera(), 150);
  },

  saveCamera() {
    clearTimeout(this.pendingSave);
    this.record("replaceState", { camera: this.cameraNow() });
  },

  record(method, state, fragment) {
    try {
      history[method](state, "", fragment);
    } catch (error) {
      if (error.name !== "SecurityError") throw error; // a sandboxed frame has no history, and Safari rations it
    }
  },
};

const linkTo = (view, place, ...children) => element("a", { href: fragmentOf({ ...view.results.query, ...place }) }, children);
