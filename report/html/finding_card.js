// A finding in the list: a heading, and for the chosen one all the rest.
const headlineOf = (finding, search) => [
  element("span", { className: `tag ${finding.level}` }, search.highlighted(tagOf(finding))),
  ": ",
  prose(finding.message).map((part) => (typeof part === "string" ? search.highlighted(part) : part)),
];

function cardOf(finding, view) {
  const { search } = view.results;
  return element(
    "article",
    { className: `finding ${finding.level}` },
    element("h2", {}, linkTo(view, placeOf(finding), headlineOf(finding, search))),
    quiet(search.highlighted(finding.place)),
    search.evidenceFor(finding, `${tagOf(finding)}: ${finding.message} ${finding.place}`),
  );
}

function lifeOf(finding, view) {
  const stepOf = ({ stage, call }) => {
    const words = [element("b", {}, stage), element("span", {}, call?.short_place)];
    return element("li", { className: stage }, linkTo(view, { finding: finding.id, life: stage }, words));
  };
  return finding.life.length > 0 && element("ol", { className: "life", ariaLabel: "Life of the buffer" }, finding.life.map(stepOf));
}

// Each name is a link that filters the list by it.
function namesOf(finding, view, filter, names) {
  const nameOf = (name) => element("div", {}, linkTo(view, { finding: finding.id, [filter]: name }, name));
  const term = element("dt", {}, names.length > 1 ? `${filter}s` : filter);
  return names.length > 0 && [term, element("dd", { className: `${filter}s` }, someItems(names, 5, nameOf))];
}

function bodyOf(finding, view) {
  const { search } = view.results;
  const { call, graph, help } = finding;
  const relatedOf = (other) =>
    element("details", { className: "related" }, element("summary", {}, other.place), sourceOf(other), stackOf(other, search));
  return element(
    "div",
    { className: "body" },
    sourceOf(call),
    element("p", { className: "label" }, prose(finding.label)),
    lifeOf(finding, view),
    element("ul", {}, finding.explanation.map((line) => element("li", {}, prose(line)))),
    help && element("p", { className: "help" }, element("b", {}, "help: "), prose(help)),
    element(
      "dl",
      {},
      graph && [element("dt", {}, "graph"), element("dd", {}, linkTo(view, { graph: graph.id }, graph.name))],
      namesOf(finding, view, "module", finding.modules),
      namesOf(finding, view, "test", finding.tests),
    ),
    stackOf(call, search),
    finding.related.map(relatedOf),
  );
}
