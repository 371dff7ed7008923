import { dig, digList, digObject, digString, type Json } from "../object/json.js";
import type { Inventory, Item } from "./inventory.js";

/** Instants are milliseconds since 1970. One that cannot be known is this, which never grows old. */
const UNKNOWN_TIME = Number.POSITIVE_INFINITY;

export function instantOf(time: Json | undefined): number | undefined {
  const instant = typeof time === "string" ? Date.parse(time) : Number.NaN;
  return Number.isNaN(instant) ? undefined : instant;
}

export function latest(instants: readonly (number | undefined)[]): number {
  return instants.reduce<number>((max, instant) => Math.max(max, instant ?? 0), 0);
}

export function createdAt({ object }: Item): number {
  return instantOf(dig(object, "metadata", "creationTimestamp")) ?? UNKNOWN_TIME;
}

/** When the status last changed. A write that changes nothing leaves no trace, so an old status is no fault. */
export function statusTime(item: Item): number {
  const entries = managedFieldsOf(item).filter((entry) => digString(entry, "subresource") === "status");
  return latest([createdAt(item), ...entries.map(timeOf)]);
}

/** When the spec last changed. A write through /scale leaves no time, so the autoscalers are asked too. */
export function specTime(item: Item, inventory: Inventory): number {
  // Without managedFields, any edit since the creation could be a second old.
  if (managedFieldsOf(item).length === 0 && Number(dig(item.object, "metadata", "generation")) > 1) return UNKNOWN_TIME;
  const entries = managedFieldsOf(item).filter(
    (entry) => digString(entry, "subresource") !== "status" && ownsSpec(entry),
  );
  const scalings = inventory
    .autoscalersOf(item)
    .flatMap(({ object }) => instantOf(dig(object, "status", "lastScaleTime")) ?? []);
  const known = latest([createdAt(item), ...entries.map(timeOf), ...scalings]);
  const hasUntimedScaling = scalings.length === 0 && entries.some(isUntimedScale);
  if (!hasUntimedScaling) return known;
  // The controller of a built-in workload rewrites its status after each change to the spec.
  return item.isCustom ? UNKNOWN_TIME : Math.max(known, statusTime(item));
}

function isUntimedScale(entry: Json): boolean {
  return digString(entry, "subresource") === "scale" && !timeOf(entry);
}

function managedFieldsOf({ object }: Item): readonly Json[] {
  return digList(object, "metadata", "managedFields");
}

function timeOf(entry: Json): number | undefined {
  return instantOf(dig(entry, "time"));
}

function ownsSpec(entry: Json): boolean {
  return Object.keys(digObject(entry, "fieldsV1") ?? {}).some((key) => key !== "f:metadata" && key !== "f:status");
}
