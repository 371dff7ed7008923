import { describe, expect, it } from "vitest";
import { FREE_FORM, mergeTypeOf } from "../../src/apiserver/merge/merge-type.js";
import { differences } from "../../src/diff/changes.js";
import { formatPath } from "../../src/object/path.js";
import { builtinType } from "../../src/schema/builtin/index.js";
import { entryOf } from "../support/offline.js";

const listed = (before, after, type = FREE_FORM) =>
  differences(before, after, type).map(({ op, path }) => `${op} ${formatPath(path)}`);
const POD = mergeTypeOf(builtinType({ apiVersion: "v1", kind: "Pod" }));
const withEnv = (...env) => ({
  spec: { containers: [{ name: "app", env: env.map(([name, value]) => ({ name, value })) }] },
});

describe("differences", () => {
  it("shows an insertion into a list without keys as one change", () => {
    expect(listed({ args: ["a", "b", "c"] }, { args: ["x", "a", "b", "c"] })).toEqual(["add args[0]"]);
    expect(listed({ args: ["a", "b", "c"] }, { args: ["a", "c", "d"] })).toEqual(["remove args[1]", "add args[2]"]);
    expect(listed({ args: ["a", "b"] }, { args: ["b", "a"] })).toEqual(["reorder args"]);
  });

  it("guesses no key from a field called name", () => {
    expect(listed([{ name: "a", size: 1 }], [{ name: "b", size: 1 }])).toEqual(["change [0].name"]);
  });

  it("tells empty, null and absent apart, and a number from its text", () => {
    expect(listed({ a: {}, b: null, c: 1, d: [] }, { a: null, c: "1", d: {}, e: [] })).toEqual([
      "change a",
      "remove b",
      "change c",
      "change d",
      "add e",
    ]);
  });

  it("compares long lists that have nothing in common by position", () => {
    const numbers = (from) => Array.from({ length: 2000 }, (_, index) => from + index);
    expect(listed(numbers(0), numbers(5000).slice(1))).toHaveLength(2000);
  });

  it("matches items by their declared keys, and reports an edit and a reorder apart", () => {
    expect(listed(withEnv(["A", "1"], ["B", "2"]), withEnv(["B", "3"], ["C", "4"], ["A", "1"]), POD)).toEqual([
      "change spec.containers[name=app].env[name=B].value",
      "add spec.containers[name=app].env[name=C]",
      "reorder spec.containers[name=app].env",
    ]);
  });

  it("gives an index to items that share a key", () => {
    expect(listed(withEnv(["A", "1"], ["A", "2"]), withEnv(["A", "2"]), POD)).toEqual([
      "remove spec.containers[name=app].env[0]",
    ]);
  });

  it("names the first label as it would any other", () => {
    expect(listed({ metadata: {} }, { metadata: { labels: { "a/b": "c" } } }, POD)).toEqual([
      'add metadata.labels["a/b"]',
    ]);
  });
});

describe("a change in a report", () => {
  it("has its values, its line, and who set the live value", async () => {
    expect((await entryOf("drift--image-edited")).changes).toEqual([
      {
        path: "spec.template.spec.containers[name=app].image",
        op: "change",
        before: "example.com/app:hotfix",
        after: "example.com/app:1",
        file: expect.stringMatching(/app\.yaml$/),
        line: 17,
        drift: { manager: "kubectl-set", time: expect.stringMatching(/^\d{4}-/) },
      },
    ]);
  });

  it("is no drift when the applier set the value, before or after moving to server-side apply", async () => {
    const entries = [
      await entryOf("preserve-unknown--nested-change"),
      await entryOf("migration--key-removed", { serverSide: true }),
    ];
    expect(entries.map(({ changes }) => changes.map(({ drift }) => drift))).toEqual([[undefined], [undefined]]);
  });

  it("has a cause when the manifest does not show one", async () => {
    expect((await entryOf("crd-with-resource--new-default")).changes).toMatchObject([
      { path: "spec.colour", cause: "the CRD in the input gives it a default" },
    ]);
  });
});
