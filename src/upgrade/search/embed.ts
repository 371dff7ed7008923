import { applyDefaults } from "../../apiserver/custom/defaults.js";
import { prune } from "../../apiserver/custom/prune.js";
import { validateCustom } from "../../apiserver/custom/validate.js";
import type { Position } from "../../object/edit.js";
import { dig, isList, isObject, type Json, type JsonObject, withValue } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import { childSchema, type ResourceType, type Schema } from "../../schema/schema.js";
import { earlierForm, locate, type Pin } from "./goal.js";
import { take } from "./lazy.js";
import { identityOf } from "./lists.js";
import { fieldOf, resourceSchema } from "./nodes.js";
import type { Trial } from "./search.js";
import type { ValueSource } from "./value-source.js";

export interface Embedding {
  readonly object: JsonObject;
  readonly previous?: JsonObject;
}

const TRIES = 24;

export function* embed(solver: ValueSource, type: ResourceType, place: Path, trial: Trial): Generator<Embedding> {
  const root = resourceSchema(type);
  const accepts = (stated: JsonObject, previous?: JsonObject): boolean => {
    const pruned = prune(stated, type.schema);
    const object = applyDefaults(pruned.object, type.schema);
    const stored = previous && applyDefaults(previous, type.schema);
    return (
      pruned.refusals.length === 0 &&
      validateCustom(object, stored, type).length === 0 &&
      !solver.judge.rules?.validateResource(object, type.schema, stored).refusals.length
    );
  };
  const pin: Pin = { is: "pin", place, trial: completed(solver, type, place, trial) };
  for (const found of take(solver.values(root, [pin]), TRIES)) {
    if (!isObject(found)) continue;
    const { apiVersion = null, kind = null, metadata = null } = found;
    const object = { apiVersion, kind, metadata, ...found };
    const previous = earlierForm(object, pin);
    if (!isObject(previous)) {
      if (accepts(object)) yield { object };
    } else if (keepsKeys(object, previous, root, locate(object, place, pin.trial.value) ?? [])) {
      if (accepts(previous) && accepts(object, previous)) yield { object, previous };
    }
  }
}

/** A trial at the root or at its metadata gets what every object must have. */
function completed(solver: ValueSource, type: ResourceType, place: Path, trial: Trial): Trial {
  if (place.length > 1 || (place.length === 1 && place[0] !== "metadata")) return trial;
  const root = resourceSchema(type);
  const nameKeys = ["metadata", "name"].slice(place.length);
  const simplest = solver.values(root, []).at(0);
  const name =
    dig(simplest, "metadata", "name") ?? dig(solver.values(fieldOf(root, "metadata") ?? {}, []).at(0), "name");
  const complete = (value: Json): Json => {
    if (!isObject(value)) return value;
    const named = withValue(value, nameKeys, dig(value, ...nameKeys) ?? name);
    return place.length === 0 ? { ...named, apiVersion: type.apiVersion, kind: type.kind } : named;
  };
  return {
    value: complete(trial.value),
    previous: trial.previous === undefined ? undefined : complete(trial.previous),
  };
}

/** Whether each keyed list on the way to a location takes the item there for the same one in both values. */
function keepsKeys(
  value: Json | undefined,
  previous: Json | undefined,
  node: Schema | undefined,
  at: Position,
): boolean {
  const [step, ...rest] = at;
  if (step === undefined || !node) return true;
  if (typeof step === "string") return keepsKeys(dig(value, step), dig(previous, step), childSchema(node, step), rest);
  const itemOf = (list: Json | undefined): Json => (isList(list) ? (list[step] ?? null) : null);
  const item = itemOf(value);
  const earlier = itemOf(previous);
  if (node.listType === "map" && identityOf(item, node) !== identityOf(earlier, node)) return false;
  return keepsKeys(item, earlier, node.items, rest);
}
