// Uses three pages in Chromium as a reader would. html_test.go writes them.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [failing, markup, history] = process.argv.slice(2).map((path) => pathToFileURL(path).href);
const executablePath = process.env.PATH.split(delimiter).map((dir) => join(dir, "chromium")).find(existsSync);
assert.ok(executablePath, "chromium is not on PATH");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

try {
  // With the page's own policy out of the way, anything that escaping missed would load or run.
  const page = await browser.newPage({ bypassCSP: true, offline: true });
  const intrusions = [];
  page.on("request", (request) => request.isNavigationRequest() || intrusions.push(request.url()));
  page.on("dialog", (dialog) => (intrusions.push(dialog.message()), dialog.dismiss()));

  await readsInOrder(page);
  await filtersByStatus(page);
  await showsMarkupAsText(page);
  await plotsTheScore(page);
  await fitsAPhoneInBothThemes(page);
  assert.deepEqual(intrusions, []);
} finally {
  await browser.close();
}

function texts(page, selector) {
  return page.locator(selector).filter({ visible: true }).allTextContents();
}

async function readsInOrder(page) {
  await page.goto(failing);
  assert.deepEqual(await texts(page, "h1, h2"), [
    "3 problems, 1 warning, 1 suggestion", "Lost kills 1", "Weakened checks 2", "Other findings 1", "Suggestions 1",
    "What to do", "Fuzz targets", "Approvals", "Mutants",
  ]);
  assert.deepEqual(await texts(page, "#lost-kills pre"), ["return kg * 50", "return kg / 50"]);
  assert.deepEqual(await texts(page, "#weakened pre"), ["if got != 1050 {", "if got < 0 {", "want(5)"]);
  assert.deepEqual(await texts(page, ".line > code mark"), ["*", "+", "print(kg,"]);

  await page.click("#lost-kills a");
  assert.deepEqual(await texts(page, ":target > code, :target .pill"), ["\t\treturn kg * 50", "lost kill"]);
  await page.click(".mutant.killed > summary");
  assert.deepEqual(await texts(page, ".mutant[open] pre"), ["if kg > 20 {", "if kg >= 20 {"]);
  assert.match(await page.innerText(".mutant[open] > p"), /caught by TestLight/);
}

async function filtersByStatus(page) {
  await page.goto(failing);
  const shown = () => page.locator(".mutant:visible").evaluateAll((all) => all.map((mutant) => mutant.classList[1]));
  let expected = ["invalid", "ignored", "killed", "timeout", "lived", "lived", "uncovered"];
  assert.deepEqual(await shown(), expected);
  for (const status of new Set(expected)) {
    await page.getByRole("checkbox", { name: status }).uncheck();
    expected = expected.filter((other) => other !== status);
    assert.deepEqual(await shown(), expected);
  }
  assert.deepEqual(await texts(page, ".file"), []);
  await page.getByRole("checkbox", { name: "uncovered" }).check();
  assert.deepEqual(await texts(page, ".block h3"), ["Log"]);
  await page.click("#lost-kills a");
  assert.deepEqual(await texts(page, ".block h3"), ["Cost", "Log"]);
}

async function showsMarkupAsText(page) {
  await page.goto(markup);
  assert.equal(await page.locator("script, img, [onerror], a:not([href^='#'])").count(), 0);
  for (const selector of [".note", ".place", ".message", "#weakened pre", ".line > code", ".mutant", "#fuzzing", "#approvals"]) {
    assert.match(await page.locator(selector).first().textContent(), /<script>alert\(1\)<\/script> \]\]> &amp;.*\\x1b\[2J/, selector);
  }
  assert.match(await page.textContent("#weakened pre"), /\n::error::y\n.* ##\[error\]z/s);
}

async function plotsTheScore(page) {
  await page.goto(history);
  assert.deepEqual(await texts(page, "h1"), ["no problems"]);
  assert.deepEqual(await texts(page, ".plot .figure"), ["50%", "100%", "100%"]);
  assert.deepEqual(await texts(page, ".plot .commit"), ["0000000", "2222222", "3333333"]);
  const [low, sample, high] = await Promise.all((await page.locator("circle").all()).map((point) => point.boundingBox()));
  const gate = await page.locator(".gate").boundingBox();
  assert.ok(low.x < sample.x && sample.x < high.x && low.y > gate.y && gate.y > high.y);
  assert.equal(await page.locator("circle.sample").count(), 1);
  await page.getByText("Every run").click();
  assert.deepEqual(await texts(page, "#history .pill"), ["passed", "partial", "incomplete", "failed"]);
}

async function fitsAPhoneInBothThemes(page) {
  await page.setViewportSize({ width: 360, height: 700 });
  const backgrounds = new Set();
  for (const [url, colorScheme] of [[failing, "light"], [markup, "dark"], [history, "dark"]]) {
    await page.emulateMedia({ colorScheme });
    await page.goto(url);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, url);
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.equal(backgrounds.size, 2);
}
