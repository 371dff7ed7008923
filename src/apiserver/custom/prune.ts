// Matches pruning.PruneWithOptions, defaulting.PruneNonNullableNullsWithoutDefaults and objectmeta.Coerce in
// k8s.io/apiextensions-apiserver/pkg/apiserver/schema.

import { isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import type { Step } from "../../object/path.js";
import { mapItems, mapValues } from "../../object/transform.js";
import { childSchema, type Schema } from "../../schema/schema.js";
import { decodeObjectMeta } from "../builtin/decode.js";
import type { Effect, Outcome, Refusal } from "../outcome.js";
import { undeclaredReason } from "../validation/undeclared.js";

interface Pruning {
  readonly path: Step[];
  readonly effects: Effect[];
  readonly refusals: Refusal[];
}

/**
 * What the server does whenever it decodes a custom resource, from a request or from storage: it drops undeclared
 * fields and the nulls that the schema neither allows nor defaults, and it decodes each resource's metadata.
 */
export function prune(object: JsonObject, schema: Schema): Outcome {
  const pruning: Pruning = { path: [], effects: [], refusals: [] };
  const pruned = pruneObject(object, schema, schema.preserveUnknownFields === true, pruning);
  return { object: pruned, effects: pruning.effects, refusals: pruning.refusals };
}

/** `open` is preserve-unknown-fields. It passes from a list to its items, but not from an object to its declared fields. */
function pruneValue(value: Json, schema: Schema | undefined, inheritsOpen: boolean, pruning: Pruning): Json {
  const open = inheritsOpen || schema?.preserveUnknownFields === true;
  if (isObject(value)) return pruneObject(value, schema, open, pruning);
  if (!isList(value) || (open && !schema?.items)) return value;
  return mapItems(value, (item, index) => {
    pruning.path.push(index);
    const pruned = pruneValue(item, schema?.items, open, pruning);
    pruning.path.pop();
    return pruned;
  });
}

function pruneObject(object: JsonObject, schema: Schema | undefined, open: boolean, pruning: Pruning): JsonObject {
  const isResource = pruning.path.length === 0 || schema?.embeddedResource;
  return mapValues(object, (value, key) => {
    if (isResource && (key === "apiVersion" || key === "kind")) return value;
    pruning.path.push(key);
    const isMetadata = isResource && key === "metadata";
    const pruned = isMetadata ? decodeMetadata(value, pruning) : pruneField(value, key, schema, open, pruning);
    pruning.path.pop();
    return pruned;
  });
}

function pruneField(
  value: Json,
  key: string,
  parent: Schema | undefined,
  open: boolean,
  pruning: Pruning,
): Json | undefined {
  const schema = childSchema(parent, key);
  if (!schema && parent?.additionalProperties === undefined) {
    if (open) return value;
    const reason = undeclaredReason(key, parent?.properties?.keys() ?? []);
    pruning.refusals.push({ cause: "unknown-field", path: [...pruning.path], reason });
    return undefined;
  }
  if (value === null && schema && !schema.nullable && schema.default === undefined) {
    const reason = "is null, which the server drops from a field that is not nullable";
    pruning.effects.push({ kind: "normalized", step: "prune", path: [...pruning.path], reason });
    return undefined;
  }
  return pruneValue(value, schema, false, pruning);
}

function decodeMetadata(metadata: Json, pruning: Pruning): Json {
  const { object, effects, refusals } = decodeObjectMeta(metadata, [...pruning.path]);
  pruning.effects.push(...effects);
  pruning.refusals.push(...refusals);
  return object;
}
