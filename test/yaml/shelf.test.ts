import { dump } from "js-yaml";
import { describe, expect, it, vi } from "vitest";
import { readManifests } from "../../src/manifests/read.js";
import { stringifyJson } from "../../src/object/json-text.js";
import { documentsOf } from "../../src/yaml/documents.js";
import { locatorOf } from "../../src/yaml/locate.js";
import { Shelf } from "../../src/yaml/shelf.js";
import { workspace } from "../cli/run.js";
import { SCENARIOS } from "../support/offline.js";

const ODD = [
  "# Ünïcödé 😀\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: é, labels: &l {a: b}}\ndata: *l\n",
  "apiVersion: v1\r\nkind: A\r\nmetadata:\r\n  name: a\r\n  generation: 9007199254740993\r\nspec:\r\n  big: 9007199254740993\r\n",
  "apiVersion: v1\nkind: A\nmetadata: {name: a}\n__proto__: {a: 1}\nconstructor: [1]\nnothing: null\n1: {a: 2}\n",
  "apiVersion: v1\nkind: A\nmetadata: {name: a}\nspec: {a: 1}\nspec: {a: 1}\n",
  "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: A, metadata: {name: a}, spec: {a: 1}}\n",
  '{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a"}, "spec": {"a": 1.0}}\n',
  "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-, annotations: {helm.sh/hook: test}}\nspec: {a: 1}\n",
  "apiVersion: v1\nkind: A\nmetadata: [a]\nspec: {a: 1}\n",
  "kind: [\n",
  "- a\n",
  "",
];

function pathsIn(value, path = []) {
  if (typeof value !== "object" || value === null) return [path];
  const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return [path, ...steps.flatMap((step) => pathsIn(value[step], [...path, step]))];
}

/** All that can be seen of an input, read from its end so that each document must be fetched again. */
function seen({ manifests, ...rest }) {
  const objects = manifests.toReversed().map(({ object, location, lineOf }) => ({
    text: stringifyJson(object),
    copy: stringifyJson({ ...object }),
    location: { ...location },
    lines: pathsIn(object).map((path) => lineOf(path)),
  }));
  return { objects, ...rest };
}

describe("documents on a shelf", () => {
  const recorded = SCENARIOS.flatMap(({ live }) => live).map((object) => JSON.parse(stringifyJson(object)));
  const texts = [...ODD, ...recorded.map((object) => dump(object)), ...ODD];
  const read = (shelvesAfter) => {
    const { cwd } = workspace({ "all.yaml": texts.join("---\n") });
    return Promise.all([readManifests([cwd]), readManifests([cwd], { shelvesAfter })]);
  };

  it("read as those that stay parsed, with the same lines and problems", async () => {
    const [plain, shelved] = await read(0);
    expect(texts.join("").length).toBeGreaterThan(100_000);
    expect(plain.problems).toHaveLength(6);
    expect(seen(shelved)).toEqual(seen(plain));
  });

  it("are the later ones, and hold no more than their metadata", async () => {
    const [, { manifests }] = await read(1);
    const held = ({ object }) =>
      Object.keys(object).filter((key) => "value" in Object.getOwnPropertyDescriptor(object, key));
    expect(held(manifests[0])).toEqual(["apiVersion", "kind", "metadata", "data"]);
    expect(held(manifests[1])).toEqual(["apiVersion", "kind", "metadata"]);
  });

  it("include no CRD, since each is read for many objects", () => {
    const [crd] = documentsOf("kind: CustomResourceDefinition\nspec: {group: a}\n");
    expect(new Shelf().put(crd)).toBe(crd);
  });

  it("are not fetched again for each line that is asked for", () => {
    const keys = Array.from({ length: 50 }, (_, index) => `key${index}`);
    const [document] = documentsOf(`data:\n${keys.map((key) => `  ${key}: a\n`).join("")}`);
    const shelved = new Shelf().put(document);
    const text = vi.spyOn(shelved, "text", "get");
    const locate = locatorOf(shelved);
    expect(keys.map((key) => locate(["data", key]))).toEqual(keys.map((_, index) => index + 2));
    expect(text.mock.calls.length).toBeLessThanOrEqual(2);
  });
});
