import { type JsonObject, jsonEqual, withValue } from "../../../src/object/json.js";
import type { ControlPlane } from "../../../test/support/control-plane.js";
import { valueAt } from "../sites.js";
import { graft, isLeaf, otherValue, patternOf, type SchemaField, sitesOf } from "./fields.js";
import { create, dryRun, objectPath } from "./server.js";

/**
 * The topmost fields under which no edit is allowed. An edit is disallowed when an update has a cause for refusal
 * that a create of the same object lacks, so the edit need not be valid.
 */
export async function probeImmutable(
  plane: ControlPlane,
  samples: readonly JsonObject[],
  fields: readonly SchemaField[],
): Promise<string[]> {
  const frozen: string[] = [];
  const free: string[] = [];
  for (const sample of samples) {
    const path = objectPath(await create(plane, sample));
    for (const field of fields.filter(({ schema }) => isLeaf(schema))) {
      const verdict = await tryEdit(plane, path, field);
      if (verdict === "frozen") frozen.push(patternOf(field.steps));
      if (verdict === "free") free.push(patternOf(field.steps));
    }
    await plane.request("DELETE", path);
  }
  const covers = (prefix: string) => (pattern: string) => `${pattern}.`.startsWith(`${prefix}.`);
  const whole = fields
    .map(({ steps }) => patternOf(steps))
    .filter((pattern) => frozen.some(covers(pattern)) && !free.some(covers(pattern)));
  return whole.filter((pattern) => !whole.some((other) => other !== pattern && covers(other)(pattern)));
}

/** Undefined when the edit shows nothing either way. */
async function tryEdit(
  plane: ControlPlane,
  path: string,
  { steps, schema }: SchemaField,
): Promise<"frozen" | "free" | undefined> {
  // The server's own controllers write to some kinds, and an update must name the latest version.
  const { body: live } = await plane.request("GET", path);
  const [{ position }] = sitesOf([live], steps).sites;
  const current = valueAt(live, position);
  const edited = graft(live, position, otherValue(schema, current));
  const update = await dryRun(plane, "PUT", edited);
  if (update.stored) return jsonEqual(valueAt(update.stored, position), current) ? undefined : "free";
  const anew = await dryRun(plane, "POST", withValue(edited, ["metadata", "resourceVersion"], undefined));
  if (!update.causes || !anew.causes) return undefined;
  const isShared = ({ field, reason }) => anew.causes.some((c) => c.field === field && c.reason === reason);
  const isFrozen = update.causes.some((cause) => !isShared(cause) || /immutable/.test(cause.message));
  return isFrozen ? "frozen" : "free";
}
