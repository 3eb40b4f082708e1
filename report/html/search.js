// What the text in the search box matches. Every term must occur, in any case.

// A word, or a phrase in quotes. A number stays with the word before it, so "graph 1" is one term.
const TERM = /"([^"]+)"?|[^\s"]+(?:\s+\d+(?!\S))*/g;
const NODE_NUMBER = /^#\d+$/;
const BUFFER_NAME = /^B\d+$/i;

// Numbers match whole: "layers.1" is not in "layers.12", nor "B1" in "B12" or "sub1".
function patternOf(term) {
  const literal = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  if (BUFFER_NAME.test(term)) return `\\b${literal}\\b`;
  return `${/^\d/.test(term) ? "(?<!\\d)" : ""}${literal}${/\d$/.test(term) ? "(?!\\d)" : ""}`;
}

const textsOfNode = (node) => [node.name, ...node.details];

// Of a finding or a node: its words, the calls whose lines and stacks count too, and the nodes that "#1" may mean.
function contentOf(subject) {
  if (!subject.rule) return { texts: textsOfNode(subject), calls: [subject.call], nodes: [subject] };
  const { message, place, label, explanation, help, tests, modules, graph, nodes, call, related, life } = subject;
  const texts = [`${tagOf(subject)}: ${message}`, place, label, ...explanation, help, ...tests, ...modules];
  return {
    texts: [...texts, graph?.name ?? "", ...nodes.flatMap(textsOfNode)],
    calls: [call, ...related, ...life.map((step) => step.call), ...nodes.map((node) => node.call)],
    nodes,
  };
}

// Remembers its answers, since thousands of nodes share a name or a stack.
function testFor(pattern) {
  const expression = new RegExp(pattern, "i");
  const answers = new Map();
  const remember = (key, answer) => answers.set(key, answer).get(key);
  const inText = (text) => answers.get(text) ?? remember(text, expression.test(text));
  const inCall = (call) => call !== undefined && (answers.get(call) ?? remember(call, call.texts.some(inText)));
  return { inText, inCall };
}

class Search {
  constructor(text) {
    const terms = [...text.matchAll(TERM)].map(([whole, phrase]) => (phrase ?? whole).trim()).filter((term) => term);
    const patterns = terms.filter((term) => !NODE_NUMBER.test(term)).map(patternOf);
    this.isEmpty = terms.length === 0;
    this.isAboutOneGraph = terms.some((term) => NODE_NUMBER.test(term) || BUFFER_NAME.test(term)); // each counts anew
    this.numbers = terms.filter((term) => NODE_NUMBER.test(term)).map((term) => Number(term.slice(1)));
    this.tests = patterns.map(testFor);
    this.anyTerm = patterns.length > 0 ? new RegExp(`(${patterns.join("|")})`, "i") : null;
  }

  matches(subject) {
    if (this.isEmpty) return true;
    const { texts, calls, nodes } = contentOf(subject);
    return (
      this.numbers.every((number) => nodes.some((node) => node.number === number)) &&
      this.tests.every(({ inText, inCall }) => texts.some(inText) || calls.some(inCall))
    );
  }

  highlighted(text) {
    if (!this.anyTerm) return text;
    return text.split(this.anyTerm).map((part, at) => (at % 2 === 1 ? element("mark", {}, part) : part));
  }

  // The lines that made it match, for the terms that `heading` does not show. They may lie deep in a closed stack.
  evidenceFor(subject, heading) {
    if (!this.anyTerm || !this.matches(subject)) return [];
    const { texts, calls } = contentOf(subject);
    const lineWith = ({ inText, inCall }) => texts.find(inText)?.replaceAll("`", "") ?? calls.find(inCall).texts.find(inText);
    const lines = new Set(this.tests.filter(({ inText }) => !inText(heading)).map(lineWith));
    return [...lines].map((line) => element("p", { className: "evidence" }, this.highlighted(this.excerptOf(line))));
  }

  excerptOf(line) {
    const [before, after] = [50, 90];
    const { index = 0, 0: term = "" } = this.anyTerm.exec(line) ?? {};
    const [start, end] = [Math.max(0, index - before), index + term.length + after];
    return `${start > 0 ? "\u2026" : ""}${line.slice(start, end)}${end < line.length ? "\u2026" : ""}`;
  }
}
