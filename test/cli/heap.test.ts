import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { whyOutgrown } from "../../src/cli/out-of-memory.js";
import { parseManifests } from "../../src/manifests/parse.js";
import { workspace } from "./run.js";

const SMALL_HEAP = 'node --max-old-space-size=40 "$CLI"';
const OUT_OF_MEMORY = /^error: out of memory: .* heap of 40 MB\. .*NODE_OPTIONS=--max-old-space-size=80, or split/;

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const fields = (count, value) => Object.fromEntries(times(count, (index) => [`field${index}`, value]));
const list = (...items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
const widget = (spec) => ({ apiVersion: "e.com/v1", kind: "Widget", metadata: { name: "w", namespace: "a" }, spec });

function crd(spec) {
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.e.com" },
    spec: { group: "e.com", scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions },
  };
}

/** Small, until each item is given each default. */
const manyDefaults = list(
  crd({ type: "array", items: { type: "object", properties: fields(500, { type: "integer", default: 1 }) } }),
  widget(times(20_000, () => ({}))),
);
const FREE_FORM = crd({ type: "object", "x-kubernetes-preserve-unknown-fields": true });
/** Each change repeats the long key. */
const underLongKey = (value) => widget({ ["k".repeat(20_000)]: fields(5000, value) });

describe("input that does not fit the heap", { timeout: 120_000 }, () => {
  it.each([
    ["many documents", "diff in --live live", () => "---\na\n".repeat(1_000_000)],
    ["defaults", "diff in --live live", () => manyDefaults],
    ["long paths", "diff in --live live", () => list(underLongKey(2))],
    ["one long text", "status --live in", () => list(widget("€".repeat(10_000_000)))],
    ["many values in one step", "render in", () => `[${"{},".repeat(3_000_000)}{}]`],
  ])("is refused in our words: %s", async (_, args, text) => {
    const { shell } = workspace({ in: text(), live: list(FREE_FORM, underLongKey(1)) });
    const { code, stdout, stderr } = await shell(`${SMALL_HEAP} ${args}`);
    expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(OUT_OF_MEMORY) });
  });

  it("tells what became of the files of lint --fix", async () => {
    const { shell, cwd } = workspace({ "in.json": manyDefaults });
    const { code, stderr } = await shell(`${SMALL_HEAP} lint --fix in.json`);
    expect(code).toBe(2);
    expect(stderr).toMatch(/^error: out of memory: .*\n *Some files may be fixed already/);
    expect(readdirSync(cwd)).toEqual(["in.json"]);
    expect(readFileSync(join(cwd, "in.json"), "utf8")).toBe(manyDefaults);
  });
});

it("lets a run finish that is large for its heap, but fits", { timeout: 60_000 }, async () => {
  const configMap = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { a: "a".repeat(900_000) } };
  const { shell } = workspace({ in: list(configMap) });
  expect(await shell(`${SMALL_HEAP} lint in`)).toMatchObject({ code: 0, stderr: "" });
});

it("refuses a document with more values than a list of V8 can hold, and reads the next", () => {
  const { manifests, problems } = parseManifests(`a: [${",".repeat(50_000_000)}]\n---\n${list(widget({}))}`, "in");
  expect(problems).toEqual([{ file: "in", line: 1, message: expect.stringContaining("more than 50 million") }]);
  expect(manifests).toHaveLength(1);
});

it.each([() => "a".repeat(2 ** 30), () => new Array(2 ** 32)])("has words for V8's own limits", (outgrow) => {
  expect(outgrow).toThrow(expect.toSatisfy((error) => whyOutgrown(error)?.includes("Split the input")));
});
