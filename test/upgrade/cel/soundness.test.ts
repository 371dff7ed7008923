import { expect, it } from "vitest";
import { ruleEngine } from "../../../src/apiserver/cel/engine.js";
import { withDefaults } from "../../../src/apiserver/custom/defaults.js";
import { prune } from "../../../src/apiserver/custom/prune.js";
import { validateSchema } from "../../../src/apiserver/validation/schema.js";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { alwaysHolds } from "../../../src/upgrade/cel/always-holds.js";
import { randomUpgrade, randomValue, seeded } from "./random-rules.js";

const SEEDS = Number(process.env.KUBEDELTA_PROOF_SEEDS ?? 1500);
const VALUES = 60;

const decode = (spec, schema) =>
  withDefaults(prune({ spec }, { type: "object", properties: new Map([["spec", schema]]) }).object.spec, schema);

const accepts = (schema, value, stored?) =>
  validateSchema(value, schema).length === 0 && ruleEngine.validate(value, schema, stored).refusals.length === 0;

/** Each value as a create, as an update from itself, and as an update from the value before it. */
function acceptedRequests(values, before) {
  const accepted = values
    .map((sent) => ({ sent, stored: decode(sent, before) }))
    .filter(({ stored }) => accepts(before, stored));
  return accepted.flatMap(({ sent, stored }, index) =>
    [undefined, stored, accepted[index - 1]?.stored]
      .filter((earlier) => !earlier || accepts(before, stored, earlier))
      .map((earlier) => ({ sent, earlier })),
  );
}

it("finds no small value that refutes a proof", () => {
  const refuted: string[] = [];
  let checkedProofs = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = seeded(seed);
    const upgrade = randomUpgrade(random);
    const before = schemaFromJson(upgrade.before);
    const after = schemaFromJson(upgrade.after);
    if (!alwaysHolds(upgrade.rule, before, after)) continue;
    const values = Array.from({ length: VALUES }, () => randomValue(random, upgrade.before));
    const requests = acceptedRequests(values, before);
    if (requests.length > 0) checkedProofs++;
    for (const { sent, earlier } of requests) {
      const result = ruleEngine.evaluate(upgrade.rule, after, decode(sent, after), earlier && decode(earlier, after));
      if (result !== "holds" && result !== "skipped") refuted.push(JSON.stringify({ seed, upgrade, sent, earlier }));
    }
  }
  expect(refuted.slice(0, 1)).toEqual([]);
  expect(checkedProofs).toBeGreaterThan(SEEDS / 10);
});
