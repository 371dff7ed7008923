import fc from "fast-check";
import { expect, it } from "vitest";
import { canonicalJson } from "../../src/object/json-text.js";
import { hasHidden } from "../../src/render/text/inert.js";
import { inlineYaml, yamlLines } from "../../src/render/text/yaml-text.js";
import { parseYaml } from "../../src/yaml/parse.js";
import { awkwardJson } from "./awkward-json.js";

it("writes block style as people do", () => {
  const value = { spec: { list: [{ value: "y", name: "a" }, ["1_000"]], text: "a\n  b\n", none: {} }, kind: "Thing" };
  expect(yamlLines(value).join("\n")).toBe(`kind: Thing
spec:
  list:
  - name: a
    value: "y"
  - - "1_000"
  none: {}
  text: |
    a
      b`);
});

it("writes what reads back the same, with nothing hidden", () => {
  const readsBack = fc.property(awkwardJson, (value) => {
    for (const lines of [yamlLines(value), [inlineYaml(value)]]) {
      expect(canonicalJson(parseYaml(`${lines.join("\n")}\n`))).toBe(canonicalJson(value));
      expect(hasHidden(lines.join("").replaceAll("\t", ""))).toBe(false);
    }
  });
  fc.assert(readsBack, { seed: 1, numRuns: 5000 });
});
