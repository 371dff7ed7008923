import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { widget, widgetCrd } from "../support/widgets.js";
import { describeInBrowser, eventually, openFromDisk, textOf, textsOf, titlesOf } from "./support.js";

const APPROVALS = "kubedelta-approvals.yaml";
const STALE = { fingerprint: "0123456789012345", crd: "widgets.example.com", reason: "From an older release" };

function setUp() {
  const crd = (maximum, colour, unit, mode) =>
    JSON.stringify(
      widgetCrd({
        front: { type: "string", description: `The ${colour} of the front.` },
        back: { type: "string", description: `The ${colour} of the back.` },
        size: { type: "integer", maximum },
        wait: { type: "integer", description: `In ${unit}. </script>\u202e` },
        mode: { type: "string", enum: mode },
      }),
    );
  return workspace({
    "old.json": crd(10, "color", "seconds", ["a"]),
    "new.json": crd(5, "colour", "minutes", ["a", "b"]),
    "objects.json": JSON.stringify(widget("big", { size: 9 })),
    [APPROVALS]: JSON.stringify({ version: 1, approvals: [STALE] }),
  });
}

async function download(page: Page, folder: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByText("Download approvals").click()]);
  await file.saveAs(join(folder, file.suggestedFilename()));
  return load(readFileSync(join(folder, APPROVALS), "utf8")).approvals;
}

describeInBrowser("the page of an upgrade", () => {
  it("puts breaks first with their witness and objects, and each edit of a description once", async () => {
    const { stdout } = await setUp().run("upgrade old.json new.json --objects objects.json -o html");
    const { page } = await openFromDisk(stdout);
    await textOf(page, "h1").toMatch(/^Breaking/);
    await textOf(page, "section >> nth=0").toMatch(/maximum.*kind: Widget.*expected answer.*rejected.*1 of 1 checked/s);
    await textsOf(page, ".prose ins").toEqual(["minutes.", "colour"]);
    await page.getByText("1 of 1 checked object").click();
    await textOf(page, ".linked").toContain("not restorable");
    await page.getByLabel("Filter by rule").selectOption("enum-value-added");
    await titlesOf(page).toEqual([expect.stringContaining("spec.mode")]);
  });

  it("links to a finding that shares its card", async () => {
    const { run } = setUp();
    const saved = (await run("upgrade old.json new.json -o json")).stdout;
    const { stdout } = await run("render - -o html", saved);
    const findings = JSON.parse(saved).crds[0].findings.filter(({ after }) => String(after).includes("colour"));
    expect(findings).toHaveLength(2);
    for (const { fingerprint } of findings) {
      const { page } = await openFromDisk(stdout, { hash: `#upgrade/${fingerprint}` });
      await textOf(page, ".linked").toContain("colour");
    }
  });

  it("downloads approvals that make the upgrade pass, and keeps those that it had", async () => {
    const { run, cwd } = setUp();
    const gate = async () => (await run("upgrade old.json new.json --fail-on caution")).code;
    const { stdout } = await run("upgrade old.json new.json --approve enum-value-added --reason Known -o html");
    const { page } = await openFromDisk(stdout);
    const awkward = `yes: "no" # object's that large`;

    await page.keyboard.type("jx");
    await page.getByText("Download approvals").click();
    await eventually(() => page.locator("input:focus:invalid").count()).toBe(1);
    await page.getByLabel("Reason").fill(awkward);
    expect(await download(page, cwd)).toMatchObject([STALE, { reason: awkward }, { reason: "Known" }]);
    expect(await gate()).toBe(1);

    await page.getByLabel("Tick all of Descriptions").check();
    await page.getByLabel("Reason").fill("1.0");
    const reasons = (await download(page, cwd)).map(({ reason }) => reason);
    expect(reasons.sort()).toEqual(["1.0", "1.0", "1.0", STALE.reason, "Known", awkward]);
    expect(await gate()).toBe(0);
  });
});
