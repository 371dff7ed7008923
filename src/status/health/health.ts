import { bareRef } from "../../object/identity.js";
import { dig, digString, isBlank, type JsonObject } from "../../object/json.js";
import type { ObjectHealth } from "../../report/status-report.js";
import { createdAt } from "../ages.js";
import type { Clock } from "../diagnose.js";
import type { Inventory, Item } from "../inventory.js";
import { brief } from "../stuck/obstacle.js";
import { withObstacle, withWorkloads } from "./behind.js";
import { builtinVerdict } from "./builtin.js";
import { verdictByConvention } from "./conventions.js";
import { progressing, unknown, type Verdict, worstFirst } from "./verdict.js";

/** What the user has stated of a kind's health, by `kindKey`. */
export type HealthChecks = Pick<ReadonlyMap<string, (object: JsonObject) => Verdict>, "get" | "has">;

export interface HealthContext {
  readonly checks?: HealthChecks | undefined;
  /** Without it, whatever may still pass counts as progressing, however old it is. */
  readonly clock?: Clock | undefined;
}

/** The health of one object. It must have its status, so it must not have been cut down to its name. */
export function healthOf(item: Item, inventory: Inventory, context: HealthContext = {}): ObjectHealth {
  const { health, message } = verdictOf(item, inventory, context);
  return { ...bareRef(item), health, message: brief(message) };
}

/** The worst first, and then by kind and name. */
export function healthOfAll(items: readonly Item[], inventory: Inventory, context: HealthContext = {}): ObjectHealth[] {
  const byName = items.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const entries = byName.map((item) => healthOf(item, inventory, context));
  return entries.sort(worstFirst);
}

function verdictOf(item: Item, inventory: Inventory, { checks, clock }: HealthContext): Verdict {
  if (digString(item.object, "metadata", "deletionTimestamp")) return progressing("it is being deleted");
  const check = checks?.get(item.kindKey);
  if (check) return check(item.object);
  const builtin = builtinVerdict(item);
  if (builtin) return withObstacle(builtin, item, inventory, clock);
  return withWorkloads(verdictByConvention(item, inventory), item, inventory, clock) ?? silence(item, inventory, clock);
}

/** An empty status is a controller that has not spoken yet, or a kind that never has one. */
function silence(item: Item, inventory: Inventory, clock: Clock | undefined): Verdict {
  if (!isBlank(item.object.status) || !item.isCustom) return unknown("nothing in its status tells of its health");
  const version = inventory.versionEntryOf(item);
  if (!version) return progressing("it has no status yet, and its CRD is not here to say whether it will get one");
  const declared =
    dig(version, "subresources", "status") ?? dig(version, "schema", "openAPIV3Schema", "properties", "status");
  if (!declared) return unknown("its kind has no status");
  const isOld = clock !== undefined && clock.now - createdAt(item) > clock.grace;
  return isOld ? unknown("no controller has written its status") : progressing("it has no status yet");
}
