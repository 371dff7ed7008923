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

it("finds no small value that refutes a proof", () => {
  const refuted: string[] = [];
  let checkedProofs = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = seeded(seed);
    const upgrade = randomUpgrade(random);
    const [before, after] = [schemaFromJson(upgrade.before), schemaFromJson(upgrade.after)];
    if (!alwaysHolds(upgrade.rule, before, after)) continue;
    const accepts = (value, stored?) =>
      validateSchema(value, before).length === 0 && ruleEngine.validate(value, before, stored).refusals.length === 0;
    const decode = (spec, schema) =>
      withDefaults(prune({ spec }, { type: "object", properties: new Map([["spec", schema]]) }).object.spec, schema);
    const accepted = Array.from({ length: VALUES }, () => randomValue(random, upgrade.before))
      .map((sent) => ({ sent, stored: decode(sent, before) }))
      .filter(({ stored }) => accepts(stored));
    if (accepted.length > 0) checkedProofs++;
    for (const [index, { sent, stored }] of accepted.entries()) {
      for (const earlier of [undefined, stored, accepted[index - 1]?.stored]) {
        if (earlier && !accepts(stored, earlier)) continue;
        const result = ruleEngine.evaluate(upgrade.rule, after, decode(sent, after), earlier && decode(earlier, after));
        if (result !== "holds" && result !== "skipped") refuted.push(JSON.stringify({ seed, upgrade, sent, earlier }));
      }
    }
  }
  expect(refuted.slice(0, 1)).toEqual([]);
  expect(checkedProofs).toBeGreaterThan(SEEDS / 10);
});
