import { LAST_APPLIED, refOf, SECRET_KIND, sameKind } from "../object/identity.js";
import { dig, digObject, entriesOf, type JsonObject, jsonEqual, withValue } from "../object/json.js";
import { type Path, startsWith } from "../object/path.js";
import { WITHHELD, withholdSecretValues } from "./withhold-secrets.js";

const VALUE_FIELDS = [["data"], ["stringData"], ["binaryData"]];
const METADATA_FIELDS = [
  ["metadata", "labels"],
  ["metadata", "annotations"],
];

const VALID_KEY = /^[\w.-]{1,253}$/;

export interface ObjectPair {
  readonly live: JsonObject | undefined;
  readonly predicted: JsonObject | undefined;
}

export type Side = "before" | "after";

/** A value that changes names its side, so that the two masks differ. */
export function maskFor(side: Side | undefined): string {
  return side === undefined ? "***" : `*** (${side})`;
}

/** For each field that holds masked values, such as `data`, the keys of those values. */
export type MaskedKeys = readonly { readonly field: readonly string[]; readonly keys: ReadonlySet<string> }[];

/** True for a Secret and for a Helm release record. */
export function isSensitive(object: JsonObject | undefined): boolean {
  return object !== undefined && (sameKind(refOf(object), SECRET_KIND) || withholdSecretValues(object) !== object);
}

/** Masks each value of a Secret, and whatever in its metadata could give one away. Equal values get equal masks. */
export function maskSecrets({ live, predicted }: ObjectPair): ObjectPair & { readonly paths: MaskedKeys } {
  const paths = keysToMask([live, predicted].filter((side) => side !== undefined));
  return {
    live: live && masked(live, predicted, paths, "before"),
    predicted: predicted && masked(predicted, live, paths, "after"),
    paths,
  };
}

/** Whether a path leads to a masked value, into one, or to a field that holds one. */
export function touchesMasked(path: Path, masked: MaskedKeys): boolean {
  return masked.some(({ field, keys }) => {
    if (path.length <= field.length) return keys.size > 0 && startsWith(field, path);
    const key = path[field.length];
    return typeof key === "string" && keys.has(key) && startsWith(path, field);
  });
}

/** A key that no Secret may have is often a part of a value, such as a stray line of an env file. */
export function withoutInvalidKey(path: Path): Path {
  const [field, key] = path;
  const isKey = typeof key === "string" && VALUE_FIELDS.some(([name]) => name === field);
  return isKey && !VALID_KEY.test(key) ? path.with(1, maskFor(undefined)) : path;
}

function keysToMask(sides: readonly JsonObject[]): MaskedKeys {
  const keysUnder = (object: JsonObject, field: readonly string[]): string[] =>
    Object.keys(digObject(object, ...field) ?? {});
  const screened = sides.map(withholdSecretValues);
  const revealingKeys = (object: JsonObject, field: readonly string[]): string[] =>
    keysUnder(object, field).filter((key) => key === LAST_APPLIED || dig(object, ...field, key) === WITHHELD);
  return [
    ...VALUE_FIELDS.map((field) => ({ field, keys: new Set(sides.flatMap((side) => keysUnder(side, field))) })),
    ...METADATA_FIELDS.map((field) => ({
      field,
      keys: new Set(screened.flatMap((side) => revealingKeys(side, field))),
    })),
  ];
}

/** Copies each field once, however many keys it has. */
function masked(object: JsonObject, other: JsonObject | undefined, paths: MaskedKeys, side: Side): JsonObject {
  let result = object;
  for (const { field, keys } of paths) {
    const values = digObject(object, ...field);
    if (!values || keys.size === 0) continue;
    const entries = entriesOf(values).map(([key, value]) => {
      if (!keys.has(key)) return [key, value];
      const counterpart = dig(other, ...field, key);
      const differs = counterpart !== undefined && !jsonEqual(value, counterpart);
      const shownKey = withoutInvalidKey([...field, key]).at(-1);
      return [shownKey, maskFor(differs ? side : undefined)];
    });
    result = withValue(result, field, Object.fromEntries(entries));
  }
  return result;
}
