// The pane under the picture: a node, a fold, a stage of a buffer's life, or the graph as a whole.
const placeAndSource = (call) => call && [quiet(call.place), sourceOf(call)];

// The search and the filters are dropped where they would hide the finding that is asked for.
function findingLinksOf(heading, listed, view) {
  const itemOf = (finding) => {
    const query = view.results.findings.includes(finding) ? view.results.query : {};
    const link = element("a", { href: fragmentOf({ ...query, ...placeOf(finding) }) }, tagOf(finding), ` at ${finding.place}`);
    return element("li", {}, link);
  };
  return listed.length > 0 && [element("h3", {}, heading), element("ul", { className: "links" }, someItems(listed, 100, itemOf))];
}

function nodeDetails(node, view) {
  const { search } = view.results;
  const box = boxOf(view.picture, node);
  const isFolded = box && sizeOf(box) > 1;
  const others = node.graph.findings.filter((finding) => finding !== view.finding && finding.nodes.includes(node));
  return {
    title: titleOf(node),
    place: { ...view.owner, node: node.number },
    parts: [
      isFolded && quiet("Inside the outlined fold of ", linkTo(view, { ...view.owner, fold: box.runs[0][0] }, countOf(sizeOf(box), "node"))),
      search.evidenceFor(node, node.name),
      placeAndSource(node.call),
      node.details.filter((text) => text !== node.name).map((text) => element("p", {}, prose(text))),
      findingLinksOf(view.finding ? "Other findings at this node" : "Findings at this node", others, view),
      stackOf(node.call, search),
    ],
  };
}

function nodeLinksOf(nodes, view) {
  const itemOf = (node) => element("li", {}, linkTo(view, { ...view.owner, node: node.number }, titleOf(node)));
  return element("ul", { className: "links" }, someItems(nodes, 500, itemOf));
}

function foldDetails(view) {
  const listed = view.graph.nodes.filter((node) => holds(view.fold, node));
  const size = sizeOf(view.fold);
  const omission = listed.length < size && quiet(`This page lists only ${listed.length} of them.`);
  return { title: `${size} folded nodes`, parts: [omission, nodeLinksOf(listed, view)] };
}

function lifeDetails({ step: { stage, call }, finding, results }) {
  const title = stage === "launched" ? "Where the graph was launched" : `Where the buffer was ${stage}`;
  const parts = [placeAndSource(call) ?? quiet("No stack was taken here."), quiet(`For ${tagOf(finding)} at ${finding.place}`)];
  return { title, parts: [parts, stackOf(call, results.search)] };
}

function graphDetails(view) {
  const { graph, finding } = view;
  const others = graph.findings.filter((other) => other !== finding);
  return {
    title: graph.name,
    place: { graph: graph.id },
    parts: [
      quiet(finding ? "This finding is about no one node of the graph." : view.picture && "Select a node for its details."),
      placeAndSource(graph.call),
      findingLinksOf(finding ? "Other findings in this graph" : "Findings in this graph", others, view),
      stackOf(graph.call, view.results.search),
      !view.picture && nodeLinksOf(graph.nodes, view),
    ],
  };
}

function detailsOf(view) {
  if (view.step) return lifeDetails(view);
  if (view.fold) return foldDetails(view);
  const node = view.node ?? view.finding?.nodes[0];
  if (node) return nodeDetails(node, view);
  return view.graph ? graphDetails(view) : null;
}

function showDetails(view) {
  const details = detailsOf(view);
  const link = details && Object.assign(linkTo(view, details.place ?? view.place, "Link"), { className: "permalink" });
  fill(byId("details"), details && [link, element("h2", {}, details.title), details.parts]);
  byId("details").scrollTop = 0;
}
