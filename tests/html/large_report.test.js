// Uses a page with 200 findings in 20 graphs, at 960 pixels. large_report.cpp describes the job, and the JSON report of
// the same run says what to expect.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { scratch, usePage } from "./browser.js";

execFileSync(process.env.LARGE_REPORT, [scratch]);
const { findings, summary } = JSON.parse(fs.readFileSync(path.join(scratch, "large.json"), "utf8"));
const withPage = (link, use) => usePage(path.join(scratch, "large.html"), { width: 960, height: 700, link }, use);

const CHOSEN = ".finding[aria-current=true]";
const placeOf = ({ location }) => `${location.file}:${location.line}`;
const placesWhere = (isWanted) => findings.filter(isWanted).map(placeOf).sort();
const listedPlaces = async (page) => (await page.locator(".finding > .quiet").allTextContents()).sort();
const choose = (page, place) => page.locator(".finding", { has: page.getByText(place, { exact: true }) }).locator("h2 a").first().click();
const menuText = (page) => page.$eval("#graphs", (menu) => menu.selectedOptions[0].text);

// All that Reload, Back and Forward must keep.
const viewOf = (page) =>
  page.evaluate((chosen) => {
    const text = (selector) => document.querySelector(selector)?.textContent;
    const { x, y, width } = document.querySelector("#canvas svg").getBoundingClientRect();
    return {
      controls: [...document.querySelectorAll("input, select")].map((control) => control.value),
      texts: [chosen, "#counts", "#canvas", "#canvas .selected", "#details"].map(text),
      camera: [x, y, width].map(Math.round),
    };
  }, CHOSEN);

