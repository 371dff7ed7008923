import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { describe, expect, it } from "vitest";
import { readApprovalsFile } from "../../src/config/approvals.js";
import { configuredIgnoreRules } from "../../src/config/ignore-rules.js";
import { configuredSources } from "../../src/config/sources.js";
import { configuredVerdicts } from "../../src/config/verdicts.js";
import { parseYaml } from "../../src/yaml/parse.js";
import { configJsonSchema } from "../../tools/schemas/generate.js";
import { scratchFolder } from "../cluster/loopback.js";

const { write } = scratchFolder();
const published = JSON.parse(readFileSync(new URL("../../schemas/kubedelta.schema.json", import.meta.url), "utf8"));
const fitsPublished = (text) => new Validator(published, "7").validate(parseYaml(`version: 1\n${text}`)).valid;
const BLANKS = ["", "# later", "~", '""', '" "'];

function read(text) {
  const file = write("k.yaml", `version: 1\n${text}`);
  configuredVerdicts(file);
  return { ignore: configuredIgnoreRules(file), sources: configuredSources(file) };
}

it("publishes the schema that it validates with (npm run schemas)", () => {
  expect(published).toEqual(configJsonSchema());
});

describe("a blank value", () => {
  it.each(["kind", "namespace", "name", "path", "manager"])("is refused as the %s of an ignore rule", (key) => {
    for (const blank of BLANKS) {
      const text = `ignore:\n- reason: r\n  ${key === "kind" ? "name" : "kind"}: a\n  ${key}: ${blank}\n`;
      expect(() => read(text)).toThrow(`k.yaml:5: ignore[0].${key} is blank`);
      expect(fitsPublished(text)).toBe(false);
    }
  });

  it.each(["argocdApp", "flux", "applyset"])("is refused as the %s of a source", (key) => {
    for (const blank of BLANKS) {
      const text = `sources:\n- name: a\n  files: a\n  ${key}: ${blank}\n`;
      expect(() => read(text)).toThrow(`k.yaml:5: sources[0].${key} is blank`);
    }
  });

  it.each([
    ["sources:\n- name: a\n  files: a\n  repository:\n    url: u\n    ref:", "7: sources[0].repository.ref is blank"],
    ["sources:\n- name: a\n  release: a\n  chart:", "5: chart is blank"],
    ["sources:\n- name: a\n  files:\n  - a\n  - ''", "6: sources[0].files[1] is blank"],
    ["sources:\n- name: a\n  files: [a, null]", "4: sources[0].files[1] is blank"],
    ["sources:\n- name: a\n  files: a\n  namespace: ' '", "5: sources[0].namespace is blank"],
    ["ignore: [null]", "2: ignore[0] is blank"],
    ["upgrade:\n  rules:\n    enum-added:", "4: upgrade.rules.enum-added must be one of"],
  ])("is refused in %j", (text, message) => {
    expect(() => read(text)).toThrow(`k.yaml:${message}`);
  });

  it.each(["ignore:\nsources:\nupgrade:\n", "upgrade:\n  rules:\n"])("is an empty section in %j", (text) => {
    expect(read(text)).toEqual({ ignore: [], sources: [] });
    expect(fitsPublished(text)).toBe(true);
  });

  it("is none where that changes neither the source nor its owner", () => {
    const source = "sources:\n- name: a\n  files: a\n";
    const keys = "kustomize chart release values set exclude namespace selector applier prune fieldManager repository";
    const nulls = keys.split(" ").map((key) => `  ${key}:\n`);
    for (const blanks of [nulls.join(""), '  namespace: ""\n  selector: ""\n  chartVersion: ""\n']) {
      expect(read(source + blanks)).toEqual(read(source));
      expect(fitsPublished(source + blanks)).toBe(true);
    }
  });
});

it.each([
  ["sources:\n- {name: 1, files: a}", "3: sources[0].name must be a string. Quote it"],
  ["sources:\n- {name: a, files: {a: b}}", "3: sources[0].files must be a string or a list of strings"],
  ["sources:\n- {name: a, files: [a, 1]}", "3: sources[0].files[1] must be a string"],
  ["sources: {}", "2: sources must be a list"],
  ["ignore:\n- kind: a\n  reasons: r", '4: unknown key "reasons". Did you mean reason?'],
])("names the place of the mistake in %j", (text, message) => {
  expect(() => read(text)).toThrow(`k.yaml:${message}`);
  expect(fitsPublished(text)).toBe(false);
});

describe("a repeated key", () => {
  it.each([
    [
      "ignore:\n- kind: a\n  path: a.b\n  reason: r\n  path: a",
      "6: the key path is given on line 4 and again on line 6",
    ],
    [
      "ignore: [{kind: a, reason: r}]\nsources: []\nignore: []",
      "4: the key ignore is given on line 2 and again on line 4",
    ],
    ["ignore: [{kind: a, 'kind': b, reason: r}]", "2: the key kind is given twice on line 2"],
  ])("is refused in %j", (text, message) => {
    expect(() => read(text)).toThrow(`k.yaml:${message}`);
  });

  it("still opens where it loses nothing", () => {
    expect(read("ignore: [{kind: a, reason: r, kind: a}]").ignore).toMatchObject([{ kind: "a" }]);
  });

  it("is not one that overrules a merged key", () => {
    const { ignore } = read("ignore:\n- &first {kind: a, reason: r}\n- <<: *first\n  kind: b\n");
    expect(ignore.map(({ kind }) => kind)).toEqual(["a", "b"]);
  });
});

describe("approvals", () => {
  const approvals = (text) => readApprovalsFile(write("a.yaml", `version: 1\napprovals:\n${text}`), true).approvals;

  it.each([
    ["- fingerprint: abc\n  reason: r\n  fingerprint: def", "5: the key fingerprint is given on line 3 and again"],
    ["- fingerprint:\n  reason: r", "3: approvals[0].fingerprint is blank"],
    ["- fingerprint: abc\n  reason: ' '", "4: approvals[0].reason is blank"],
  ])("refuses %j", (text, message) => {
    expect(() => approvals(text)).toThrow(`a.yaml:${message}`);
  });

  it("takes blanks in what is only for the reviewer", () => {
    expect(approvals("")).toEqual([]);
    expect(approvals("- {fingerprint: abc, crd: , rule: '', at: , change: , reason: r}")).toMatchObject([
      { fingerprint: "abc", crd: undefined, rule: undefined, line: 3 },
    ]);
  });
});
