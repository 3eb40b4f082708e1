// A link says all that the page shows. It has a query (`q` and the filters) and a place (`finding` or `graph`, and
// perhaps a `node`, a `fold` or a stage of a buffer's `life`). A view is what a link leads to in this report.
const QUERY_KEYS = ["q", ...FILTER_NAMES];
const PLACE_KEYS = ["finding", "graph", "node", "fold", "life"];

const only = (keys, link) => Object.fromEntries(keys.filter((key) => (link[key] ?? "") !== "").map((key) => [key, String(link[key])]));
const linkIn = (fragment) => only([...PLACE_KEYS, ...QUERY_KEYS], Object.fromEntries(new URLSearchParams(fragment.slice(1))));
const fragmentOf = (link) => `#${new URLSearchParams(only([...PLACE_KEYS, ...QUERY_KEYS], link))}`;

const placeOf = (subject) => (subject.rule ? { finding: subject.id } : { graph: subject.graph.id, node: subject.number });

let lastResults = null;

// The same object for as long as the query stays the same.
function resultsOf(query) {
  if (lastResults && fragmentOf(lastResults.query) === fragmentOf(query)) return lastResults;
  const search = new Search(query.q ?? "");
  const found = findings.filter((finding) => search.matches(finding));
  const nodes = search.isEmpty ? [] : graphs.flatMap((graph) => graph.nodes.filter((node) => search.matches(node)));
  return (lastResults = { query, search, found, findings: found.filter((finding) => passes(finding, query)), nodes });
}

// A finding brings its own graph or none, whatever else the link says.
function subjectOf(link, results) {
  const named = findings.find(({ id }) => id === link.finding);
  const graph = graphs.find(({ id }) => id === link.graph);
  if (named) return { finding: named, graph: named.graph };
  const identityIn = (id) => id?.split(".")[0];
  const twin = findings.find(({ id }) => identityIn(id) === identityIn(link.finding));
  if (twin) return { finding: twin, graph: twin.graph, missing: `No finding is exactly ${link.finding}. This is the first with the same identity.` };
  if (link.finding) return { graph: graph ?? graphs[0], missing: `This report has no finding ${link.finding}. It may have been fixed or accepted.` };
  if (link.graph) return graph ? { graph } : { graph: graphs[0], missing: `This report has no graph ${link.graph}.` };
  if (link.node || link.fold) return { graph: graphs[0] };
  const [[finding], [node]] = [results.findings, results.nodes];
  return finding ? { finding, graph: finding.graph } : { node, graph: node?.graph ?? graphs[0] };
}

function partOf(link, { finding, graph, picture }) {
  if (link.life) {
    const step = finding?.life.find(({ stage }) => stage === link.life);
    return step ? { step } : { missing: `No buffer here has the stage \u201c${link.life}\u201d.` };
  }
  const number = link.node ?? link.fold;
  if (number === undefined) return {};
  const node = graph?.nodesByNumber.get(Number(number));
  if (!node) return { missing: `This page lists no node #${number} in this graph.` };
  const box = boxOf(picture, node);
  return !link.node && box && sizeOf(box) > 1 ? { fold: box } : { node };
}

function viewOf(link) {
  const results = resultsOf(only(QUERY_KEYS, link));
  const view = { results, ...subjectOf(link, results) };
  view.picture = view.finding?.picture ?? view.graph?.picture;
  view.owner = view.finding ? { finding: view.finding.id } : { graph: view.graph?.id };
  if (!view.missing) Object.assign(view, partOf(link, view));
  view.place = { ...view.owner, node: view.node?.number, fold: view.fold?.runs[0][0], life: view.step?.stage };
  return view;
}
