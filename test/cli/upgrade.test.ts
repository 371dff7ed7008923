import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump, load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { widget, widgetCrd } from "../support/widgets.js";
import { workspace } from "./run.js";

const yaml = (...objects) => objects.map((object) => dump(object, { noRefs: true })).join("---\n");
const sized = (maximum, description = "The size.") => widgetCrd({ size: { type: "integer", maximum, description } });
const OTHER = widgetCrd({}, { group: "other.example.com" });
const FILES = {
  "old.yaml": yaml(sized(10)),
  "new.yaml": yaml(sized(5)),
  "tighter.yaml": yaml(sized(4)),
  "reworded.yaml": yaml(sized(10, "The size in bytes.")),
  "other.yaml": yaml(OTHER),
};

function setUp(files = {}) {
  const space = workspace({ ...FILES, ...files });
  const run = (args, input) => space.run(`upgrade ${args}`, input);
  return {
    ...space,
    run,
    code: async (args) => (await run(args)).code,
    report: async (args, input) => JSON.parse((await run(`${args} -o json`, input)).stdout),
    read: (name) => readFileSync(join(space.cwd, name), "utf8"),
  };
}

it("finds CRDs among other objects, in folders, on stdin and behind file://", async () => {
  const job = { apiVersion: "batch/v1", kind: "Job", metadata: { generateName: "x-" } };
  const { report } = setUp({ "crds/a.yaml": yaml(job, sized(5), OTHER), "crds/kustomization.yaml": "resources: []" });
  for (const old of ["-", "file://old.yaml"]) {
    expect(await report(`${old} crds`, FILES["old.yaml"])).toMatchObject({
      verdict: "breaking",
      errors: [],
      crds: [{ change: "changed", findings: [{ path: "spec.size", file: "crds/a.yaml" }] }, { change: "added" }],
    });
  }
});

describe("git://", () => {
  const COMMIT = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one";

  it("reads a file or a folder of a revision, not the work tree", async () => {
    const { shell, report, cwd } = setUp({ "crd dir/deep/a.yaml": FILES["old.yaml"], "sub/README": "" });
    await shell(`ln -s ../old.yaml sub/link.yaml && ${COMMIT}`);
    writeFileSync(join(cwd, "old.yaml"), FILES["new.yaml"]);
    for (const old of ["HEAD?path=old.yaml", "HEAD?path=crd%20dir/ -R", "HEAD?path=sub"])
      expect(await report(`git://${old} old.yaml`)).toMatchObject({ verdict: "breaking", errors: [] });
    const below = await shell(`cd sub && node "$CLI" upgrade 'git://HEAD?path=./link.yaml' 'git://HEAD?path=new.yaml'`);
    expect(below).toMatchObject({ code: 1, stdout: expect.stringContaining("git://HEAD?path=new.yaml:") });
  });

  it("says what is wrong with a source", async () => {
    const { shell, run } = setUp();
    expect((await run("git://HEAD?path=old.yaml new.yaml")).stderr).toContain("not a git repository");
    await shell(COMMIT);
    for (const [source, message] of [
      ["nowhere?path=old.yaml", "has no revision nowhere"],
      ["HEAD?path=gone.yaml", "HEAD has no gone.yaml"],
      ["HEAD", "write git://REF?path=PATH"],
      ["--all?path=old.yaml", "cannot start with -"],
    ])
      expect(await run(`git://${source} new.yaml`)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(message),
      });
  });
});

it.each([
  ["no CRD", yaml(widget("a", {})), "there is no CustomResourceDefinition in bad.yaml"],
  ["a CRD twice", yaml(sized(1), sized(2)), /bad.yaml:\d+: widgets.example.com is given twice, first at bad.yaml:1/],
  ["a v1beta1 CRD", yaml({ ...sized(1), apiVersion: "apiextensions.k8s.io/v1beta1" }), "not served since 1.22"],
  ["malformed YAML", "a: [", "bad.yaml:1: malformed YAML"],
])("refuses input with %s", async (_, text, message) => {
  const { code, stderr } = await setUp({ "bad.yaml": text }).run("old.yaml bad.yaml");
  expect(code).toBe(2);
  expect(stderr).toMatch(message);
});

it("takes no CRD for removed when part of NEW is unreadable", async () => {
  const { run, report } = setUp({ "part.yaml": `${FILES["other.yaml"]}---\na: [` });
  expect((await report("old.yaml part.yaml")).crds[1]).toMatchObject({ change: "unchecked", findings: [] });
  expect(await run("old.yaml part.yaml")).toMatchObject({ code: 2, stdout: expect.stringContaining("Incomplete") });
});

it("fails on what --fail-on names", async () => {
  const { code } = setUp();
  const runs = ["new.yaml", "new.yaml --fail-on none", "reworded.yaml", "reworded.yaml --fail-on caution"];
  const more = ["new.yaml --fail-on caution", "new.yaml --fail-on affected", "new.yaml --fail-on none,caution"];
  expect(await Promise.all([...runs, ...more].map((args) => code(`old.yaml ${args}`)))).toEqual([1, 0, 0, 1, 1, 2, 2]);
});

