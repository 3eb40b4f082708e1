// A call's source lines and its stack.

// Without the indentation that the lines share, since the panes are narrow.
function sourceOf(call) {
  if (!call || call.source.length === 0) return null;
  const indent = Math.min(...call.source.map(({ code }) => code.search(/\S/)).filter((column) => column >= 0));
  const lineOf = ({ number, code, marked }) =>
    element("div", { className: marked ? "marked" : "" }, element("i", {}, String(number)), element("span", { title: marked ? "" : code.trim() }, code.slice(indent)));
  return element("div", { className: "source" }, call.source.map(lineOf));
}

// It starts open if the search matches one of its frames.
function stackOf(call, search) {
  if (!call) return null;
  const frameOf = ({ text, isOwn }) => element("li", { className: isOwn ? "own" : "" }, search.highlighted(text));
  const open = call.stack.some(({ text }) => search.anyTerm?.test(text));
  return element("details", { open }, element("summary", {}, "Stack"), element("ol", { className: "stack" }, call.stack.map(frameOf)));
}
