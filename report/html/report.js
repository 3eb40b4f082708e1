// The report's data, with its positions turned into references.
const data = JSON.parse(document.getElementById("data").textContent);
const { findings, graphs } = data;

const LEVELS = ["error", "warning", "note"];
const byLevel = (first, second) => LEVELS.indexOf(first) - LEVELS.indexOf(second);
findings.sort((first, second) => byLevel(first.level, second.level));

for (const call of data.calls) {
  call.stack = call.stack.map(([text, isOwn]) => ({ text: data.texts[text], isOwn }));
  call.texts = [...call.source.filter((line) => line.marked).map((line) => line.code.trim()), ...call.stack.map((frame) => frame.text)];
}

for (const graph of graphs) {
  graph.call = data.calls[graph.call];
  graph.picture = data.pictures[graph.picture];
  graph.findings = [];
  graph.nodes.sort((first, second) => first.number - second.number);
  graph.nodesByNumber = new Map(graph.nodes.map((node) => [node.number, node]));
  for (const node of graph.nodes) {
    node.graph = graph;
    node.name = data.texts[node.name];
    node.details = node.details.map((text) => data.texts[text]);
    node.call = data.calls[node.call];
  }
}

for (const finding of findings) {
  finding.call = data.calls[finding.call];
  finding.related = [...new Set(finding.related)].map((call) => data.calls[call]);
  for (const step of finding.life) step.call = data.calls[step.call];
  finding.graph = graphs[finding.shown?.graph];
  finding.picture = data.pictures[finding.shown?.picture];
  finding.nodes = (finding.shown?.nodes ?? []).flatMap((number) => finding.graph.nodesByNumber.get(number) ?? []);
  finding.graph?.findings.push(finding);
}

const tagOf = (finding) => `${finding.level}[${finding.rule}]`;
const titleOf = (node) => `#${node.number} ${node.name}`;

// A box of a picture stands for one node, or for a fold of many.
const holds = (box, node) => box.runs.some(([first, last]) => first <= node.number && node.number <= last);
const boxOf = (picture, node) => picture?.boxes.find((box) => holds(box, node));
const sizeOf = (box) => box.runs.reduce((size, [first, last]) => size + last - first + 1, 0);
const firstNodeOf = (box, graph) => graph.nodesByNumber.get(box.runs[0][0]);
