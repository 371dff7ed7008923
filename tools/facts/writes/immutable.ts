import { type JsonObject, jsonEqual, withValue } from "../../../src/object/json.js";
import type { ControlPlane } from "../../../test/support/control-plane.js";
import { graft, isLeaf, otherValue, patternOf, type SchemaField, sitesOf, valueAt } from "./fields.js";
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
    for (const { steps, schema } of fields.filter((field) => isLeaf(field.schema))) {
      const pattern = patternOf(steps);
      // The server's own controllers write to some kinds, and an update must name the latest version.
      const { body: live } = await plane.request("GET", path);
      const [{ position }] = sitesOf([live], steps).sites;
      const edited = graft(live, position, otherValue(schema, valueAt(live, position)));
      const update = await dryRun(plane, "PUT", edited);
      if (update.stored) {
        if (!jsonEqual(valueAt(update.stored, position), valueAt(live, position))) free.push(pattern);
        continue;
      }
      const anew = await dryRun(plane, "POST", withValue(edited, ["metadata", "resourceVersion"], undefined));
      if (!update.causes || !anew.causes) continue;
      const isShared = ({ field, reason }) => anew.causes.some((c) => c.field === field && c.reason === reason);
      const isFrozen = update.causes.some((cause) => !isShared(cause) || /immutable/.test(cause.message));
      (isFrozen ? frozen : free).push(pattern);
    }
    await plane.request("DELETE", path);
  }
  const covers = (prefix: string) => (pattern: string) => `${pattern}.`.startsWith(`${prefix}.`);
  const whole = fields
    .map(({ steps }) => patternOf(steps))
    .filter((pattern) => frozen.some(covers(pattern)) && !free.some(covers(pattern)));
  return whole.filter((pattern) => !whole.some((other) => other !== pattern && covers(other)(pattern)));
}
