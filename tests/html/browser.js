// Headless Chromium and a scratch folder, for the tests of one file.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

function findChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find(fs.existsSync) ?? assert.fail("chromium is not on the PATH");
}

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "graphlint-page-"));
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
const context = await browser.newContext();
context.setDefaultTimeout(15_000);
after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
});

// Also checks that the page asked for nothing but itself, and raised no error.
export async function usePage(file, { width = 1440, height = 900, link = "" }, use) {
  const url = pathToFileURL(file).href;
  const page = await context.newPage();
  await page.setViewportSize({ width, height });
  const [requests, errors] = [new Set(), []];
  page.on("request", (request) => requests.add(request.url().split("#")[0]));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => errors.push(message.text())); // where a blocked request would show
  await page.goto(url + link);
  await use(page, (selector) => page.locator(selector).first().textContent());
  assert.deepEqual(errors, []);
  assert.deepEqual([...requests], [url]);
  await page.close();
}
