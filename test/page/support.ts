import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from "vitest";
import { type HtmlOptions, renderHtml } from "../../src/render/formats/html/index.js";
import type { Review } from "../../src/report/report.js";
import { CLI, workspace } from "../cli/run.js";
import { findChromium, launchChromium } from "./browser.js";

const PATIENCE_MS = 20_000;

let browser: Browser;

/** A suite with a browser. Without one it is skipped, except in CI, where it fails. */
export function describeInBrowser(name: string, suite: () => void): void {
  const skipped = !findChromium() && process.env.CI !== "true";
  if (skipped) process.stderr.write(`SKIPPED: "${name}" needs Chromium on the PATH, or KUBEDELTA_CHROMIUM.\n`);
  describe.skipIf(skipped)(name, () => {
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    suite();
  });
}

/** `renderHtml` from the sources, with the script and the style that the built command emits. */
export function htmlOf(review: Review, options?: HtmlOptions): string {
  if (!("KUBEDELTA_PAGE" in globalThis)) {
    const input = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    const built = execFileSync(process.execPath, [CLI, "lint", "-", "-o", "html"], { input, encoding: "utf8" });
    const [script, style, scriptHash, styleHash] = [
      /<script>(.*)<\/script>/s,
      /<style>(.*?)<\/style>/s,
      /script-src '(.*?)'/,
      /style-src '(.*?)'/,
    ].map((pattern) => pattern.exec(built)[1]);
    vi.stubGlobal("KUBEDELTA_PAGE", JSON.stringify({ script, style, scriptHash, styleHash }));
  }
  return [...renderHtml(review, options)].join("");
}

/** The test fails if the page throws. */
export async function visit(url: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MS);
  const [thrown, logged, requests]: string[][] = [[], [], []];
  page.on("pageerror", (error) => thrown.push(error.message));
  page.on("console", (message) => logged.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await page.context().close();
    expect(thrown).toEqual([]);
  });
  await page.goto(url);
  return { page, url, logged, requests };
}

export function openFromDisk(html: string, { hash = "", ...options }: BrowserContextOptions & { hash?: string } = {}) {
  const file = join(workspace().cwd, "review.html");
  writeFileSync(file, html);
  return visit(pathToFileURL(file).href + hash, options);
}

export function eventually<T>(read: () => T | Promise<T>) {
  return expect.poll(read, { timeout: PATIENCE_MS });
}

export function textsOf(page: Page, selector: string) {
  return eventually(() => page.locator(selector).filter({ visible: true }).allTextContents());
}

export const titlesOf = (page: Page) => textsOf(page, ".card .title");
export const textOf = (page: Page, selector = "body") => eventually(() => page.locator(selector).innerText());
