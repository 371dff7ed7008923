import { describe, expect, it } from "vitest";
import { parseDocument, parseManifests } from "../../src/manifests/parse.js";
import { parseRendered } from "../../src/tools/helm/rendered.js";
import { documentsOf } from "../../src/yaml/documents.js";
import { workspace } from "../cli/run.js";

const block = (name, rest = "") => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const flow = (name, rest = "") => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n${rest}`;
const list = (name) => `apiVersion: v1\nitems:\n- ${flow(name).trim().replaceAll("\n", "\n  ")}\nkind: List\n`;
const namesIn = ({ manifests }) => manifests.map(({ object }) => object.metadata.name);

describe("a repeat that loses something", () => {
  it.each([
    ["block style", block("a") + block("b"), "metadata", 3, 7],
    ["flow style", flow("a") + flow("b"), "metadata", 3, 6],
    ["CRLF", (block("a") + block("b")).replaceAll("\n", "\r\n"), "metadata", 3, 7],
    ["a later document", `# nothing\n---\n${block("a")}${block("b")}`, "metadata", 5, 9],
    ["a quoted key", `${block("a")}"metadata": {name: b}\n`, "metadata", 3, 5],
    ["three documents, of which two are equal", block("b") + block("a") + block("b"), "metadata", 7, 11],
    ["one name in two namespaces", block("a") + block("a", "  namespace: shop\n"), "metadata", 3, 7],
    ["two Lists", list("a") + list("b"), "items", 2, 8],
    ["two data blocks", block("a", "data:\n  a: x\ndata:\n  b: x\n"), "data", 5, 7],
    ["an item without its dash", list("a").replace("kind: List", "  metadata: {name: b}\n$&"), "metadata", 5, 6],
    [
      "JSON",
      '{"apiVersion":"v1","kind":"Pod",\n"metadata":{"name":"a:\\\\"},\n"metadata" :{"name":"b"}}',
      "metadata",
      2,
      3,
    ],
  ])("is a problem: %s", (_, text, key, first, last) => {
    const message = expect.stringContaining(`the key ${key} is given on line ${first} and again on line ${last},`);
    expect(parseManifests(text, "f")).toEqual({ manifests: [], problems: [{ file: "f", line: last, message }] });
  });

  it("costs its own document alone", () => {
    expect(namesIn(parseManifests(`${block("a")}${block("b")}---\n${block("c")}`, "f"))).toEqual(["c"]);
  });

  it("counts in an object of no interest only if another kind vanished", () => {
    const problemsOf = (text) => [...documentsOf(text)].flatMap((one) => parseDocument(one, "f", () => true).problems);
    expect(problemsOf(block("a") + block("b"))).toEqual([]);
    expect(problemsOf(block("a").replace("ConfigMap", "Secret") + block("b"))).toHaveLength(1);
  });

  it("is a problem in a chart's output, but not in the record of what was installed", () => {
    const text = `---\n# Source: app/templates/all.yaml\n${block("a")}${block("b")}`;
    expect(parseRendered(text, "app", (file) => ({ file })).problems).toMatchObject([
      { file: "app/templates/all.yaml", message: expect.stringContaining("once rendered: the key metadata") },
    ]);
    const installed = parseRendered(text, "app");
    expect([namesIn(installed), installed.problems]).toEqual([["b"], []]);
  });
});

it.each([
  ["an equal value", "immutable: true\nimmutable: true\n"],
  ["an empty first value", "data:\ndata: {a: x}\n"],
  ["a part of the last value", "data: {a: x}\ndata: {a: x, b: x}\n"],
])("warns of %s", (_, rest) => {
  const input = parseManifests(block("a", rest), "f");
  expect([namesIn(input), input.problems]).toEqual([["a"], []]);
  expect(input.warnings).toEqual([expect.stringContaining("is given on line 5 and again on line 6.")]);
});

it.each([
  ["a repeated label", "  labels:\n    app: a\n    app: b\n"],
  ["a key that overrides a merged one", "  labels: {app: b}\n<<: {data: {a: x}}\ndata: {b: x}\n"],
])("says nothing of %s", (_, rest) => {
  const { manifests, ...others } = parseManifests(block("a", rest), "f");
  expect(manifests[0].object.metadata.labels).toEqual({ app: "b" });
  expect(others).toEqual({ problems: [] });
});

it.each([
  ["diff joined.yaml --live live.yaml", "joined.yaml:7"],
  ["diff one.yaml --live joined.yaml", "joined.yaml:7"],
  ["lint --fix joined.yaml", "joined.yaml:7"],
  ["diff one.yaml --live live.yaml --config rules.yaml", "rules.yaml:4"],
])("ends `%s` with 2", async (command, place) => {
  const { code, stdout, stderr } = await workspace({
    "joined.yaml": block("a") + block("b"),
    "one.yaml": block("b"),
    "live.yaml": block("b", "  namespace: default\n"),
    "rules.yaml": "ignore:\n- kind: Secret\n  name: a\n  kind: ConfigMap\n",
  }).run(command);
  expect(stdout + stderr).toContain(`${place}: the key`);
  expect(code).toBe(2);
});
