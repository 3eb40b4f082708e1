// The menus that narrow the list of findings.

// "layers.7.mlp" also counts as "layers.7" and "layers", and a test as its function, its class and its file.
const withParents = (name, separators) => [...[...name.matchAll(separators)].map(({ index }) => name.slice(0, index)), name];

const FILTERS = {
  level: (finding) => [finding.level],
  rule: (finding) => [finding.rule],
  file: (finding) => [finding.file],
  module: (finding) => finding.modules.flatMap((module) => withParents(module, /\./g)),
  test: (finding) => finding.tests.flatMap((test) => withParents(test, /::|\[.*/g)),
};
const FILTER_NAMES = Object.keys(FILTERS);

for (const finding of findings)
  finding.values = Object.fromEntries(FILTER_NAMES.map((name) => [name, new Set(present(FILTERS[name](finding)))]));

const passes = (finding, query, names = FILTER_NAMES) => names.every((name) => !query[name] || finding.values[name].has(query[name]));

function makeFilterMenus(onChoice) {
  for (const name of FILTER_NAMES) {
    const menu = element("select", { id: `filter-${name}`, ariaLabel: `Filter by ${name}` });
    menu.setAttribute("autocomplete", "off");
    menu.onchange = () => onChoice(name, menu.value);
    byId("filters").append(menu);
  }
}

// Each offers the values that are left by the search and by the other menus, and how many findings have them.
function showFilters(query, found) {
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  for (const name of FILTER_NAMES) {
    const others = FILTER_NAMES.filter((other) => other !== name);
    const counts = new Map(query[name] ? [[query[name], 0]] : []);
    for (const finding of found.filter((finding) => passes(finding, query, others)))
      for (const value of finding.values[name]) counts.set(value, (counts.get(value) ?? 0) + 1);
    const values = [...counts.keys()].sort(name === "level" ? byLevel : byName);
    const menu = byId(`filter-${name}`);
    fill(menu, new Option(`All ${name}s`, ""), values.map((value) => new Option(`${value} (${counts.get(value)})`, value)));
    menu.value = menu.title = query[name] ?? "";
    menu.classList.toggle("chosen", Boolean(query[name]));
    menu.hidden = !query[name] && findings.every((finding) => finding.values[name].size === 0);
  }
}