it("checks manifests, and names only those that the upgrade hurts", async () => {
  const { report, code } = setUp({
    "fine/a.yaml": yaml(widget("small", { size: 1 }), widget("invalid-before", { size: 11 })),
    "fine/chart/values.yaml": "replicas: 1",
    "hit/deep/b.yaml": yaml(widget("large", { size: 7 })),
    "unreadable/c.yaml": "a: {{ .Values.a }}",
  });
  const { impact } = (await report("old.yaml new.yaml --objects fine --objects hit")).crds[0];
  expect(impact).toMatchObject({ checked: 3, affectedCount: 1, unchecked: [] });
  expect(impact.affected).toMatchObject([{ name: "large", file: "hit/deep/b.yaml", effects: ["not-restorable"] }]);
  const codes = ["fine", "hit", "unreadable"].map((path) =>
    code(`old.yaml new.yaml --objects ${path} --fail-on affected`),
  );
  expect(await Promise.all(codes)).toEqual([0, 1, 2]);
});

it("takes neither a missing folder for no objects, nor a list without the CRD for a first install", async () => {
  const { run, report } = setUp({ "objects.yaml": yaml(widget("large", { size: 7 })) });
  expect(await run("old.yaml new.yaml --objects gone")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("gone"),
  });
  expect((await report("new.yaml --live objects.yaml")).crds[0].change).toBe("unchecked");
  expect((await report("old.yaml new.yaml --live objects.yaml")).crds[0].impact.affectedCount).toBe(1);
});

it("writes witnesses that read back as the report's", async () => {
  const { report, read, cwd } = setUp();
  const { witness } = (await report("old.yaml new.yaml --witnesses out/w")).crds[0].findings[0];
  expect(readdirSync(join(cwd, "out/w")).map((name) => load(read(`out/w/${name}`)))).toEqual([witness.object]);
});

it("says that the witness of a status needs the subresource, and no other", async () => {
  const withStatus = (maximum) => {
    const crd = sized(maximum);
    const [version] = crd.spec.versions;
    version.subresources = { status: {} };
    version.schema.openAPIV3Schema.properties.status = {
      type: "object",
      properties: { ready: { type: "integer", maximum: maximum + 1 } },
    };
    return yaml(crd);
  };
  const { run, read, cwd } = setUp({ "old.yaml": withStatus(10), "new.yaml": withStatus(5) });
  const { stdout } = await run("old.yaml new.yaml --witnesses out");
  expect(stdout.match(/--subresource=status/g)).toHaveLength(1);
  const files = readdirSync(join(cwd, "out")).map((name) => read(`out/${name}`));
  const saying = files.filter((text) => text.includes("--subresource=status"));
  expect(files).toHaveLength(2);
  expect(saying.map((text) => load(text).status)).toEqual([{ ready: expect.any(Number) }]);
});

