// The CEL checks of `ValidateCustomResourceDefinitionUpdate` and `ValidateDefaults` in apiextensions-apiserver.
import type { Refusal } from "../../../apiserver/outcome.js";
import { weaklyMemoized } from "../../../object/memoized.js";
import { formatPath, type Path, type Step } from "../../../object/path.js";
import { hasRules } from "../../../schema/has-rules.js";
import type { Schema } from "../../../schema/schema.js";
import type { Objection } from "../../cel/admission.js";
import type { UpgradeRules } from "../../cel/rules.js";
import type { Tools } from "../../claim.js";
import { type Crd, versionNamed } from "../../decode-crd.js";
import { sameSchema } from "../../same-schema.js";

/** CEL expressions that the server does not compile or finds too costly, and those for which that is not known. */
export function refusedExpressions(before: Crd | undefined, after: Crd, { rules, serverVersion }: Tools): Objection[] {
  if (!rules) return [];
  const stored = before?.versions.map(({ type }) => type.schema) ?? [];
  const storedAs = (name: string): Schema | undefined =>
    before && (onlySchemaOf(before) ?? versionNamed(before, name)?.type.schema);
  return after.versions.flatMap(({ name, index, type: { schema } }) => {
    function isUnchanged(): boolean {
      const counterpart = storedAs((onlySchemaOf(after) && after.versions[0]?.name) ?? name);
      return counterpart !== undefined && sameSchema(schema, counterpart);
    }
    // Any schema that the server has taken shows what fits, so a new version is held against an old one.
    const baseline =
      (before && versionNamed(before, name)?.type.schema) ??
      stored.find((old) => sameSchema(old, schema)) ??
      stored.at(-1);
    return rules
      .objectionsTo({ before: baseline, after: schema, stored, isUnchanged, serverVersion })
      .map((one) => ({ ...one, path: ["spec", "versions", index, "schema", "openAPIV3Schema", ...one.path] }));
  });
}

/** The server keeps a schema that all versions share once. It checks it as the first version's, and finds it under any name. */
const onlySchemaOf = weaklyMemoized(({ versions: [first, ...others] }: Crd): Schema | undefined =>
  first && others.every(({ type }) => sameSchema(type.schema, first.type.schema)) ? first.type.schema : undefined,
);

/** Defaults that fail a rule. */
export function refusedDefaults(before: Crd | undefined, after: Crd, { rules }: Tools): Refusal[] {
  if (!rules) return [];
  const flaws = flawsOf(after, before, rules);
  if (flaws.length === 0 || !before) return flaws;
  // The old CRD is in use, so what the model faults in it too gets past its server.
  const tolerated = new Set(flawsOf(before, undefined, rules).map(({ reason }) => reason));
  return flaws.filter(({ reason }) => !tolerated.has(reason));
}

/** Parsing CEL is slow, so what `accepted` has at the same place is passed over. */
function flawsOf(crd: Crd, accepted: Crd | undefined, rules: UpgradeRules): Refusal[] {
  const flaws: Refusal[] = [];
  const path: Step[] = [];
  function visit(schema: Schema | boolean | undefined, old: Schema | boolean | undefined, ...steps: Step[]): void {
    if (typeof schema !== "object" || schema === old || !hasRules(schema)) return;
    const was = typeof old === "object" ? old : {};
    path.push(...steps);
    flaws.push(...flawsOfDefault(schema, path, rules));
    for (const [key, child] of schema.properties ?? []) visit(child, was.properties?.get(key), "properties", key);
    visit(schema.items, was.items, "items");
    path.length -= steps.length;
  }
  for (const { name, type, index } of crd.versions) {
    const old = accepted && versionNamed(accepted, name)?.type.schema;
    visit(type.schema, old, "spec", "versions", index, "schema", "openAPIV3Schema");
  }
  return flaws;
}

/** The server checks a default as it stands, as a new value and as an unchanged one. It skips those in a map's values. */
function flawsOfDefault(schema: Schema, path: Path, rules: UpgradeRules): Refusal[] {
  if (schema.default === undefined || !hasRules(schema)) return [];
  const asNew = rules.validate(schema.default, schema).refusals;
  const refusals = asNew.length > 0 ? asNew : rules.validate(schema.default, schema, schema.default).refusals;
  return refusals.map(({ path: at, reason }) => ({
    cause: "invalid",
    path: [...path, "default"],
    reason: at.length > 0 ? `has a ${formatPath(at)} that ${reason}` : reason,
  }));
}
