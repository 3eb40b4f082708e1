// The list of findings, and under it the nodes that the search matches.
const resultList = {
  rowsAtOnce: 300,
  results: null,
  rows: new Map(), // by finding or node

  show(view) {
    if (view.results !== this.results) this.rebuild(view);
    const chosen = view.finding ?? view.node;
    const isListed = view.results.findings.includes(chosen) || view.results.nodes.includes(chosen);
    if (isListed && !this.rows.get(chosen)?.isConnected) view.finding ? this.listFindings(view) : this.listNodes(view);
    const row = isListed ? this.rows.get(chosen) : null;
    const previous = byId("results").querySelector("[aria-current=true]");
    if (row !== previous) {
      previous?.removeAttribute("aria-current");
      previous?.querySelector(".body")?.remove();
      row?.setAttribute("aria-current", "true");
      if (row && view.finding) row.append(bodyOf(view.finding, view));
      if (row) this.scrollTo(row);
    }
    for (const step of row?.querySelectorAll(".life li") ?? []) step.ariaCurrent = step.className === view.step?.stage ? "step" : null;
  },

  rebuild(view) {
    this.results = view.results;
    this.rows.clear();
    this.listFindings(view);
    this.listNodes(view);
    byId("results").scrollTop = 0;
    showFilters(view.results.query, view.results.found);
    this.showCounts();
  },

  // The part of a long list that has `wanted` in it, or else its beginning.
  rowsAround(subjects, wanted, rowOf) {
    const position = Math.max(0, subjects.indexOf(wanted));
    const remembered = (subject) => this.rows.set(subject, rowOf(subject)).get(subject);
    return someItems(subjects, this.rowsAtOnce, remembered, position - (position % this.rowsAtOnce));
  },

  listFindings(view) {
    const listed = view.results.findings;
    fill(byId("findings"), listed.length > 0 ? this.rowsAround(listed, view.finding, (finding) => cardOf(finding, view)) : this.emptyMessage());
  },

  listNodes(view) {
    const { nodes } = view.results;
    fill(byId("nodes"), nodes.length > 0 && element("h2", {}, "Nodes"), this.rowsAround(nodes, view.node, (node) => this.nodeRowOf(node, view)));
  },

  nodeRowOf(node, view) {
    const { search } = view.results;
    const link = linkTo(view, placeOf(node), search.highlighted(titleOf(node)));
    return element("div", { className: "node" }, link, quiet(node.graph.name), search.evidenceFor(node, node.name));
  },

  emptyMessage() {
    if (findings.length === 0) return element("h2", {}, "No findings");
    const isFiltered = this.results.found.length > 0;
    return element("p", { className: "empty" }, isFiltered ? "No finding passes these filters." : "No finding matches this search.");
  },

  showCounts() {
    const { query, search, findings: listed, nodes } = this.results;
    const isNarrowed = Object.keys(query).length > 0;
    const graphCount = new Set(nodes.map((node) => node.graph)).size;
    byId("finding-count").value = `${isNarrowed && findings.length > 0 ? `${listed.length} of ` : ""}${countOf(findings.length, "finding")}`;
    Object.assign(byId("node-count"), {
      textContent: nodes.length > 0 ? `${countOf(nodes.length, "node")} in ${countOf(graphCount, "graph")}` : "no nodes",
      hidden: search.isEmpty,
      disabled: nodes.length === 0,
    });
    byId("clear").hidden = !isNarrowed;
  },

  // As little as shows all of the row, or else its top.
  scrollTo(row) {
    const margin = 8;
    const [list, box] = [byId("results").getBoundingClientRect(), row.getBoundingClientRect()];
    byId("results").scrollTop += Math.min(box.top - margin - list.top, Math.max(0, box.bottom + margin - list.bottom));
  },
};
