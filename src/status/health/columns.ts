import { dig, digList, digString, isList, type Json, type JsonObject } from "../../object/json.js";
import type { Inventory, Item } from "../inventory.js";
import { conditionsIn, summaryOf } from "./conditions.js";
import { verdictOfRatio } from "./counts.js";
import { type Signal, strongestOf } from "./signal.js";
import { signalOfState } from "./states.js";
import { degraded, healthy, progressing } from "./verdict.js";

const GOAL_COLUMN = /^(?:ready|available|healthy|succeeded)$/i;
/** These stand in for a summary, where an object has none. */
const LESSER_GOAL_COLUMN = /^(?:programmed|synced|reconciled|valid)$/i;
const STATE_COLUMN = /^(?:status|state|phase|health)$/i;
/** The reason of a condition is read with its condition. */
const IS_EXPLANATION = /message$|\]\.reason$/i;
/** The steps of JSONPath that columns use: a field, an index, or the items in which a field has a value. */
const STEP = /\.([\w-]+)|\[(-?\d+)\]|\[\?\(@\.(\w+) *== *["']([^"']*)["']\)\]/gy;

/** A CRD's author shows with its printer columns which field tells of health, whatever its name. */
export function signalOfColumns(item: Item, inventory: Inventory): Signal | undefined {
  const columns = digList(inventory.versionEntryOf(item), "additionalPrinterColumns");
  return strongestOf(columns.map((column) => signalOfColumn(item, column)));
}

function signalOfColumn({ kind, object }: Item, column: Json): Signal | undefined {
  const name = digString(column, "name") ?? "";
  const path = digString(column, "jsonPath") ?? "";
  const isGoal = GOAL_COLUMN.test(name) || (LESSER_GOAL_COLUMN.test(name) && !summaryOf(conditionsIn(object.status)));
  if (!(isGoal || STATE_COLUMN.test(name)) || !path.startsWith(".status.") || IS_EXPLANATION.test(path))
    return undefined;
  const value = valueAt(object, path);
  if (value === undefined && isGoal && path.includes(".conditions[")) return progressing(`its column ${name} is empty`);
  if (typeof value !== "string" && typeof value !== "boolean") return undefined;
  return signalOfCell(kind, name, String(value), isGoal);
}

function signalOfCell(kind: string, name: string, text: string, isGoal: boolean): Signal | undefined {
  const message = `its column ${name} is ${text}`;
  if (isGoal && /^true$/i.test(text)) return healthy(message);
  if (isGoal && /^false$/i.test(text)) return { ...degraded(message), isVague: true };
  return verdictOfRatio(`its column ${name}`, text) ?? signalOfState(kind, `its column ${name}`, text);
}

/** Undefined also for a path with any other step. */
function valueAt(object: JsonObject, path: string): Json | undefined {
  const steps = [...path.matchAll(STEP)];
  if (steps.map(([text]) => text).join("") !== path) return undefined;
  return steps.reduce<Json | undefined>((value, [, field, index, key = "", wanted]) => {
    if (field !== undefined) return dig(value, field);
    if (!isList(value)) return undefined;
    return index === undefined ? value.find((entry) => dig(entry, key) === wanted) : value.at(Number(index));
  }, object);
}
