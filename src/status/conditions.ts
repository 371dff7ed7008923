import { digList, digString, type Json } from "../object/json.js";
import type { Item } from "./inventory.js";

export interface Condition {
  readonly condition: Json;
  readonly type: string;
  readonly index: number;
}

export function conditionsOf({ object }: Item, types: readonly string[], status: "True" | "False"): Condition[] {
  const found: Condition[] = [];
  digList(object, "status", "conditions").forEach((condition, index) => {
    const type = digString(condition, "type") ?? "";
    if (types.includes(type) && digString(condition, "status") === status) found.push({ condition, type, index });
  });
  return found;
}

/** The conditions by which an object claims to work. */
export function readyConditions(item: Item): Condition[] {
  return conditionsOf(item, ["Ready", "Available"], "True");
}