// Runs in the page. Says what keeps the reader from seeing what was chosen.
function obstacles() {
  const box = (part) => (typeof part === "string" ? document.querySelector(part) : part).getBoundingClientRect();
  const isInside = (part, frame) => {
    const [inner, outer] = [box(part), box(frame)];
    return inner.left >= outer.left - 1 && inner.right <= outer.right + 1 && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  };
  const pixelsOf = (words) => parseFloat(getComputedStyle(words).fontSize) * words.getScreenCTM().a;
  const shapes = [...document.querySelectorAll("#canvas .selected")];
  const title = document.querySelector("#details h2").textContent;
  const subject = shapes.find((shape) => shape.ariaLabel === title) ?? shapes[0];
  const overflows = (pane) => pane.scrollWidth > pane.clientWidth;
  const faults = {
    "the box is out of sight": !isInside(subject, "#canvas"),
    "its words are too small": [...subject.querySelectorAll("text")].some((words) => pixelsOf(words) < 10),
    "its row is out of sight": !isInside("#results [aria-current=true] a", "#results"),
    "the details do not start at the top": !isInside("#details h2", "#details"),
    "a pane scrolls sideways": [...document.querySelectorAll("html, #results, #details, #toolbar, #controls")].some(overflows),
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

test("the page has 200 findings, gravest first, and 20 graphs that the menu tells apart", () =>
  withPage("", async (page, text) => {
    assert.deepEqual([findings.length, summary.graphs], [200, 20]);
    assert.equal(await text("#finding-count"), "200 findings");
    assert.deepEqual(await listedPlaces(page), placesWhere(() => true));
    const levels = (await page.locator(".finding h2 .tag").allTextContents()).map((tag) => tag.split("[")[0]);
    assert.deepEqual(levels.filter((level, at) => level !== levels[at - 1]), ["error", "warning", "note"]);
    const names = await page.locator("#graphs option:enabled").allTextContents();
    for (const name of names) assert.match(name, /^graph \d \((prefill|decode)\) · rank \d · capture\.py:\d+ · /);
    assert.equal(new Set(names.map((name) => name.split(" · ", 2).join())).size, 20);
  }));

test("Reload, Back and Forward keep the view, and each link gives it anew", () =>
  withPage("", async (page) => {
    const steps = [
      () => choose(page, "serve/stage2/weights.py:17"),
      () => page.click(".life .allocated a"),
      () => page.selectOption("#graphs", "4-rank-1"),
      () => page.locator("#canvas").getByRole("button", { name: "#0 " }).click(),
      () => page.selectOption("#filter-rule", "missing-edge"),
      () => page.locator("#search").pressSequentially("r3g2"),
      () => page.press("#search", "Enter"),
    ];
    const visits = [{ view: await viewOf(page), url: page.url() }];
    for (const step of steps) {
      await step();
      visits.push({ view: await viewOf(page), url: page.url() });
    }
    assert.equal(new Set(visits.map(({ url }) => url)).size, visits.length);
    for (const { view } of visits.slice(0, -1).reverse()) {
      await page.goBack();
      assert.deepEqual(await viewOf(page), view);
    }
    for (const { view } of visits.slice(1)) {
      await page.goForward();
      assert.deepEqual(await viewOf(page), view);
    }

    await page.click("#zoom-in");
    await page.press("#canvas", "ArrowLeft");
    const moved = await viewOf(page);
    assert.notDeepEqual(moved.camera, visits.at(-1).view.camera);
    await page.reload();
    assert.deepEqual(await viewOf(page), moved);

    for (const { view, url } of visits.slice(1)) {
      await page.goto(url);
      assert.deepEqual({ ...(await viewOf(page)), camera: null }, { ...view, camera: null });
    }
  }));

test("the graph menu names the picture after Back from another page", () =>
  withPage("", async (page, text) => {
    await page.selectOption("#graphs", "4-rank-1");
    await page.goto("about:blank");
    await page.goBack();
    const [, site] = /^graph 4 \(decode\) · rank 1 · (\S+)/.exec(await menuText(page));
    assert.ok((await text("#canvas")).includes(`graph 4 (decode): 32 nodes, captured at ${site},`));
  }));

test("a finding's link is its identity in the JSON report, and a link to what is gone says so", () =>
  withPage(`#finding=${findings[151].identity}.${findings[151].location.line}`, async (page, text) => {
    assert.equal(await text(`${CHOSEN} > .quiet`), placeOf(findings[151]));
    assert.ok(await page.isHidden("#dead-link"));
    await page.goto(`${page.url()}999`);
    assert.match(await text("#dead-link"), /first with the same identity/);
    assert.equal(await text(`${CHOSEN} > .quiet`), placeOf(findings.find(({ identity }) => identity === findings[151].identity)));
    for (const [link, message] of [
      ["#finding=<b>gone", /no finding <b>gone/],
      ["#graph=9-rank-9&node=1", /no graph 9-rank-9/],
      ["#graph=2-rank-1&node=999", /no node #999/],
      ["#finding=%E0%A4%A&life=constructor", /no finding/],
    ]) {
      await page.goto(page.url().split("#")[0] + link);
      assert.match(await page.getByRole("alert").textContent(), message);
      assert.equal(await page.locator(`${CHOSEN}, #canvas .selected`).count(), 0);
    }
    await page.keyboard.press("n");
    assert.ok(await page.isHidden("#dead-link"));
  }));

test("findings are filtered by rule, level, file, module and test", () =>
  withPage("", async (page, text) => {
    const isIn = (module) => (finding) => finding.work.some((work) => `${work.module}.`.startsWith(`${module}.`));
    const ofRankZero = ({ processes }) => processes.includes("rank 0");
    const hostileTest = "tests/test_serve.py::TestSwap::test_weights[<b>&a=1#]";
    for (const [filter, value, isWanted] of [
      ["rule", "missing-edge", ({ rule }) => rule === "missing-edge"],
      ["level", "warning", ({ level }) => level === "warning"],
      ["file", "serve/stage1/weights.py", ({ location }) => location.file === "serve/stage1/weights.py"],
      ["module", "layers.1", isIn("layers.1")],
      ["module", "layers.12.mlp", isIn("layers.12.mlp")],
      ["test", "tests/test_layers.py::test_rotary[1024]", ({ message }) => message.includes("graph 2 ")],
      ["test", "tests/test_serve.py", ofRankZero],
      ["test", hostileTest, ofRankZero],
    ]) {
      const wanted = placesWhere(isWanted);
      await page.selectOption(`#filter-${filter}`, { label: `${value} (${wanted.length})` });
      assert.deepEqual(await listedPlaces(page), wanted);
      assert.equal(await text("#finding-count"), `${wanted.length} of 200 findings`);
      assert.ok(wanted.includes(await text(`${CHOSEN} > .quiet`)));
      if (value !== hostileTest) await page.click("#clear");
    }
    assert.ok((await page.locator(`${CHOSEN} .tests a`).allTextContents()).includes(hostileTest));

    await page.selectOption("#filter-level", "note");
    await page.reload();
    const notes = placesWhere((finding) => ofRankZero(finding) && finding.level === "note");
    assert.deepEqual(await listedPlaces(page), notes);
    const visited = [];
    for (const _ of notes) {
      await page.keyboard.press("n");
      visited.push(await text(`${CHOSEN} > .quiet`));
    }
    assert.deepEqual(visited.sort(), notes);

    await page.goto(`${page.url()}&rule=no-such-rule`);
    assert.equal(await text("#findings"), "No finding passes these filters.");
    assert.equal(await page.inputValue("#filter-rule"), "no-such-rule");
  }));

test("search covers findings, their tests and source lines, and the nodes and stacks of every graph", () =>
  withPage("", async (page, text) => {
    const inStack = ({ stack }) => stack.some((frame) => frame.function === "warm_up_r3g4");
    for (const [words, isWanted] of [
      ["warm_up_r3g4", inStack],
      ["MISSING-EDGE warm_up_r3g4", (finding) => inStack(finding) && finding.rule === "missing-edge"],
      ["counters.zero_(", ({ rule }) => rule === "escaped-work"],
      ["test_rotary[512]", ({ message }) => message.includes("graph 1 ")],
      ["stage0/weights.py:1", (finding) => placeOf(finding) === "serve/stage0/weights.py:1"],
      ["rank 2", ({ processes }) => processes.includes("rank 2")],
    ]) {
      await page.fill("#search", words);
      assert.ok(findings.some(isWanted));
      assert.deepEqual(await listedPlaces(page), placesWhere(isWanted), words);
    }

    await page.fill("#search", "warm_up_r3g4");
    assert.equal(await text("#node-count"), `${summary.nodes / summary.graphs} nodes in 1 graph`);
    await page.click("#node-count");
    assert.match(await menuText(page), /^graph 4 \(decode\) · rank 3/);
    assert.equal(await text("#details .evidence mark"), "warm_up_r3g4");
    assert.ok(await page.isVisible("#details .stack mark"));

    await page.fill("#search", "no_such_kernel");
    assert.equal(await text("#findings"), "No finding matches this search.");
    assert.equal(await text("#node-count"), "no nodes");
  }));

test("B1 is not B12, #1 is not #12, and Enter starts in the graph that is shown", () =>
  withPage("#graph=3-rank-2", async (page, text) => {
    const titles = async () => [...new Set(await page.locator(".node > a").allTextContents())];
    await page.fill("#search", "B1");
    assert.equal(await text("#node-count"), "20 nodes in 20 graphs");
    assert.deepEqual(await titles(), ["#0 aten::rms_norm"]);
    assert.deepEqual(await listedPlaces(page), []);
    await page.fill("#search", "#1");
    assert.equal(await text("#node-count"), "20 nodes in 20 graphs");
    assert.deepEqual(await titles(), ["#1 aten::mm"]);
    assert.deepEqual(await listedPlaces(page), placesWhere(({ work }) => work.some(({ node }) => node === 1)));
    await page.press("#search", "Enter");
    assert.equal(new URL(page.url()).hash, "#graph=3-rank-2&node=1&q=%231");
  }));

test("a buffer's life shows only with its own finding's graph", () =>
  withPage("", async (page, text) => {
    await choose(page, "serve/stage3/weights.py:14");
    await page.click(".life .freed a");
    assert.equal(await page.locator(".life").count(), 1);
    assert.match(await text("#details"), /Where the buffer was freed.*stage3\/weights\.py:14/);
    assert.match(await menuText(page), /^graph 2 \(decode\) · rank 3/);
    assert.deepEqual((await text("#canvas")).match(/freed at \S+/g), ["freed at weights.py:14"]);

    await page.goto(`${page.url()}&graph=1-rank-0`);
    assert.match(await menuText(page), /^graph 2 \(decode\) · rank 3/);
    await page.selectOption("#graphs", "5-rank-1");
    assert.equal(await page.locator(".life").count(), 0);
    assert.doesNotMatch(await text("#details"), /stage3/);

    await choose(page, placeOf(findings.at(-1)));
    assert.equal(await text("#canvas"), "This finding is about no one graph.");
    assert.equal(await menuText(page), "No graph");
  }));

test("each finding's subject has a box of its own, on screen and readable", () =>
  withPage("#q=rank+1&test=tests/test_layers.py::test_rotary[2048]", async (page, text) => {
    const wanted = findings.filter(({ processes, message }) => processes.includes("rank 1") && message.includes("graph 3 "));
    assert.equal(await text("#finding-count"), "10 of 200 findings");
    for (const _ of wanted) {
      await page.evaluate(() => document.getElementById("details").scrollTo(0, 9999));
      await page.keyboard.press("n");
      const place = await text(`${CHOSEN} > .quiet`);
      const [{ node }] = wanted.find((finding) => placeOf(finding) === place).work;
      const boxes = await page.locator("#canvas .selected").allTextContents();
      assert.ok(boxes.some((box) => box.includes(node === null ? "ran at once" : `#${node} `) && !box.includes("inside")), place);
      assert.deepEqual(await page.evaluate(obstacles), [], place);
    }
  }));

test("a match is on screen and readable, also after zooming out", () =>
  withPage("#graph=1-rank-0", async (page, text) => {
    await page.fill("#search", "sample");
    await page.click("#node-count");
    for (const _ of Array(4)) {
      await page.click("#fit");
      await page.click("#next-match");
      assert.match(await text("#details h2"), /^#\d+ sample$/);
      assert.deepEqual(await page.evaluate(obstacles), []);
    }
  }));

test("a long source line shows whole, and help shows its code as code", () =>
  withPage("", async (page, text) => {
    await choose(page, "serve/stage0/weights.py:8");
    assert.deepEqual(await page.evaluate(obstacles), []);
    await page.click(".life .freed a");
    const line = fs.readFileSync(path.join(scratch, "serve/stage0/weights.py"), "utf8").split("\n")[7].trim();
    assert.ok(line.length > 500);
    for (const pane of [CHOSEN, "#details"]) assert.equal(await text(`${pane} .marked span`), line);
    const isClipped = (span) => span.scrollWidth > span.clientWidth || span.getBoundingClientRect().right > innerWidth;
    for (const pane of [CHOSEN, "#details"]) assert.ok(!(await page.locator(`${pane} .marked span`).first().evaluate(isClipped)));
    assert.deepEqual(await page.locator(".help code").allTextContents(), ["copy_", "<into>"]);
    assert.doesNotMatch(await text(CHOSEN), /`/);
  }));
