// Builds elements. Every string goes in as a text node.
const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of present(children)) made.append(child);
  return made;
}

function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of present(children)) parent.append(child);
}

const quiet = (...children) => element("p", { className: "quiet" }, children);
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// graphlint's sentences put code between backticks.
const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? element("code", {}, part) : part));

// `most` items from `start` on, with buttons for those before and after: laying out thousands would stall the page.
function someItems(items, most, itemOf, start = 0) {
  const rowsBetween = (from, to) => items.slice(from, to).map(itemOf);
  const button = (words, more) => {
    const onclick = (event) => {
      const parts = present(more());
      event.target.replaceWith(...parts);
      parts.find((part) => !part.matches("button")).querySelector("a").focus();
    };
    return element("button", { onclick }, words);
  };
  const before = (end) => end > 0 && button(`Show earlier (${end})`, () => [before(end - most), rowsBetween(Math.max(0, end - most), end)]);
  const after = (from) => from < items.length && button(`Show more (${items.length - from})`, () => [rowsBetween(from, from + most), after(from + most)]);
  return [before(start), rowsBetween(start, start + most), after(start + most)];
}