describe("approvals", () => {
  const FILE = "kubedelta-approvals.yaml";

  it("covers one exact change, stays visible, and goes stale", async () => {
    const { run, report, read, code } = setUp();
    expect(await code("old.yaml new.yaml --approve maximum-lowered --reason Unused")).toBe(0);
    const written = read(FILE);
    expect(load(written)).toMatchObject({
      version: 1,
      approvals: [{ crd: "widgets.example.com", rule: "maximum-lowered", at: "v1 spec.size", reason: "Unused" }],
    });
    expect(await run("old.yaml new.yaml")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("approved: Unused"),
    });
    await run("old.yaml new.yaml --approve maximum-lowered --reason Again");
    expect(read(FILE)).toBe(written);
    expect(await run("old.yaml tighter.yaml")).toMatchObject({ code: 1, stdout: expect.stringContaining("Stale") });
    expect((await report("other.yaml other.yaml")).staleApprovals).toEqual([]);
  });

  it.each([
    ["approvals:\n# one\n- fingerprint: abc # two\n  reason: |\n    Text\n# three\nversion: 1\n", 2],
    ["# one\nversion: 1 # two\napprovals: [] # three\n", 1],
    ["# one\r\nversion: 1\r\napprovals: # two\r\n    # three\r\n    - {fingerprint: abc, reason: x}", 2],
    ["# one\n# two\n# three", 1],
  ])("keeps the comments of %j", async (text, count) => {
    const { report, read } = setUp({ "ok.yaml": text });
    const { fingerprint } = (await report("old.yaml new.yaml")).crds[0].findings[0];
    await report(`old.yaml new.yaml --approvals ok.yaml --approve ${fingerprint.slice(0, 8)} --reason no`);
    for (const comment of ["# one", "# two", "# three"]) expect(read("ok.yaml")).toContain(comment);
    expect(load(read("ok.yaml")).approvals).toHaveLength(count);
    const { approval } = (await report("old.yaml new.yaml --approvals ok.yaml")).crds[0].findings[0];
    expect(approval).toEqual({ reason: "no" });
  });

  it.each([
    ["--approve maximum-lowered", "needs a --reason"],
    ["--approve maximum-lowerd --reason x", "Did you mean maximum-lowered?"],
    ["--approve enum-added --reason x", "no finding of this upgrade has that rule"],
    ["--approvals missing.yaml", "cannot read missing.yaml"],
  ])("refuses %s", async (args, message) => {
    const { run, cwd } = setUp();
    expect(await run(`old.yaml new.yaml ${args}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    expect(readdirSync(cwd)).not.toContain(FILE);
  });
});

describe("configuration", () => {
  const rules = (line) => `version: 1\nupgrade:\n  rules:\n    ${line}\n`;

  it("sets a verdict per rule, over crdify's", async () => {
    const { report } = setUp({
      "kubedelta.yaml": rules("description-changed: breaking"),
      "crdify.yaml": yaml({ validations: ["description", "maximum"].map((name) => ({ name, enforcement: "Warn" })) }),
    });
    expect(await report("old.yaml reworded.yaml --crdify-config crdify.yaml")).toMatchObject({
      verdict: "breaking",
      crds: [{ findings: [{ verdict: "breaking", ruleVerdict: "caution" }] }],
    });
    expect((await report("old.yaml new.yaml --crdify-config crdify.yaml")).verdict).toBe("caution");
  });

  it.each([
    [rules("enum-adedd: safe"), 'kubedelta.yaml:4: unknown rule "enum-adedd". Did you mean enum-added?'],
    [rules("enum-added: fine"), "kubedelta.yaml:4: upgrade.rules.enum-added must be one of safe, caution, breaking"],
    ["version: 1\nupgrad: {}", 'kubedelta.yaml:2: unknown key "upgrad". Did you mean upgrade?'],
    ["version: 2\nfuture: {}", "has version 2"],
    ["upgrade: {}", 'must state "version: 1"'],
  ])("refuses %j", async (text, message) => {
    const result = await setUp({ "kubedelta.yaml": text }).run("old.yaml new.yaml");
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

it("keeps one break in sight among a thousand descriptions, and their text inert", async () => {
  const crd = (maximum, word) => {
    const fields = Array.from({ length: 1000 }, (_, index) => [
      `f${index}`,
      { type: "string", description: `Is ${word}${index}.` },
    ]);
    const timeout = { type: "string", description: `Defaults to ${maximum} seconds.\u001b[2J` };
    return yaml(widgetCrd({ ...Object.fromEntries(fields), timeout, size: { type: "integer", maximum } }));
  };
  const { run } = setUp({ "a.yaml": crd(10, "red"), "b.yaml": crd(5, "blue") });
  const [brief, all] = await Promise.all([run("a.yaml b.yaml"), run("a.yaml b.yaml --all")]);
  expect(brief.stdout.split("\n").length).toBeLessThan(65);
  expect(brief.stdout).toMatch(
    /^Verdict: breaking.*\nBreaking\n.*spec\.size.*b\.yaml:\d+.*before: +Defaults to 10 seconds.*after: +Defaults to 5 seconds/s,
  );
  expect(all.stdout).toMatch(/before: +Is red999\.\n +after: +Is blue999\./);
  expect(brief.stdout + all.stdout).not.toContain("\u001b");
});

it("shows the verdict beside a CRD in a diff", async () => {
  const { run } = workspace(FILES);
  const [crd] = JSON.parse((await run("diff new.yaml --live old.yaml -o json")).stdout).resources;
  expect(crd.upgrade).toMatchObject({
    verdict: "breaking",
    counts: { breaking: 1 },
    breaking: [{ path: "spec.size" }],
  });
  expect((await run("diff new.yaml --live old.yaml")).stdout).toMatch(/upgrade: breaking.*\n.*✗ v1 spec\.size: /);
  expect((await run("diff reworded.yaml --live old.yaml")).stdout).toContain("upgrade: caution");
});

it("lets a diff approve the break that it shows, as upgrade would have", async () => {
  const { run, cwd } = workspace(FILES);
  const diff = "diff new.yaml --live old.yaml --fail-on breaking";
  const open = await run(diff);
  expect(open).toMatchObject({ code: 1, stdout: expect.stringContaining("BREAKING Custom") });
  const [, fingerprint] = /✗ v1 spec\.size: .* (\w{16})$/m.exec(open.stdout);

  const approved = await run(`${diff} --approve ${fingerprint} --reason unused`);
  expect(approved).toMatchObject({ code: 0, stdout: expect.stringMatching(/approved Custom.*approved: unused/s) });
  expect((await run(`${diff} -o github`)).stdout).not.toContain("::error");
  await run(`upgrade old.yaml new.yaml --approve ${fingerprint} --reason unused --approvals own.yaml`);
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  expect(read("kubedelta-approvals.yaml")).toBe(read("own.yaml"));
});
