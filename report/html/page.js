// Fills the page from its data. Every string goes in as a text node.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const viewer = new Viewer(byId("canvas"));
const state = { graph: null, finding: -1, matches: [], match: -1 };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child));
  return made;
}

const titleOf = (node) => `#${node.number} ${data.texts[node.name]}`;
const shapeOf = (node) => byId(`box${node.box}`);
const showDetails = (title, ...parts) =>
  byId("details").replaceChildren(element("div", {}, element("h2", {}, title), ...parts));

function sourceOf(call) {
  const lineOf = ({ number, code, marked }) =>
    element("span", { className: marked ? "marked" : "" }, `${String(number).padStart(4)}  ${code}`);
  return call?.source.length > 0 && element("pre", {}, call.source.map(lineOf));
}

// Its frames are made when it is first opened: a report can hold thousands.
function stackOf(call) {
  if (!call) return null;
  const stack = element("details", {}, element("summary", {}, "Stack"));
  const frameOf = ([text, own]) => element("li", { className: own ? "own" : "" }, data.texts[text]);
  const fill = () => stack.append(element("ol", { className: "stack" }, call.stack.map(frameOf)));
  stack.addEventListener("toggle", fill, { once: true });
  return stack;
}

const partsOf = (call) => (call ? [element("p", { className: "quiet" }, call.place), sourceOf(call), stackOf(call)] : []);

function markShapes(name, nodes) {
  for (const shape of byId("canvas").querySelectorAll(`.${name}`)) shape.classList.remove(name);
  for (const box of new Set(nodes.map((node) => node.box))) shapeOf({ box }).classList.add(name);
}

function selectNode(node) {
  markShapes("selected", [node]);
  viewer.reveal(shapeOf(node));
  const members = state.graph.nodes.filter((other) => other.box === node.box);
  const listMembers = () => {
    selectBox(members);
    byId("details").focus();
  };
  showDetails(
    titleOf(node),
    node.details.map((text) => element("p", {}, data.texts[text])),
    partsOf(data.calls[node.call]),
    members.length > 1 && element("button", { onclick: listMembers }, "All nodes of this fold"),
  );
}

function selectBox(members) {
  if (members.length === 1) return selectNode(members[0]);
  const mostListed = 500;
  markShapes("selected", members);
  const open = (node) => {
    selectNode(node);
    byId("details").focus();
  };
  const itemOf = (node) => element("li", {}, element("button", { onclick: () => open(node) }, titleOf(node)));
  showDetails(
    `${members.length} folded nodes`,
    members.length > mostListed && element("p", { className: "quiet" }, `The first ${mostListed}. Search finds the rest.`),
    element("ul", { className: "members" }, members.slice(0, mostListed).map(itemOf)),
  );
}

function makeButton(shape, members) {
  shape.setAttribute("role", "button");
  shape.setAttribute("tabindex", "0");
  shape.setAttribute("aria-label", members.length === 1 ? titleOf(members[0]) : `${members.length} folded nodes`);
  shape.addEventListener("click", () => selectBox(members));
  shape.addEventListener("focus", () => shape.matches(":focus-visible") && viewer.reveal(shape));
  shape.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    selectBox(members);
    if (members.length > 1) byId("details").focus();
  });
}

function showGraph(index) {
  if (state.graph === data.graphs[index]) return;
  state.graph = data.graphs[index];
  byId("graphs").selectedIndex = index;
  viewer.show(state.graph.svg);
  const boxes = new Map();
  for (const node of state.graph.nodes) (boxes.get(node.box) ?? boxes.set(node.box, []).get(node.box)).push(node);
  for (const members of boxes.values()) makeButton(shapeOf(members[0]), members);
  showDetails("Details", element("p", { className: "quiet" }, "Select a node."));
  search();
}

function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  const hits = data.texts.map((text) => text.toLowerCase().includes(wanted));
  const isMatch = (node) => wanted === `#${node.number}` || hits[node.name] || node.details.some((text) => hits[text]);
  state.matches = wanted ? state.graph.nodes.filter(isMatch) : [];
  state.match = -1;
  markShapes("match", state.matches);
  byId("matches").value = wanted ? `${state.matches.length} found` : "";
}

