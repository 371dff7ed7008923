import { expect, it } from "vitest";
import { type Admission, admit, whyTooNew } from "../../../src/apiserver/cel/admit.js";
import { releaseOf } from "../../../src/schema/builtin/facts.js";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { EXPRESSION_BUDGET } from "../../../src/upgrade/cel/admission.js";
import { sitesOf } from "../../../src/upgrade/cel/sites.js";
import { describeLive } from "../../support/live.js";
import { seeded } from "../../upgrade/cel/random-rules.js";
import { EXPRESSIONS, SCHEMA } from "./expressions.js";
import { randomExpression, randomSchema } from "./random-expressions.js";
import { crdOf } from "./stories.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const SEEDS = Number(process.env.KUBEDELTA_TEST_SEEDS ?? 400);
const BATCH = 40;

/** As the server prints it. */
function factorOf(cost: number): string {
  const factor = cost / EXPRESSION_BUDGET;
  if (factor <= 1) return "fits";
  if (factor > 100) return "more than 100";
  return factor.toFixed(factor < 1.5 ? 6 : 1);
}

/** The model's verdict on one rule, against the server's complaint about it, if there is one. */
function compare({ rule, verdict, times }, complaint: string | undefined) {
  if (verdict.doubt) return { outcome: "unknown", disagreements: [] };
  const actual = complaint ? (/by factor of (.*?)x \(/.exec(complaint)?.[1] ?? "flawed") : "fits";
  const predicted = verdict.flaw ? "flawed" : factorOf(verdict.cost * times);
  // Go rounds a half to even, and JavaScript does not.
  const isTie = factorOf(verdict.cost * times - 0.5) === actual;
  const detail = `${rule}: ${JSON.stringify(verdict)} × ${times}, but ${complaint?.slice(-300).replace(/\(try.*/, "")}`;
  const precision = /\.\d{6}/.test(actual) ? "exact" : "rough";
  return { outcome: verdict.flaw ? "flawed" : precision, disagreements: predicted === actual || isTie ? [] : [detail] };
}

describeLive("types and estimated cost on a real server", (plane) => {
  /**
   * The server tells a cost only when it is over the budget, and to the last digit only when it is just over. So each
   * rule goes into a map with as many entries as should take it there.
   */
  async function judge(cases: { rule: string; schema: object; isUnbounded?: boolean }[]) {
    const release = releaseOf((await plane.request("GET", "/version")).body.gitVersion);
    const tally = { exact: 0, rough: 0, flawed: 0, unknown: 0, disagreements: [] as string[] };
    for (let start = 0; start < cases.length; start += BATCH) {
      const batch = cases.slice(start, start + BATCH).map(({ rule, schema, isUnbounded }) => {
        const values = { ...schema, "x-kubernetes-validations": [{ rule }] };
        const unbounded = { type: "object", additionalProperties: values };
        const [site] = sitesOf(schemaFromJson(unbounded));
        const tooNew = whyTooNew(site, release);
        const verdict: Admission = tooNew ? { flaw: tooNew } : admit(site, release);
        const times = isUnbounded ? site.times : Math.ceil((1.1 * EXPRESSION_BUDGET) / (verdict.cost || 1));
        return { rule, verdict, times, field: isUnbounded ? unbounded : { ...unbounded, maxProperties: times } };
      });
      const properties = Object.fromEntries(batch.map(({ field }, index) => [`f${index}`, field]));
      const { body } = await plane.request(
        "POST",
        `${CRDS}?dryRun=All`,
        crdOf("a.example.com", { type: "object", properties }),
      );
      for (const [index, one] of batch.entries()) {
        const cause = body.details?.causes.find(
          ({ field, message }) => field.includes(`[f${index}]`) && !message.includes("contributed"),
        );
        const { outcome, disagreements } = compare(one, cause?.message);
        tally[outcome]++;
        tally.disagreements.push(...disagreements);
      }
    }
    if (process.env.KUBEDELTA_TEST_SEEDS) console.log(release, { ...tally, disagreements: tally.disagreements.length });
    expect(tally.disagreements).toEqual([]);
    return tally;
  }

  const generated = (count: number, slips: number) =>
    Array.from({ length: count }, (_, seed) => {
      const random = seeded(seed + 1);
      const rule = randomExpression(random, "bool", random.pick(1, 2, 3, 4), slips);
      return { rule, schema: withOnlyUsedFields(randomSchema(random), rule), isUnbounded: seed % 10 === 0 };
    });

  it("estimates the cost of random rules on random schemas as the server does", { timeout: 600_000 }, async () => {
    const { exact, unknown } = await judge(generated(SEEDS, 0));
    expect(exact).toBeGreaterThan(SEEDS / 4);
    expect(unknown).toBeLessThan(SEEDS / 20);
  });

  it("finds the type errors that the server finds, and no others", { timeout: 600_000 }, async () => {
    expect((await judge(generated(SEEDS, 0.15))).flawed).toBeGreaterThan(SEEDS / 5);
  });

  it("agrees on the evaluator's table", async () => {
    const cases = EXPRESSIONS.map(({ rule }) => ({ rule, schema: withOnlyUsedFields(SCHEMA, rule) }));
    expect((await judge(cases)).exact).toBeGreaterThan(EXPRESSIONS.length / 2);
  });
});

/** The server takes its time over a large schema. */
function withOnlyUsedFields(schema, rule: string) {
  const { properties, required = [], items, additionalProperties: values } = schema;
  if (items) return { ...schema, items: withOnlyUsedFields(items, rule) };
  if (values?.type) return { ...schema, additionalProperties: withOnlyUsedFields(values, rule) };
  const isUsed = (name: string) =>
    required.includes(name) || new RegExp(`[.?_]${name.split(/\W/)[0]}(?![a-z])`).test(rule);
  const kept = Object.entries(properties ?? {}).filter(([name]) => isUsed(name));
  return properties
    ? {
        ...schema,
        properties: Object.fromEntries(kept.map(([name, field]) => [name, withOnlyUsedFields(field, rule)])),
      }
    : schema;
}
