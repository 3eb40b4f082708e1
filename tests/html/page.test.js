// Uses the pages of real traces and of dumps, as a reader would.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratch, usePage } from "./browser.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const hostile = `</script><!--<img src=x onerror="window.pwned=1">&amp;{'é'}]]>`;

// Inputs are checked in the order of their paths, and this one is to come first.
const staleTrace = path.join(scratch, "a.trace");
fs.copyFileSync(path.join(root, "samples/traces/stale_address.bug.trace"), staleTrace);

function write(name, content) {
  const file = path.join(scratch, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  return file;
}

// A chain of kernels, and then two unordered memsets of one address.
function writeDump(name, kernels) {
  const kernel = (text, id) => `{KERNEL | {ID | ${id} | ${`${text}<<<1,32,0>>>`.replace(/["<>{}|\\]/g, "\\$&")}}}`;
  const memset = "{MEMSET | {{ID | dptr | width} | {0 | 0x1000 | 64}}}";
  const labels = [...kernels.map(kernel), memset, memset];
  const nodes = labels.map((label, id) => `n${id} [shape="record" label="${label}"];`);
  const edges = labels.slice(1).map((_, id) => `n${Math.min(id, kernels.length - 1)} -> n${id + 1};`);
  return write(name, `digraph dot { subgraph cluster_1 { label="graph_1"\n${[...nodes, ...edges].join("\n")} } }`);
}

function withPage(inputs, use) {
  const file = path.join(scratch, "report.html");
  const checked = spawnSync(process.env.GRAPHLINT, ["check", "--html", file, ...inputs], { cwd: root, encoding: "utf8" });
  assert.ok(checked.status === 0 || checked.status === 1, checked.stderr);
  return usePage(file, {}, use);
}

const layers = Array.from({ length: 5000 }, (_, id) => (id === 2500 ? "needle" : `layer_${id % 10}`));

test("a stale buffer has its source, its stack and its life", () =>
  withPage([staleTrace], async (page, text) => {
    assert.match(await text(".finding h2"), /^error\[stale-address\]/);
    assert.match(await text(".finding .marked"), /cudaFree/);
    assert.deepEqual(await page.locator(".life b").allTextContents(), ["allocated", "captured", "freed", "reused", "launched"]);
    assert.match(await page.locator(".life .allocated span").textContent(), /^\w+\.\w+:\d+$/);
    await page.click(".life .allocated a");
    assert.match(await text("#details .marked"), /cudaMalloc/);
    await page.click("#details summary");
    assert.match(await text("#details .stack .own"), /stale_address\.cu:\d+/);
  }));

test("clicks lead from a finding to its node, and from a node to its details", () =>
  withPage([staleTrace, writeDump("layers.dot", layers)], async (page, text) => {
    await page.getByRole("link", { name: "missing-edge" }).click();
    assert.match(await text("#canvas .selected"), /#5000 memset/);
    await page.click("#fit");
    await page.getByRole("button", { name: "#4999 layer_9" }).click();
    assert.equal(await text("#details h2"), "#4999 layer_9");
    await page.getByRole("button", { name: "folded nodes" }).click();
    await page.getByRole("link", { name: "#7 layer_7" }).click();
    assert.match(await text("#details"), /#7 layer_7.*<<<1, 32>>>/);
    await page.selectOption("#graphs", { index: 0 });
    assert.match(await text("#canvas"), /stale buffer/);
  }));

test("the mouse pans and zooms", () =>
  withPage([staleTrace], async (page) => {
    const picture = page.locator("#canvas svg");
    const start = await picture.boundingBox();
    await page.mouse.move(700, 400);
    await page.mouse.down();
    await page.mouse.move(760, 430, { steps: 3 });
    await page.mouse.up();
    const dragged = await picture.boundingBox();
    assert.deepEqual([Math.round(dragged.x - start.x), Math.round(dragged.y - start.y)], [60, 30]);
    await page.click("#zoom-in");
    assert.ok((await picture.boundingBox()).width > start.width * 1.2);
  }));

test("the keyboard reaches findings, search, nodes and the view", () =>
  withPage([staleTrace, writeDump("layers.dot", layers)], async (page, text) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("n");
    assert.match(await text("[aria-current=true]"), /missing-edge/);
    await press("/", ..."needle", "Enter");
    assert.equal(await text("#matches"), "1 of 1");
    assert.equal(await text("#details h2"), "#2500 needle");
    await press("Escape", "Tab", "Tab", "Enter");
    assert.match(await text("#details h2"), /^#499\d layer_/);
    const picture = page.locator("#canvas svg");
    const start = await picture.boundingBox();
    await press("ArrowDown");
    assert.ok((await picture.boundingBox()).y < start.y);
    await press("-");
    assert.ok((await picture.boundingBox()).width < start.width);
  }));

test("hostile kernel names, paths and source lines stay text", () => {
  write("sources/samples/stale_address.cu", `${hostile}\n`.repeat(200));
  const dump = writeDump(`<img src=x onerror="window.pwned=1">.dot`, [hostile]);
  return withPage(["--source-root", path.join(scratch, "sources"), staleTrace, dump], async (page, text) => {
    await page.getByRole("link", { name: "stale-address" }).click();
    assert.ok((await text(".finding .marked")).endsWith(hostile));
    assert.ok((await text("#findings")).includes(path.basename(dump)));
    await page.getByRole("link", { name: "missing-edge" }).click();
    await page.getByRole("button", { name: "#0" }).click();
    assert.equal(await text("#details h2"), `#0 ${hostile}`);
    assert.ok((await text("#canvas .selected")).includes("</script>"));
    await page.fill("#search", "<img src=x");
    assert.match(await text("#nodes mark"), /^<img$/);
    assert.equal(await page.locator("img, parsererror").count(), 0);
    assert.equal(await page.evaluate(() => window.pwned), undefined);
  });
});

test("a report with no findings still shows its graph", () =>
  withPage([path.join(root, "tests/dumps/nested_verbose.dot")], async (page, text) => {
    assert.equal(await text("#findings"), "No findings");
    assert.match(await text("#notices"), /could not run/);
    assert.equal(await page.locator("#canvas [role=button]").count(), 7);
  }));

test("a match inside a fold outlines the fold and is named in the details, however many match", () =>
  withPage([writeDump("layers.dot", layers)], async (page, text) => {
    await page.fill("#search", "layer_3");
    assert.equal(await text("#node-count"), `${layers.filter((name) => name === "layer_3").length} nodes in 1 graph`);
    await page.press("#search", "Shift+Enter");
    assert.equal(await text("#details h2"), "#4993 layer_3");
    assert.match(await text("#nodes [aria-current=true]"), /^#4993 layer_3/);
    assert.equal(await page.evaluate(() => document.activeElement.id), "search");
    await page.getByRole("button", { name: "Show earlier" }).click();
    assert.match(await text("#nodes .node"), /^#3 layer_3/);
    assert.match(await page.getAttribute("#canvas .selected", "aria-label"), /folded nodes/);
    await page.locator("#details").getByRole("link", { name: /^[\d,]+ nodes$/ }).click();
    await page.reload();
    assert.match(await text("#details h2"), /^\d+ folded nodes$/);
  }));

test("a finding's link leads to it in a report that has other findings too", async () => {
  const dump = writeDump("race.dot", ["step"]);
  let link;
  await withPage([dump], async (page) => (link = await page.getAttribute(".finding h2 a", "href")));
  await withPage([staleTrace, dump], async (page, text) => {
    await page.goto(page.url() + link);
    assert.match(await text(".finding[aria-current=true]"), /missing-edge.*race\.dot/);
  });
});

test("equal graphs of different files have different names and links, and all are searched", () => {
  const names = Array.from({ length: 40 }, (_, id) => `kernel_${id}`);
  return withPage(names.map((name) => writeDump(`${name}/graph.dot`, [name])), async (page, text) => {
    const options = await page.$$eval("#graphs option:enabled", (all) => all.map(({ text, value }) => ({ text, value })));
    assert.equal(new Set(options.map(({ text }) => text)).size, names.length);
    assert.equal(new Set(options.map(({ value }) => value)).size, names.length);
    await page.fill("#search", "kernel_9");
    await page.click("#node-count");
    assert.match(await text("#canvas .selected"), /#0 kernel_9/);
  });
});

test("a graph that the page has no room to draw says so, and is still searched", () => {
  const names = Array.from({ length: 410 }, (_, id) => `kernel_${id}`);
  const graphOf = (name, id) =>
    `subgraph cluster_${id} { label="graph_${id}" n${id} [shape="record" label="{KERNEL | {ID | 0 | ${name}\\<\\<\\<1,32,0\\>\\>\\>}}"]; }`;
  return withPage([write("many.dot", `digraph dot {\n${names.map(graphOf).join("\n")} }`)], async (page, text) => {
    assert.match(await text("#notices"), /draws 400 of 410 graphs/);
    await page.fill("#search", names.at(-1));
    await page.press("#search", "Enter");
    assert.equal(await text("#details h2"), `#0 ${names.at(-1)}`);
    assert.match(await text("#canvas"), /not drawn.*graphlint dot/);
  });
});
