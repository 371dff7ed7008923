import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { joinInputs, parseDocument, parseManifests } from "../../src/manifests/parse.js";
import { parsePath } from "../../src/object/path.js";
import { documentsOf } from "../../src/yaml/documents.js";
import { CASES, summarize } from "./kubectl-cases.js";

const recorded = JSON.parse(readFileSync(new URL("../recorded/kubectl-input.json", import.meta.url), "utf8"));
const head = (name = "a") => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const names = (input) => input.manifests.map(({ object }) => object.metadata.name);

describe("as recorded from kubectl", () => {
  const { "a List in a List": nested, ...cases } = CASES;

  it.each(Object.entries(cases))("%j", (name, text) => {
    // kubectl says nothing of a repeated key, so the report of one is set aside.
    const documents = [...documentsOf(text)].map((document) => ({ ...document, repeats: undefined }));
    const { manifests, problems } = joinInputs(documents.map((document) => parseDocument(document, "f.yaml")));
    expect(problems.length > 0 ? "refused" : summarize(manifests.map(({ object }) => object))).toBe(recorded[name]);
  });

  it("except that a List in a List is flattened", () => {
    expect(names(parseManifests(nested, "f.yaml"))).toEqual(["a"]);
  });
});

describe("a bad document", () => {
  const bomb = Array.from({ length: 12 }, (_, i) => `k${i + 1}: &k${i + 1} [${Array(9).fill(`*k${i}`)}]`).join("\n");

  it.each([
    [`${head()}data: [hunter2`, 5, /malformed YAML/],
    [`${head()}data: *hunter2`, 5, /alias names no anchor/],
    [`${head()}data: !hunter2!x y`, 5, /invalid tag/],
    [`${head()}data: !hunter2%zz y`, 5, /invalid tag/],
    [`${head()}data: !!int hunter2`, 5, /does not fit its tag/],
    [`${head()}data: hunter2\0`, 5, /NUL byte/],
    [`${head()}data:\n  a: {{ hunter2 }}`, 6, /unrendered template/],
    [`${head()}data:\n  {{- toYaml .hunter2 | nindent 2 }}`, 6, /unrendered template/],
    [`${head()}data: 1\n  b: {{ hunter2 }}`, 6, /unrendered template/],
    [head("web-{{ .Release.Name }}"), 4, /unrendered template/],
    [`${head()}k0: &k0 hunter2\n${bomb}`, 1, /aliases expand/],
    [`${head()}a: &a ${"x".repeat(100_000)}\nb: [${Array(1000).fill("*a")}]`, 1, /aliases expand/],
    [`${head()}data: &a [*a]`, 1, /alias of itself/],
    [`${head()}data: ${"[".repeat(100_000)}`, 5, /nested more than/],
    [`\`\`\`yaml\n${head()}\`\`\``, 1, /code fence/],
    [head().replace(": ", ":\u00a0"), 1, /no-break space/],
    ['{\n  // hunter2\n  "kind": "Secret"\n}', 2, /comments/],
    [`${head()}summary: down {{ $labels.node }}\n  data: x`, 6, /bad indentation/],
    ["hunter2", 1, /found a string/],
    ["password: hunter2", 1, /no apiVersion, kind or metadata.name/],
    ["# note\n\napiVersion: v1\nmetadata: {name: a}", 3, /has no kind$/],
    ["apiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}", 1, /generateName/],
    ["apiVersion: v1\nkind: Pod\nmetadata: a", 3, /metadata must be a mapping/],
    ["apiVersion: a/b/c\nkind: Pod\nmetadata: {name: a}", 1, /GROUP\/VERSION/],
    [head("0123"), 4, /metadata.name must be a string, not a number. Quote it/],
    [`${head()}  namespace: no`, 5, /metadata.namespace must be a string, not a boolean/],
    [head("../secrets/a"), 4, /may not be/],
    ["apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", 1, /-k DIR/],
  ])("%#: costs one problem, with its line and none of its text", (document, line, message) => {
    const input = parseManifests(`${head("first")}---\n${document}\n---\n${head("last")}`, "f.yaml");
    expect(input.problems).toEqual([{ file: "f.yaml", line: line + 5, message: expect.stringMatching(message) }]);
    expect(input.problems[0].message).not.toContain("hunter2");
    expect(names(input)).toEqual(["first", "last"]);
  });

  it("is recognised by its file name", () => {
    expect(parseManifests("resources: []", "a/kustomization.yaml").problems[0].message).toMatch(/-k DIR/);
    expect(parseManifests("apiVersion: v2\nname: a", "a/Chart.yaml").problems[0].message).toMatch(/--chart DIR/);
  });

  it("may be JSON that is too deep", () => {
    const text = `{"n":12345678901234567890,"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
    expect(parseManifests(text, "f").problems[0].message).toMatch(/nested more than/);
    expect(parseManifests(text.replace(/\d+/, "1"), "f").problems[0].message).toMatch(/nested more than/);
  });

  it("may be one item of a List", () => {
    const item = (name) => `- {apiVersion: v1, kind: Thing, metadata: {name: ${name}}, items: [1]}\n`;
    const input = parseManifests(`apiVersion: v1\nkind: List\nitems:\n${item("a")}${item(1)}${item("c")}`, "f");
    expect(names(input)).toEqual(["a", "c"]);
    expect(input.problems.map(({ line }) => line)).toEqual([5]);
  });
});

describe("lines", () => {
  const text = `${head("first")}---
# A comment.
${head()}shared: &shared
  size: 1
spec:
  <<: *shared
  containers:
  -
  - name: web
    args: [a,
      b]
  -
    name: proxy
    ports:
      - port: 53
    0x10: |
      text
`;

  it.each([
    ["", 7],
    ["metadata.name", 10],
    ["spec.size", 12],
    ["spec.containers[name=web]", 17],
    ["spec.containers[name=web].args[1]", 19],
    ["spec.containers[name=proxy].ports[port=53,protocol=TCP]", 23],
    ['spec.containers[2]["16"]', 24],
    ["spec.containers[name=gone].image", 15],
    ["absent", 7],
  ])("of %j", (path, line) => {
    expect(parseManifests(text, "f").manifests[1].lineOf(parsePath(path))).toBe(line);
    expect(parseManifests(text.replaceAll("\n", "\r\n"), "f").manifests[1].lineOf(parsePath(path))).toBe(line);
  });

  it("of the objects in a JSON List and a JSON stream", () => {
    const object = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { url: "x/y" } };
    const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: [object, object] }, null, "\t");
    const { manifests } = parseManifests(`${list.replaceAll("/", "\\/")}\n\n${JSON.stringify(object)}`, "f.json");
    expect(manifests.map(({ location }) => location.line)).toEqual([5, 15, 28]);
    expect(manifests.map(({ lineOf }) => lineOf(["data", "url"]))).toEqual([12, 22, 28]);
  });
});

it("names CR line ends as the reason why a separator is not seen", () => {
  const { problems } = parseManifests(`${head("a")}---\n${head("b")}`.replaceAll("\n", "\r"), "f.yaml");
  expect(problems).toMatchObject([{ message: expect.stringContaining("not CR alone") }]);
});
