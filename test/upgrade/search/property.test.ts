import { expect, it } from "vitest";
import { withDefaults } from "../../../src/apiserver/custom/defaults.js";
import { fitsFormat } from "../../../src/apiserver/validation/formats.js";
import { fitsPattern } from "../../../src/apiserver/validation/pattern.js";
import { validateSchema } from "../../../src/apiserver/validation/schema.js";
import { stringifyJson } from "../../../src/object/json-text.js";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { FORMAT_LANGUAGES } from "../../../src/upgrade/search/format-languages.js";
import { createSearcher } from "../../../src/upgrade/search/index.js";
import { take } from "../../../src/upgrade/search/lazy.js";
import { seeded } from "../../differential/random.js";
import { randomSchema } from "../../differential/random-crd.js";
import { accepts, randomConstraint, randomNode, randomPattern, wildValue } from "./random-pairs.js";

const ROUNDS = Number(process.env.SEARCH_ROUNDS ?? 800);

function check(pairs: Iterable<[object, object, () => unknown]>) {
  const tally = { none: 0, undecided: 0, examples: 0 };
  const searcher = createSearcher(undefined);
  for (const [schemaJson, constraintJson, draw] of pairs) {
    const [schema, constraint] = [schemaJson, constraintJson].map(schemaFromJson);
    const violates = (value) =>
      value !== null && accepts(value, schema) && validateSchema(withDefaults(value, schema), constraint).length > 0;
    const search = searcher.violations(schema, constraint);
    const pair = stringifyJson([schemaJson, constraintJson]);
    tally[search.found]++;
    if (search.found === "examples") {
      for (const { value } of take(search.trials, 3))
        expect(violates(value), `${pair} ${stringifyJson(value)}`).toBe(true);
    } else if (search.found === "none") expect(Array.from({ length: 80 }, draw).find(violates), pair).toBeUndefined();
  }
  return tally;
}

function* pairsFrom(make) {
  for (let seed = 1; seed <= ROUNDS; seed++) yield make(seeded(seed));
}

it.each([
  ["tight", randomNode],
  ["CRD-like", (random) => randomSchema(random, 1)],
])("gives true examples and unrefuted proofs for %s schemas", (_, makeSchema) => {
  const tally = check(
    pairsFrom((random) => {
      const json = makeSchema(random);
      const schema = schemaFromJson(json);
      return [json, randomConstraint(json, random), () => wildValue(schema, random)];
    }),
  );
  expect(tally.none).toBeGreaterThan(ROUNDS / 10);
  expect(tally.examples).toBeGreaterThan(ROUNDS / 10);
  expect(tally.undecided).toBeLessThan(ROUNDS / 30);
});

it("decides the inclusion of random patterns", () => {
  const tally = check(
    pairsFrom((random) => [
      { type: "string", pattern: randomPattern(random), maxLength: 2 + random.below(6) },
      { anyOf: [{ pattern: randomPattern(random) }, { pattern: randomPattern(random) }] },
      () => Array.from({ length: random.below(5) }, () => random.pick([..."aabbA1- \nK\u212a😀"])).join(""),
    ]),
  );
  expect(tally.none).toBeGreaterThan(ROUNDS / 10);
  expect(tally.undecided).toBe(0);
});

it.each(Object.entries(FORMAT_LANGUAGES))("brackets the format %s", (format, { samples, inner, outer }) => {
  const random = seeded(7);
  const made = [...take(createSearcher(undefined).examples({ type: "string", pattern: inner }), 8)];
  expect([...samples, ...made].filter((text) => !fitsFormat(text, format))).toEqual([]);
  const mutate = (text) => {
    const at = random.below(text.length + 1);
    const inserted = random.pick(["", ..."0139afgXtTz:.-/ @=#\né"]);
    return text.slice(0, at) + inserted + text.slice(at + random.below(3));
  };
  const texts = Array.from({ length: 1500 }, () =>
    mutate(random.chance(0.5) ? random.pick(samples) : mutate(random.pick(samples))),
  );
  expect(
    texts.filter((text) => (fitsFormat(text, format) ? !fitsPattern(text, outer) : fitsPattern(text, inner))),
  ).toEqual([]);
});
