import { dig, digObject, type Json, type JsonObject } from "../object/json.js";
import { type Path, parsePath } from "../object/path.js";
import { editsAt, type ObjectChange } from "./change.js";

/** Only a manifest that no server has stored still has `stringData`. */
const TEXT_FIELDS = ["data", "stringData"];
const FIELDS = [...TEXT_FIELDS, "binaryData"];

/** The keys of a ConfigMap or a Secret. They are known even where the values are withheld. */
function keysOf(config: JsonObject | undefined): string[] {
  return FIELDS.flatMap((field) => Object.keys(digObject(config, field) ?? {}));
}

export function hasKey(config: JsonObject | undefined, key: string): boolean {
  return FIELDS.some((field) => dig(config, field, key) !== undefined);
}

/** What a variable gets from a key. The kubelet makes none from `binaryData`. */
export function variableAt(config: JsonObject | undefined, key: string): Json | undefined {
  return TEXT_FIELDS.map((field) => dig(config, field, key)).find((value) => value !== undefined);
}

export function pathsOfKey(key: string): Path[] {
  return FIELDS.map((field) => [field, key]);
}

/** The keys that come, go or get another value. The entry tells, as the values themselves may be withheld. */
export function changedKeysOf(change: ObjectChange): Set<string> {
  const { before, after } = change;
  if (!before || !after) return new Set(keysOf(before ?? after));
  const edits = editsAt(change, ...FIELDS.map((field) => [field]));
  const keys = edits.flatMap(({ path }) => {
    const [field, key] = parsePath(path);
    if (key !== undefined) return String(key);
    return [before, after].flatMap((side) => Object.keys(digObject(side, String(field)) ?? {}));
  });
  return new Set(keys);
}
