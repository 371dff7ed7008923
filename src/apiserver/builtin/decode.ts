// Matches a round trip through Decode and Encode in k8s.io/apimachinery/pkg/runtime/serializer/versioning, which
// default and convert.

import { getKey, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import { objectMetaSchema } from "../../schema/builtin/index.js";
import type { BuiltinSchema } from "../../schema/builtin/table.js";
import type { ResourceType, Schema } from "../../schema/schema.js";
import type { Outcome } from "../outcome.js";
import { decodeValue } from "./values.js";
import { startWalk, type Walk } from "./walk.js";

/**
 * An object of a built-in kind after the server has decoded it into its Go struct, defaulted and converted it,
 * stored it and read it back. Whatever that leaves alone is shared with the input. A refused value counts as absent.
 */
export function decodeBuiltin(
  object: JsonObject,
  type: ResourceType,
  { merged = false, live }: { readonly merged?: boolean; readonly live?: JsonObject | undefined } = {},
): Outcome {
  const stored = live && sharedParts(object, live, new Set());
  // What server-side apply lets through its own type check is converted, with no field validation.
  const walk = { ...startWalk([], 1, merged || live !== undefined, stored), lenient: merged, release: type.release };
  return decode(object, type.schema, walk);
}

/** The largest parts of `value` that a merge took over from the same place in `live`. */
function sharedParts(value: Json | undefined, live: Json | undefined, parts: Set<Json>): Set<Json> {
  if (typeof value !== "object" || value === null) return parts;
  if (value === live) return parts.add(value);
  if (isList(value) && isList(live)) for (const [index, item] of value.entries()) sharedParts(item, live[index], parts);
  if (isObject(value) && isObject(live)) for (const key in value) sharedParts(value[key], getKey(live, key), parts);
  return parts;
}

/** The same for one value of a kind, without the rules of the structs around it. Undefined unless it is only defaulted or respelled. */
export function decodePart(value: Json, schema: Schema, { release }: ResourceType): Json | undefined {
  const walk = { ...startWalk([], -1), release };
  const decoded = decodeValue(value, schema as BuiltinSchema, walk);
  const isRespelledAtMost = walk.effects.every(({ kind }) => kind === "normalized" || kind === "filled");
  return walk.refusals.length === 0 && isRespelledAtMost ? decoded : undefined;
}

/** The same for the `metadata` of any object, which lies at `path`. */
export function decodeObjectMeta(metadata: Json, path: Path): Outcome {
  return decode(metadata ?? {}, objectMetaSchema(), startWalk(path, path.length));
}

function decode(value: Json, schema: Schema, walk: Walk): Outcome {
  const decoded = decodeValue(value, schema as BuiltinSchema, walk);
  return { object: isObject(decoded) ? decoded : {}, effects: walk.effects, refusals: walk.refusals };
}
