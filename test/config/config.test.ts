import { describe, expect, it } from "vitest";
import { stringifyJson } from "../../src/object/json-text.js";
import { workspace } from "../cli/run.js";
import { scenario } from "../support/offline.js";

const { live, desired } = scenario("drift--image-edited");
const IMAGE = "spec.template.spec.containers[*].image";
const files = (config) => ({
  "live.json": stringifyJson({ apiVersion: "v1", kind: "List", items: live }),
  "deploy/app.yaml": desired,
  "kubedelta.yaml": `version: 1\n${config}`,
});
const report = async (config, args = "deploy") => {
  const { code, stdout, stderr } = await workspace(files(config)).run(`diff ${args} --live live.json -o json`);
  return { code, stderr, ...JSON.parse(stdout || "{}") };
};

describe("ignore rules", () => {
  const name = live[0].metadata.name;
  it.each([
    [`kind: deploy, path: "${IMAGE}"`, true],
    ['path: "spec.template.spec.containers[0]"', true],
    [`name: "${name[0]}*"`, true],
    ['manager: "kubectl-*"', true],
    ["kind: Service", false],
    ['path: "spec.template.spec.containers[name=other]"', false],
    [`path: "${IMAGE}.tag"`, false],
    [`name: "${name}?"`, false],
    ["kind: Deployment, manager: helm", false],
  ])("{%s} ignores the edited image: %s", async (rule, ignores) => {
    const { code, summary, resources } = await report(`ignore: [{${rule}, reason: Debugging}]`);
    expect([code, summary.ignored]).toEqual(ignores ? [0, 1] : [1, 0]);
    expect(resources[0].ignored?.[0].reason).toBe(ignores ? "Debugging" : undefined);
  });

  it("counts what it ignores, and lists it on request", async () => {
    const { run } = workspace(files("ignore: [{kind: Deployment, reason: Debugging}]"));
    expect((await run("diff deploy --live live.json")).stdout).toContain("Rules ignore 1 change.");
    expect((await run("diff deploy --live live.json --explain")).stdout).toMatch(/ignored: spec.*image: Debugging/);
  });
});

it("reads the sources of the configuration, relative to it", async () => {
  const config = "version: 1\nsources:\n  - {name: app, files: ../deploy}\n  - {name: gone, files: [missing.yaml]}\n";
  const { run } = workspace({ ...files(""), "config/k.yaml": config });
  const one = JSON.parse((await run("diff --config config/k.yaml --source app --live live.json -o json")).stdout);
  expect(one.resources).toMatchObject([{ source: "app", action: "update", file: "deploy/app.yaml" }]);
  const all = await run("diff --config config/k.yaml --live live.json");
  expect([all.code, all.stderr]).toEqual([2, expect.stringContaining("config/missing.yaml")]);
});

it.each([
  ["ignore:\n  - kinds: Deployment\n    reason: x", 'kubedelta.yaml:3: unknown key "kinds". Did you mean kind?'],
  ["ignore:\n  - kind: Deployment", "kubedelta.yaml:3: ignore[0].reason is missing"],
  ["ignore:\n  - reason: x", "would ignore every change"],
  ["ignore:\n  - {path: /spec/replicas, reason: x}", "is not a path"],
  ["sources:\n  - {name: a, file: deploy}", "Did you mean files?"],
  ["sources:\n  - {name: a}", "a source needs"],
  [
    "sources:\n  - {name: a, files: deploy}\n  - {name: a, files: deploy}",
    "kubedelta.yaml:4: another source is named a",
  ],
  ["sources:\n  - {name: a, files: deploy, prune: maybe}", "must be true or false"],
  ["ignores: []", "Did you mean ignore?"],
])("refuses %j", async (config, message) => {
  expect(await report(config, "")).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
