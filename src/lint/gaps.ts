import type { Effect, Outcome, Refusal } from "../apiserver/outcome.js";
import { BOOKKEEPING_FIELDS } from "../object/bookkeeping.js";
import { groupBy } from "../object/collections.js";
import type { Position } from "../object/edit.js";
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
  const isServers = (at: Position): boolean =>
    at.length === 1
      ? at[0] === "status" && type.hasStatusSubresource
      : at.length === 2 && at[0] === "metadata" && BOOKKEEPING_FIELDS.has(String(at[1]));
  const flaws: Flaw[] = [];
  const effectsAt = byPosition(manifest, outcome.effects);
  const refusalsAt = byPosition(manifest, outcome.refusals);

  function visit(stated: Json, stored: Json | undefined, at: Position): void {
    if (at.length <= 2 && isServers(at)) flaws.push(serversOwn(at));
    else if (at.length > 1 && stated === stored) return;
    else if (isObject(stated) && isObject(stored)) {
      for (const [key, child] of entriesOf(stated)) visit(child, getKey(stored, key), [...at, key]);
    } else if (isList(stated) && isList(stored)) {
      // A create appends to lists, but keeps their order.
      for (const [index, item] of stated.entries()) visit(item, stored[index], [...at, index]);
    } else if (!jsonEqual(stated, stored)) {
      const effects = at.flatMap((_, above) => effectsAt(at.slice(0, at.length - above)));
      flaws.push(...explain({ at, stated, stored }, effects, refusalsAt(at)));
    }
  }
  visit(manifest, outcome.object, []);
  return flaws;
}

function byPosition<T extends { readonly path: Path }>(root: Json, entries: readonly T[]): (at: Position) => T[] {
  const groups = groupBy(entries, ({ path }) => {
    const { walked, value } = followPath(root, path);
    return value === undefined ? "" : JSON.stringify(walked);
  });
  return (at) => groups.get(JSON.stringify(at)) ?? [];
}

function serversOwn(at: Position): Flaw {
  return at[0] === "status"
    ? { rule: "ignored-status", at, reason: "is a subresource, which an apply cannot write", edit: { at } }
    : { rule: "server-metadata", at, reason: "is the server's to set", edit: { at } };
}

/** `effects` are those at the gap, and then those above it. */
function explain({ at, stated, stored }: Gap, effects: readonly Effect[], refusals: readonly Refusal[]): Flaw[] {
  const unknown = refusals.find(({ cause }) => cause === "unknown-field");
  if (unknown) return [{ rule: "unknown-field", at, reason: unknown.reason }];
  const undecodable = refusals.find(({ value }) => value !== null && jsonEqual(value, stated));
  if (undecodable) return [{ rule: "unreadable-value", at, reason: undecodable.reason }];

  const overruled = effects.find(({ kind }) => kind === "ineffective");
  const normalized = effects.find(({ kind, path }) => kind === "normalized" && path.length === at.length);
  const removal = typeof at.at(-1) === "string" ? { at } : undefined;
  // A zero that Go takes for absence is overruled in the decoder, on every cluster. A feature gate's doing is not.
  if (overruled && !(overruled.step === "decode" && isZero(stated) && stored !== undefined)) {
    const isOwn = overruled.path.length === at.length;
    return [
      { rule: "ineffective-value", at, reason: isOwn ? overruled.reason : `is part of what ${overruled.reason}` },
    ];
  }
  const reason = (overruled ?? normalized)?.reason;
  const zero = stated === null ? "null" : typeof stated === "object" || stated === "" ? "empty" : String(stated);
  if (stored === undefined) {
    if (isZero(stated) || (holdsNoScalar(stated) && !normalized))
      return [{ rule: "erased-value", at, reason: reason ?? `is ${zero}, ${NOT_STORED}`, edit: removal }];
    // What the server moves elsewhere, as it does stringData, is a documented way to write, and has to stay.
    if (normalized)
      return holdsNoScalar(stated) ? [{ rule: "erased-value", at, reason: normalized.reason, edit: removal }] : [];
  } else if (reason !== undefined && stated !== null && typeof stored !== "object" && respells(stated, stored)) {
    return [{ rule: "respelled-value", at, reason, edit: { at, value: stored } }];
  } else if (isZero(stated)) {
    // The decoder may drop a value that a later rule then fills in.
    const replaced = reason?.endsWith(NOT_STORED) ? undefined : reason;
    return [
      {
        rule: "defaulted-value",
        at,
        reason: replaced ?? `is ${zero}, which the server replaces with a default`,
        edit: removal,
      },
    ];
  }
  if (effects.some(({ kind, path }) => kind === "unknown" && path.length === at.length)) return [];
  return [{ rule: "ineffective-value", at, reason: reason ?? "is not stored as the manifest states it" }];
}

/** A zero gives way to a default, unless it is only spelled anew, as the quantity 0 is. */
function respells(stated: Json, stored: Json): boolean {
  return !isZero(stated) || String(stated) === stored;
}

function isZero(value: Json): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

/** Holds nothing but nulls and empty collections. An empty string in a map is an entry. */
function holdsNoScalar(value: Json): boolean {
  return typeof value === "object" && Object.values(value ?? {}).every(holdsNoScalar);
}
