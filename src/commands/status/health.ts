import { withoutManagedFields } from "../../object/bookkeeping.js";
import type { JsonObject } from "../../object/json.js";
import type { HealthChecks } from "../../status/health/health.js";
import { type Item, itemOf } from "../../status/inventory.js";
import { slimmed } from "./reader.js";

/** As `slimmed`, but an object with a spec or a status keeps them. */
export function slimmedForHealth(object: JsonObject): JsonObject {
  const slim = slimmed(object);
  if (slim === object || (object.spec === undefined && object.status === undefined)) return slim;
  return withoutManagedFields(object);
}

/** The rules see no more than they do without health, so that it changes no finding and no exit code. */
export function asRulesSeeIt(item: Item): Item {
  const slim = slimmed(item.object);
  return slim === item.object ? item : itemOf(slim);
}

/** CEL is loaded only when health is asked for. */
export async function readHealthChecks(config: string | undefined): Promise<HealthChecks> {
  const { configuredHealthChecks } = await import("../../config/health-checks.js");
  return configuredHealthChecks(config);
}