function stepThroughMatches(step) {
  const count = state.matches.length;
  if (count === 0) return;
  state.match = (Math.max(state.match, step < 0 ? 0 : -1) + step + count) % count;
  byId("matches").value = `${state.match + 1} of ${count}`;
  selectNode(state.matches[state.match]);
}

function selectFinding(index) {
  state.finding = index;
  [...byId("findings").children].forEach((card, at) => card.setAttribute("aria-current", at === index));
  const { shown, rule } = data.findings[index];
  if (shown) showGraph(shown.graph);
  const numbers = new Set(shown?.nodes);
  const nodes = shown ? state.graph.nodes.filter((node) => numbers.has(node.number)) : [];
  if (nodes.length > 0) {
    selectNode(nodes.find((node) => node.number === shown.nodes[0]) ?? nodes[0]);
  } else {
    showDetails(rule, element("p", { className: "quiet" }, "This finding is about no one node of these pictures."));
  }
  markShapes("selected", nodes);
}

function stepThroughFindings(step) {
  const count = data.findings.length;
  if (count === 0) return;
  selectFinding((state.finding + step + count) % count);
  byId("findings").children[state.finding].querySelector("button").focus();
}

function lifeOf(finding) {
  const stepOf = ({ stage, call }) => {
    const { file_name, line, place: described = "" } = data.calls[call] ?? {};
    const place = line > 0 ? `${file_name}:${line}` : described;
    const onclick = () => showDetails(`Where it was ${stage}`, partsOf(data.calls[call]));
    const words = [element("b", {}, stage), element("span", {}, element("bdi", {}, place))];
    return element("li", { className: stage }, element("button", { onclick, title: place }, words));
  };
  const properties = { className: "life", ariaLabel: "Life of the buffer" };
  return finding.life.length > 0 && element("ol", properties, finding.life.map(stepOf));
}

function cardOf(finding, index) {
  const call = data.calls[finding.call];
  const tag = element("span", { className: "tag" }, `${finding.level}[${finding.rule}]`);
  const relatedOf = (other) => element("details", {}, element("summary", {}, other.place), sourceOf(other), stackOf(other));
  return element(
    "article",
    { className: `finding ${finding.level}` },
    element("h2", {}, element("button", { onclick: () => selectFinding(index) }, tag, `: ${finding.message}`)),
    element("p", { className: "quiet" }, finding.place),
    sourceOf(call),
    element("p", { className: "label" }, finding.label),
    lifeOf(finding),
    element("ul", {}, finding.explanation.map((line) => element("li", {}, line))),
    stackOf(call),
    [...new Set(finding.related)].map((other) => relatedOf(data.calls[other])),
  );
}

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = event.target.matches("input, select");
  const action = {
    Escape: () => byId("canvas").focus(),
    Enter: event.target === byId("search") && (() => stepThroughMatches(event.shiftKey ? -1 : 1)),
    "/": !isTyping && (() => byId("search").focus()),
    n: !isTyping && (() => stepThroughFindings(1)),
    p: !isTyping && (() => stepThroughFindings(-1)),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

byId("summary").textContent = data.summary;
byId("findings").append(...(data.findings.length > 0 ? data.findings.map(cardOf) : [element("h2", {}, "No findings")]));
byId("notices").append(...data.notices.map((notice) => element("li", {}, notice)));
byId("graphs").append(...data.graphs.map((graph) => element("option", {}, graph.name)));
byId("graphs").onchange = (event) => showGraph(event.target.selectedIndex);
byId("search").oninput = search;
byId("zoom-in").onclick = () => viewer.zoom(1.25);
byId("zoom-out").onclick = () => viewer.zoom(0.8);
byId("fit").onclick = () => viewer.fit();
addEventListener("keydown", pressKey);

if (data.graphs.length > 0) {
  showGraph(0);
} else {
  for (const control of byId("toolbar").children) control.disabled = true;
  byId("canvas").append(element("p", {}, "There are no graphs to draw."));
}
if (data.findings.length > 0) selectFinding(0);
