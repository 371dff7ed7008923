import { withDefaults } from "../../apiserver/custom/defaults.js";
import { prune } from "../../apiserver/custom/prune.js";
import { validateCustom } from "../../apiserver/custom/validate.js";
import type { RuleEngine } from "../../apiserver/rule-engine.js";
import { validateSchema } from "../../apiserver/validation/schema.js";
import type { Position } from "../../object/edit.js";
import { isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { cached, weaklyMemoized } from "../../object/memoized.js";
import { hasRules } from "../../schema/has-rules.js";
import { type CelRule, childSchema, type ResourceType, type Schema } from "../../schema/schema.js";

/** A CEL rule that refuses the value at some location. */
export interface Fault {
  readonly location: Position;
  readonly rule: CelRule;
}

/** The model checks list types and embedded resources only in a whole object, so a value gets one of its own. */
const carrierOf = weaklyMemoized(
  (node: Schema): ResourceType => ({
    apiVersion: "v1",
    kind: "Carrier",
    plural: "carriers",
    namespaced: false,
    origin: "custom",
    hasStatusSubresource: false,
    schema: { properties: new Map([["value", node]]) },
  }),
);

function carry(value: Json): JsonObject {
  return { metadata: { name: "carrier" }, value };
}

/** Whether a node accepts a value after its defaults, CEL rules aside. */
export function conforms(stated: Json, node: Schema): boolean {
  const value = withDefaults(stated, node);
  if (typeof value !== "object") return validateSchema(value, node).length === 0;
  return validateCustom(carry(value), undefined, carrierOf(node)).length === 0;
}

/** Holds values against CEL rules. A rule that the model cannot evaluate refuses nothing. */
export class Judge {
  private readonly verdicts = weaklyMemoized((_: Schema) => new Map<Json, readonly Fault[]>());

  constructor(readonly rules: RuleEngine | undefined) {}

  /** The rules at and below a node that refuse a new value. An edited value shares the verdicts on what it kept. */
  faults(stated: Json, node: Schema | undefined): readonly Fault[] {
    const { rules } = this;
    if (!rules || !node || stated === null || !hasRules(node)) return [];
    const own = (): Fault[] => {
      if (!node.rules) return [];
      const value = withDefaults(stated, node);
      const refuses = (rule: CelRule): boolean => ["fails", "error"].includes(rules.evaluate(rule, node, value));
      const refusing = rules.rulesToRun(node, value).filter(refuses);
      return refusing.map((rule) => ({ location: [], rule }));
    };
    return cached(this.verdicts(node), stated, () => [...this.faultsBelow(stated, node), ...own()]);
  }

  private faultsBelow(value: Json, node: Schema): Fault[] {
    const under = (step: string | number, child: Json, schema: Schema | undefined): Fault[] =>
      this.faults(child, schema).map(({ location, rule }) => ({ location: [step, ...location], rule }));
    if (isList(value)) return value.flatMap((item, index) => under(index, item, node.items));
    if (!isObject(value)) return [];
    return Object.entries(value).flatMap(([key, child]) => under(key, child, childSchema(node, key)));
  }

  /** The model's full verdict on a create or, with `previous`, on an update. */
  accepts(stated: Json, node: Schema, previous?: Json): boolean {
    if (!conforms(stated, node)) return false;
    if (typeof stated === "object" && prune({ value: stated }, carrierOf(node).schema).refusals.length > 0)
      return false;
    const stored = previous === undefined ? undefined : withDefaults(previous, node);
    return !this.rules?.validate(withDefaults(stated, node), node, stored).refusals.length;
  }
}
