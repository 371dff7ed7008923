import { kindKey } from "../object/identity.js";
import { AUTOSCALER } from "../object/kinds.js";
import { createdAt } from "./ages.js";
import type { Item } from "./inventory.js";

export function isAutoscaler(item: Item): boolean {
  return item.kind === AUTOSCALER.kind && item.kindKey === kindKey(AUTOSCALER);
}

export function oldestFirst(autoscalers: readonly Item[]): Item[] {
  return autoscalers.toSorted((a, b) => createdAt(a) - createdAt(b));
}

export function oldestOf(autoscalers: readonly Item[]): Item | undefined {
  return autoscalers.length > 1 ? oldestFirst(autoscalers)[0] : autoscalers[0];
}
