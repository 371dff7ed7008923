import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { diffExitCode, failOnExitCode, upgrade } from "../../src/index.js";
import { workspace } from "../cli/run.js";
import { widgetCrd } from "../support/widgets.js";
import { deployment, reportOfChange, stored } from "./support.js";

const NEW_IMAGE = { container: { image: "example.com/app:2" } };
const RECREATES = { spec: { strategy: { type: "Recreate" } } };
const ordinary = { before: [deployment("web")], after: [deployment("web", NEW_IMAGE)] };
const dangerous = {
  before: [deployment("web", RECREATES)],
  after: [deployment("web", { ...RECREATES, ...NEW_IMAGE })],
};

const dangerOf = ({ consequences }) => consequences.find(({ severity }) => severity === "danger");

describe("the exit code under --fail-on", () => {
  it.each([
    [[], 0, 0],
    [["danger"], 0, 1],
    [["caution"], 0, 1],
    [["info"], 1, 1],
    [["downtime"], 0, 1],
    [["data-loss", "delete", "recreate"], 0, 0],
    [["update"], 1, 1],
  ])("with %j is %i for a new image, and %i with downtime", async (failOn, forOrdinary, forDangerous) => {
    expect(failOnExitCode(await reportOfChange(ordinary), failOn)).toBe(forOrdinary);
    expect(failOnExitCode(await reportOfChange(dangerous), failOn)).toBe(forDangerous);
  });

  it("stays 2 for a refusal, whatever is named", async () => {
    const report = await reportOfChange({ after: [deployment("web", { spec: { replicas: -1 } })] });
    expect(failOnExitCode(report, [])).toBe(2);
  });

  it("is 2 for a rule that could not read the cluster only when unchecked is named", async () => {
    const uncheckedConsequences = [{ rules: ["privilege"], reason: "forbidden" }];
    const report = { ...(await reportOfChange(ordinary)), uncheckedConsequences };
    expect(failOnExitCode(report, ["danger"])).toBe(0);
    expect(failOnExitCode(report, ["danger", "unchecked"])).toBe(2);
  });

  it("does not pass a saved report that has no consequences for one without dangers", async () => {
    const { consequences: _, ...saved } = await reportOfChange(dangerous);
    expect(failOnExitCode(saved, ["danger"])).toBe(2);
    expect(failOnExitCode(saved, ["delete"])).toBe(0);
  });
});

describe("approvals", () => {
  it("cover one danger of one object, and leave the plain exit code", async () => {
    const approvals = join(workspace().cwd, "approvals.yaml");
    const { fingerprint } = dangerOf(await reportOfChange(dangerous));
    const approve = [fingerprint.slice(0, 8)];
    await reportOfChange({ ...dangerous, options: { approvals, approve, reason: "announced" } });

    const again = await reportOfChange({ ...dangerous, options: { approvals } });
    expect(dangerOf(again).approval).toEqual({ reason: "announced" });
    expect([failOnExitCode(again, ["danger"]), diffExitCode(again)]).toEqual([0, 1]);
    const other = {
      before: [deployment("api", RECREATES)],
      after: [deployment("api", { ...RECREATES, ...NEW_IMAGE })],
    };
    expect(failOnExitCode(await reportOfChange({ ...other, options: { approvals } }), ["danger"])).toBe(1);
  });

  it("say so when an entry has only the start of a fingerprint, and the other entries count", async () => {
    const { fingerprint } = dangerOf(await reportOfChange(dangerous));
    const entry = (given) => `  - { fingerprint: "${given}", reason: announced }\n`;
    const short = `version: 1\napprovals:\n${entry(fingerprint.slice(0, 8))}`;
    const { cwd } = workspace({ short, both: short + entry(fingerprint), "crd.json": JSON.stringify(widgetCrd({})) });
    const told = expect.stringContaining(`:3: ${fingerprint.slice(0, 8)} approves nothing: an entry needs all 16`);
    for (const [file, code] of Object.entries({ short: 1, both: 0 })) {
      const approvals = join(cwd, file);
      const report = await reportOfChange({ ...dangerous, options: { approvals } });
      expect([failOnExitCode(report, ["danger"]), report.warnings.at(-1)]).toEqual([code, told]);
      const crds = join(cwd, "crd.json");
      expect((await upgrade({ old: crds, new: crds, approvals })).warnings).toEqual([told]);
    }
  });

  it("are not stale to upgrade, which shares the file", async () => {
    const approvals = join(workspace().cwd, "approvals.yaml");
    await reportOfChange({ ...dangerous, options: { approvals, approve: ["downtime"], reason: "announced" } });
    const crds = join(workspace({ "crd.json": JSON.stringify(widgetCrd({})) }).cwd, "crd.json");
    expect((await upgrade({ old: crds, new: crds, approvals })).staleApprovals).toEqual([]);
  });

  it.each([
    [{ approve: ["downtime"] }, "--approve needs a --reason"],
    [{ approve: ["data-loss"], reason: "why" }, "no consequence of this change has that rule"],
    [{ approve: ["restart"], reason: "why" }, "needs no approval"],
    [{ approvals: "nowhere.yaml" }, "nowhere.yaml"],
  ])("refuse %j", async (options, message) => {
    await expect(reportOfChange({ ...dangerous, options })).rejects.toThrow(message);
  });
});

it("stops a danger on the command line until it is approved", async () => {
  const live = JSON.stringify({ apiVersion: "v1", kind: "List", items: await stored(dangerous.before) });
  const { cwd, run } = workspace({ "live.json": live, "app.json": JSON.stringify(dangerous.after[0]) });
  const diff = "diff app.json --live live.json";
  const file = join(cwd, "kubedelta-approvals.yaml");

  expect(await run(`${diff} --fail-on dangre`)).toMatchObject({ code: 2, stderr: expect.stringContaining("danger?") });
  writeFileSync(file, "version: [");
  const unread = await run(`${diff} --fail-on danger -o json`);
  expect(unread.code).toBe(1);
  expect(JSON.parse(unread.stdout).warnings).toContainEqual(expect.stringContaining("No approval counts"));
  expect((await run("render - --fail-on data-loss", unread.stdout)).code).toBe(0);

  writeFileSync(file, "# Ours\n");
  expect((await run(`${diff} --fail-on danger --approve downtime --reason announced`)).code).toBe(0);
  expect(readFileSync(file, "utf8")).toMatch(/^# Ours\n.*at: Deployment shop\/web\n.*reason: announced\n$/s);
  expect((await run(`${diff} --fail-on danger`)).code).toBe(0);
});
