import type { Refusal } from "../../../apiserver/outcome.js";
import { formatPath, type Step } from "../../../object/path.js";
import { hasRules } from "../../../schema/has-rules.js";
import type { Schema } from "../../../schema/schema.js";
import type { Tools } from "../../claim.js";
import { type Crd, versionNamed } from "../../decode-crd.js";

interface Flaw extends Refusal {
  /** The same for the same flaw at another place. */
  readonly key: string;
}

/** CEL expressions that the server does not compile, and defaults that fail a rule. */
export function refusedRules(before: Crd | undefined, after: Crd, tools: Tools): Refusal[] {
  const flaws = flawsOf(after, before, tools);
  // The old CRD is in use, so what the model faults in it too gets past its server.
  const tolerated = new Set(flaws.length > 0 && before ? flawsOf(before, undefined, tools).map(({ key }) => key) : []);
  return flaws.filter(({ key }) => !tolerated.has(key));
}

/** Parsing CEL is slow, so what `accepted` has at the same place is passed over. */
function flawsOf(crd: Crd, accepted: Crd | undefined, { rules, serverVersion }: Tools): Flaw[] {
  const flaws: Flaw[] = [];
  const path: Step[] = [];
  function add(subject: string, reason: string | undefined, ...below: Step[]): void {
    if (reason) flaws.push({ cause: "invalid", path: [...path, ...below], reason, key: `${subject} ${reason}` });
  }
  function visit(schema: Schema | boolean | undefined, old: Schema | boolean | undefined, ...steps: Step[]): void {
    if (!rules || typeof schema !== "object" || schema === old) return;
    const was = typeof old === "object" ? old : {};
    const isRoot = path.length === 0;
    path.push(...steps);
    for (const [index, rule] of schema.rules?.entries() ?? []) {
      for (const key of ["rule", "messageExpression"] as const) {
        const text = rule[key];
        if (text === undefined || was.rules?.some((other) => other[key] === text)) continue;
        const self = isRoot ? { ...schema, embeddedResource: true } : schema;
        add(text, rules.whyRefused(text, self, serverVersion), "x-kubernetes-validations", index, key);
      }
    }
    // The server checks a default as it stands, without the defaults below it.
    if (schema.default !== undefined && hasRules(schema)) {
      for (const { path: at, reason } of rules.validate(schema.default, schema).refusals)
        add("default", at.length > 0 ? `has a ${formatPath(at)} that ${reason}` : reason, "default");
    }
    for (const [key, child] of schema.properties ?? []) visit(child, was.properties?.get(key), "properties", key);
    for (const key of ["items", "additionalProperties"] as const) visit(schema[key], was[key], key);
    path.length -= steps.length;
  }
  for (const { name, type, index } of crd.versions) {
    const old = accepted && versionNamed(accepted, name)?.type.schema;
    visit(type.schema, old, "spec", "versions", index, "schema", "openAPIV3Schema");
  }
  return flaws;
}
