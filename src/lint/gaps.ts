import type { Effect, Outcome, Refusal } from "../apiserver/outcome.js";
import { BOOKKEEPING_FIELDS } from "../object/bookkeeping.js";
import { groupBy } from "../object/collections.js";
import type { Edit, Position } from "../object/edit.js";
import { entriesOf, getKey, isList, isObject, type Json, type JsonObject, jsonEqual } from "../object/json.js";
import { followPath, type Path } from "../object/path.js";
import type { ResourceType } from "../schema/schema.js";
import type { Flaw } from "./flaw.js";

/** A place where the created object does not read as the manifest does. */
interface Gap {
  readonly at: Position;
  readonly stated: Json;
  readonly stored: Json | undefined;
}

const NOT_STORED = "which the server does not store";

/** Holds a manifest against what a create stores, and names each gap by what the model did there. */
export function gapFlaws(manifest: JsonObject, type: ResourceType, outcome: Outcome): Flaw[] {
  const effectsAt = byPosition(manifest, outcome.effects);
  const refusalsAt = byPosition(manifest, outcome.refusals);
  return gapsBetween(manifest, outcome.object, type).flatMap((gap) => {
    const { at } = gap;
    if (isSetByServer(at, type)) return setByServerFlaw(at);
    const effects = at.flatMap((_, levelsUp) => effectsAt(at.slice(0, at.length - levelsUp)));
    return refusalFlaw(gap, refusalsAt(at)) ?? effectFlaw(gap, effects) ?? [];
  });
}

/** A field that the server sets is a gap whatever its value. */
function gapsBetween(manifest: JsonObject, created: JsonObject, type: ResourceType): Gap[] {
  const gaps: Gap[] = [];
  function visit(stated: Json, stored: Json | undefined, at: Position): void {
    if (isSetByServer(at, type)) gaps.push({ at, stated, stored });
    // Even an untouched `metadata` may hold a field that the server sets.
    else if (at.length <= 1 || stated !== stored) compare(stated, stored, at);
  }
  function compare(stated: Json, stored: Json | undefined, at: Position): void {
    if (isObject(stated) && isObject(stored)) {
      for (const [key, child] of entriesOf(stated)) visit(child, getKey(stored, key), [...at, key]);
    } else if (isList(stated) && isList(stored)) {
      // A create appends to lists, but keeps their order.
      for (const [index, item] of stated.entries()) visit(item, stored[index], [...at, index]);
    } else if (!jsonEqual(stated, stored)) {
      gaps.push({ at, stated, stored });
    }
  }
  visit(manifest, created, []);
  return gaps;
}

function isSetByServer(at: Position, type: ResourceType): boolean {
  if (at.length === 1) return at[0] === "status" && type.hasStatusSubresource;
  return at.length === 2 && at[0] === "metadata" && BOOKKEEPING_FIELDS.has(String(at[1]));
}

function byPosition<T extends { readonly path: Path }>(root: Json, entries: readonly T[]): (at: Position) => T[] {
  const groups = groupBy(entries, ({ path }) => {
    const { walked, value } = followPath(root, path);
    return value === undefined ? "" : JSON.stringify(walked);
  });
  return (at) => groups.get(JSON.stringify(at)) ?? [];
}

function setByServerFlaw(at: Position): Flaw {
  return at[0] === "status"
    ? { rule: "ignored-status", at, reason: "is a subresource, which an apply cannot write", edit: { at } }
    : { rule: "server-metadata", at, reason: "is the server's to set", edit: { at } };
}

function refusalFlaw({ at, stated }: Gap, refusals: readonly Refusal[]): Flaw | undefined {
  const unknown = refusals.find(({ cause }) => cause === "unknown-field");
  if (unknown) return { rule: "unknown-field", at, reason: unknown.reason };
  const undecodable = refusals.find(({ value }) => value !== null && jsonEqual(value, stated));
  return undecodable && { rule: "unreadable-value", at, reason: undecodable.reason };
}

/** `effects` are those at the gap, and then those above it. */
function effectFlaw(gap: Gap, effects: readonly Effect[]): Flaw | undefined {
  const { at, stated, stored } = gap;
  const isAtGap = ({ path }: Effect): boolean => path.length === at.length;
  const overruled = effects.find(({ kind }) => kind === "ineffective");
  if (overruled && !isZeroTakenForUnset(gap, overruled)) {
    const reason = isAtGap(overruled) ? overruled.reason : `is part of what ${overruled.reason}`;
    return { rule: "ineffective-value", at, reason };
  }
  const normalized = effects.find((effect) => effect.kind === "normalized" && isAtGap(effect));
  const reason = (overruled ?? normalized)?.reason;
  const phantom = stored === undefined ? erasedFlaw(gap, reason) : replacedFlaw(at, stated, stored, reason);
  if (phantom) return phantom;
  // What the server moves elsewhere, as it does stringData, is a documented way to write, and has to stay.
  if (stored === undefined && normalized) return undefined;
  if (effects.some((effect) => effect.kind === "unknown" && isAtGap(effect))) return undefined;
  return { rule: "ineffective-value", at, reason: reason ?? "is not stored as the manifest states it" };
}

/** Go's decoder takes a zero for an absent value on every cluster, unlike a feature gate, which may be set otherwise. */
function isZeroTakenForUnset({ stated, stored }: Gap, overruled: Effect): boolean {
  return overruled.step === "decode" && isZero(stated) && stored !== undefined;
}

function erasedFlaw({ at, stated }: Gap, reason: string | undefined): Flaw | undefined {
  if (!isZero(stated) && !holdsNoScalar(stated)) return undefined;
  return { rule: "erased-value", at, reason: reason ?? `is ${describeZero(stated)}, ${NOT_STORED}`, edit: removal(at) };
}

function replacedFlaw(at: Position, stated: Json, stored: Json, reason: string | undefined): Flaw | undefined {
  if (reason !== undefined && respells(stated, stored)) {
    return { rule: "respelled-value", at, reason, edit: { at, value: stored } };
  }
  if (!isZero(stated)) return undefined;
  // The decoder may drop a value that a later rule then fills in.
  const explainsDefault = reason !== undefined && !reason.endsWith(NOT_STORED);
  return {
    rule: "defaulted-value",
    at,
    reason: explainsDefault ? reason : `is ${describeZero(stated)}, which the server replaces with a default`,
    edit: removal(at),
  };
}

/** Only a field can be removed. Removing a list item would move the others. */
function removal(at: Position): Edit | undefined {
  return typeof at.at(-1) === "string" ? { at } : undefined;
}

function describeZero(value: Json): string {
  if (value === null) return "null";
  return typeof value === "object" || value === "" ? "empty" : String(value);
}

/** A zero gives way to a default, unless it is only spelled anew, as the quantity 0 is. */
function respells(stated: Json, stored: Json): boolean {
  if (stated === null || typeof stored === "object") return false;
  return !isZero(stated) || String(stated) === stored;
}

function isZero(value: Json): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

/** Holds nothing but nulls and empty collections. An empty string in a map is an entry. */
function holdsNoScalar(value: Json): boolean {
  return typeof value === "object" && Object.values(value ?? {}).every(holdsNoScalar);
}
