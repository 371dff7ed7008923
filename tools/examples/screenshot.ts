// Makes docs/images/review.png from the examples, after a build: `npx tsx tools/examples/screenshot.ts`.
import { execFileSync } from "node:child_process";
import { launchChromium } from "../../test/page/browser.js";

const DIFF = ["diff", "examples/manifests", "--live", "examples/cluster.snapshot", "--exit-zero", "-o", "html"];

const html = execFileSync(process.execPath, ["dist/cli.cjs", ...DIFF], { encoding: "utf8" });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1100, height: 1200 } });
  await page.setContent(html);
  await page.locator(".sides").nth(1).waitFor();
  const last = await page.locator(".card").nth(1).boundingBox();
  const clip = { x: 0, y: 0, width: 1100, height: last.y + last.height };
  await page.screenshot({ path: "docs/images/review.png", clip });
} finally {
  await browser.close();
}
