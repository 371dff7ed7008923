import type { JsonObject } from "../../../src/object/json.js";
import type { ControlPlane } from "../../../test/support/control-plane.js";
import { valueAt } from "../sites.js";
import { graft, otherValue, patternOf, type SchemaField, type Site, sitesOf } from "./fields.js";
import { dryRun } from "./server.js";

export interface Planes {
  readonly standard: ControlPlane;
  readonly everyGate: ControlPlane;
}

export const EVERY_GATE = ["--feature-gates=AllAlpha=true,AllBeta=true", "--runtime-config=api/all=true"];

/** The patterns of the fields that a default server drops in silence, and one with every gate on does not. */
export async function probeGated(
  planes: Planes,
  samples: readonly JsonObject[],
  fields: readonly SchemaField[],
): Promise<string[]> {
  const named = fields.filter(({ parent }) => parent.properties);
  const verdicts = new Map<SchemaField, boolean | undefined>();
  const isUnder = (patterns: readonly string[], pattern: string) => patterns.some((p) => pattern.startsWith(`${p}.`));
  const seen: SchemaField[] = [];
  for (const field of named) {
    if (isUnder(seen.map(pattern), pattern(field))) continue;
    verdicts.set(field, await isGated(planes, samples, field));
    if (verdicts.get(field)) seen.push(field);
  }
  // Where no sample could carry a field, it goes as the same field of the same Go type does elsewhere.
  const isTwin = (a: SchemaField, b: SchemaField) =>
    a.parent.typeName === b.parent.typeName && a.steps.at(-1) === b.steps.at(-1);
  const gated = [...verdicts].filter(([field, verdict]) => verdict ?? seen.some((other) => isTwin(field, other)));
  return gated.map(([field]) => pattern(field));
}

const pattern = ({ steps }: SchemaField) => patternOf(steps);

/** Undefined when the default server accepts the field in no sample. */
async function isGated(planes: Planes, samples: readonly JsonObject[], { steps, schema }: SchemaField) {
  const sites = sitesOf(samples, steps).sites;
  const isUsed = ({ object, position }: Site) => valueAt(object, position) !== undefined;
  for (const { object, position } of [...sites.filter(isUsed), ...sites]) {
    const probe = graft(object, position, valueAt(object, position) ?? otherValue(schema));
    const { stored } = await dryRun(planes.standard, "POST", probe);
    if (!stored) continue;
    if (valueAt(stored, position) !== undefined) return false;
    const other = await dryRun(planes.everyGate, "POST", probe);
    return other.causes !== undefined || valueAt(other.stored, position) !== undefined;
  }
  return undefined;
}
