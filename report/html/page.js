// Starts the page. Every control only goes to another link, and all that is shown follows from the link.
let currentView = null;

const matchesOf = ({ results }) => (results.search.isEmpty ? [] : [...results.findings, ...results.nodes]);
const goTo = (place) => router.go({ ...currentView.results.query, ...place });

function showMatchPosition(view) {
  const matches = matchesOf(view);
  const position = matches.indexOf(view.finding ?? view.node);
  const words = position >= 0 ? `${position + 1} of ${matches.length}` : `${matches.length} found`;
  byId("matches").value = view.results.search.isEmpty ? "" : words;
  for (const id of ["previous-match", "next-match"]) byId(id).hidden = matches.length === 0;
}

function show(link, camera) {
  const view = (currentView = viewOf(link));
  const subject = view.node ? titleOf(view.node) : view.finding ? `${view.finding.rule} at ${view.finding.place}` : view.graph?.name;
  document.title = present([subject, "graphlint report"]).join(" \u00b7 ");
  Object.assign(byId("dead-link"), { textContent: view.missing ?? "", hidden: !view.missing });
  if (byId("search").value !== (link.q ?? "")) byId("search").value = link.q ?? "";
  showMatchPosition(view);
  resultList.show(view);
  showDetails(view);
  picturePane.show(view, camera);
}

// Wraps around. From outside the list, it gives the first or the last.
const neighbourIn = (list, item, step) => list.at((Math.max(list.indexOf(item), step < 0 ? 0 : -1) + step) % list.length);

function stepThroughMatches(step) {
  const { results, finding, node, graph } = currentView;
  const matches = matchesOf(currentView);
  if (matches.length === 0) return;
  const isFirstStep = router.isTyping && step > 0;
  const inThisGraph = results.search.isAboutOneGraph && results.nodes.find((match) => match.graph === graph);
  goTo(placeOf(isFirstStep ? inThisGraph || matches[0] : neighbourIn(matches, finding ?? node, step)));
}

function stepThroughFindings(step) {
  const listed = currentView.results.findings;
  if (listed.length === 0) return;
  goTo(placeOf(neighbourIn(listed, currentView.finding, step)));
  resultList.rows.get(currentView.finding).querySelector("a").focus({ preventScroll: true });
}

// If that hides the chosen finding, the first that is left takes its place.
function filterBy(name, value) {
  const query = only(QUERY_KEYS, { ...currentView.results.query, [name]: value });
  const listed = resultsOf(query).findings;
  const stays = listed.length === 0 || listed.includes(currentView.finding);
  router.go({ ...query, ...(stays ? currentView.place : placeOf(listed[0])) });
}

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.matches("input, select");
  const action = {
    Escape: () => byId("canvas").focus(),
    Enter: event.target === byId("search") && (() => stepThroughMatches(event.shiftKey ? -1 : 1)),
    "/": event.target !== byId("search") && (() => (byId("search").focus(), byId("search").select())),
    n: !isTyping && (() => stepThroughFindings(1)),
    p: !isTyping && (() => stepThroughFindings(-1)),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// They start open if one of them is a warning, or if there is nothing else to read.
function showNotices() {
  const { notices } = data;
  const isGrave = ({ level }) => level !== "note";
  const itemOf = (notice) => element("li", { className: isGrave(notice) ? `tag ${notice.level}` : "" }, prose(notice.text));
  fill(byId("notices"), [...notices.filter(isGrave), ...notices.filter((notice) => !isGrave(notice))].map(itemOf));
  Object.assign(byId("run"), { hidden: notices.length === 0, open: findings.length === 0 || notices.some(isGrave) });
  byId("run").firstElementChild.textContent = `${countOf(notices.length, "remark")} about this run`;
}

byId("summary").textContent = data.summary;
showNotices();
makeFilterMenus(filterBy);
const noGraph = element("option", { value: "", hidden: true, disabled: true }, "No graph");
fill(byId("graphs"), graphs.map(({ name, id }) => new Option(name, id)), noGraph);
byId("graphs").disabled = graphs.length === 0;
byId("graphs").onchange = (event) => goTo({ graph: event.target.value });
byId("search").oninput = (event) => router.go({ ...currentView.results.query, ...currentView.place, q: event.target.value }, { isTyping: true });
byId("previous-match").onclick = () => stepThroughMatches(-1);
byId("next-match").onclick = () => stepThroughMatches(1);
byId("node-count").onclick = () => goTo(placeOf(currentView.results.nodes[0]));
byId("clear").onclick = () => (router.go(currentView.place), byId("search").focus());
byId("zoom-in").onclick = () => viewer.zoom(1.25);
byId("zoom-out").onclick = () => viewer.zoom(0.8);
byId("fit").onclick = () => viewer.fit();
addEventListener("keydown", pressKey);
router.start(show, () => picturePane.camera());
