import { expect, it } from "vitest";
import { lintFilter } from "../../src/commands/lint/lint.js";
import { editDocument } from "../../src/yaml/edit/edit-document.js";
import { parseYaml } from "../../src/yaml/parse.js";
import { filter } from "./filter.js";

/** Removes every key `x`, and sets every `q` to "1". */
function edited(text: string) {
  const editsOf = (node, at) =>
    Object.entries(typeof node === "object" ? (node ?? {}) : {}).flatMap(([key, child]) => {
      const here = [...at, Array.isArray(node) ? Number(key) : key];
      if (key === "x") return { at: here };
      return key === "q" ? { at: here, value: "1" } : editsOf(child, here);
    });
  return editDocument(text, parseYaml(text), editsOf(parseYaml(text), []));
}

it.each([
  ["- x: []\n  a: 1\n", "- a: 1\n"],
  ["- - x: []\n    a: 1\n", "- - a: 1\n"],
  ["-   x: [] # one\r\n\r\n    a: 1\r\n", "    # one\r\n\r\n-   a: 1\r\n"],
  ["- x:\n- a\n", "- {}\n- a\n"],
  ["a: # one\n  x: null\nb: 1\n", "a: {} # one\nb: 1\n"],
  ["x:\n  # one\n  b: |\n    # text\n  c:\n  - 1\n\n# two\na: 1\n", "# one\n\n# two\na: 1\n"],
  ["a: {x: [], b: 1}\nc: { b: 1, x: [] }\nd: { x: 0, }\n", "a: {b: 1}\nc: { b: 1 }\nd: {}\n"],
  ["a: {\n  b: 1, # one\n  x: 0\n  }\n", "a: {\n  b: 1 # one\n  }\n"],
  ['{\n\t"a": 1,\n\t"x": [],\n\t"q": 1\n}', '{\n\t"a": 1,\n\t"q": "1"\n}'],
  ["- q: 1000m # one\n- q: '1000m'\n- q:   \"1000m\"\n", '- q: "1" # one\n- q: \'1\'\n- q:   "1"\n'],
  ["a: &unused\n  x: 0\n  b: 😀\n", "a: &unused\n  b: 😀\n"],
])("edits %j", (before, after) => {
  expect(edited(before)).toEqual({ text: after, declined: new Map() });
});

it.each([
  ["a: &a {x: 0}\nb: *a\n", "shared"],
  ["a: {x: &e []}\nb: {x: *e}\n", "shared"],
  ["a: &a {x: 0}\nb: {<<: *a}\n", "shared"],
  ["x: 1\nx: 0\na: 1\n", "twice"],
  ["a: |+\n  kept\nx: 0\n\nb: 1\n", "changing something else"],
])("declines %j", (text, reason) => {
  const result = edited(text);
  expect(result.text).toBe(text);
  expect([...new Set(result.declined.values())]).toEqual([expect.stringContaining(reason)]);
});

const item = (extra: string) =>
  `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"é"${extra}}}`.replace(
    '"é"',
    '"c","annotations":{"a":"é"}',
  );
it.each([
  ["a stream of JSON", (extra) => `${item(extra)} ${item(extra)}\n${item(extra)}`],
  ["a List", (extra) => `apiVersion: v1\nkind: List\nitems:\n- ${item("")}\n- ${item(extra)}\n`],
  ["a typed list", (extra) => `apiVersion: v1\nkind: ConfigMapList\nitems:\n- {"metadata":{"name":"c"${extra}}}\n`],
  ["documents among broken ones", (extra) => `a: [\n--- # one\n${item(extra)}\n---\n---\n${item(extra)}\n---\n{{ x }}`],
])("fixes %s", async (_, file) => {
  expect((await filter(file(',"labels":{}'))).text).toBe(file(""));
});

it.each([
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("keeps %s", async (_, encode) => {
  expect((await lintFilter(encode(item(',"labels":{}')))).output).toEqual(encode(item("")));
});

it("leaves bytes alone that it could not write back", async () => {
  const bytes = Buffer.from(item(',"labels":{}'), "latin1");
  const { output, report } = await lintFilter(bytes);
  expect(output).toEqual(bytes);
  expect(report.findings).toMatchObject([{ whyNotFixable: expect.stringContaining("UTF-8") }]);
});
