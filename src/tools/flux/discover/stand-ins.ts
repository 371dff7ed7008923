// Values that take the place of those which cannot be had, or must not be shown.
import { randomUUID } from "node:crypto";
import { entriesOf, isList, isNumber, isObject, type Json } from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import { type Path, startsWith } from "../../../object/path.js";
import { sha256 } from "../../../system/sha256.js";

export type UnknownField = NonNullable<Manifest["unknown"]>[number];
export type Scalar = string | number | bigint | boolean | null;

const STAND_IN = /unknown-[0-9a-f]{10}/;
/** Without it, whoever reads a report could test guesses at a Secret's value. */
const SALT = randomUUID();

/** Valid as a name, a label's value and a host. It changes with `seed`. */
export function standIn(seed: string): string {
  return `unknown-${sha256(seed).slice(0, 10)}`;
}

/** For a value that is known, and secret. It holds for one run. */
export function saltedSeed(value: string): string {
  return SALT + value;
}

/** Valid as a port. */
export function numericStandIn(seed: string): number {
  return 10_000 + (Number.parseInt(sha256(seed).slice(0, 8), 16) % 50_000);
}

export function hasStandIn(text: string): boolean {
  return STAND_IN.test(text);
}

export function isStandIn(text: string): boolean {
  return STAND_IN.exec(text)?.[0] === text;
}

/** Another value of the same type, to see what depends on it. */
export function varied(value: Json): Json {
  if (typeof value === "boolean") return !value;
  if (isNumber(value)) return Number(value) + 1;
  if (typeof value !== "string") return value;
  return hasStandIn(value) ? value.replace(new RegExp(STAND_IN, "g"), (found) => standIn(found)) : `${value}0`;
}

/** A copy with each scalar replaced, and each key too if `mapKey` is given. Paths lead through the new keys. */
export function mapScalars(
  root: Json,
  map: (value: Scalar, path: Path) => Json,
  mapKey?: (key: string, parent: Path) => string,
): Json {
  function visit(value: Json, path: Path): Json {
    if (isList(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (!isObject(value)) return map(value, path);
    const entries = entriesOf(value).map(([stated, child]) => {
      const key = mapKey?.(stated, path) ?? stated;
      return [key, visit(child, [...path, key])];
    });
    return Object.fromEntries(entries);
  }
  return visit(root, []);
}

export function withUnknown(manifest: Manifest, fields: readonly UnknownField[]): Manifest {
  return fields.length === 0 ? manifest : { ...manifest, unknown: [...(manifest.unknown ?? []), ...fields] };
}

/** Marks the fields that hold a stand-in from the owner's own settings, such as a patch that was substituted in. */
export function withInheritedUnknown(manifest: Manifest, owner: Manifest): Manifest {
  const reason = owner.unknown?.[0]?.reason;
  if (!reason) return manifest;
  const isListed = (path: Path): boolean => manifest.unknown?.some((field) => startsWith(path, field.path)) === true;
  const paths = standInPaths(manifest.object).filter((path) => !isListed(path));
  return withUnknown(
    manifest,
    paths.map((path) => ({ path, reason })),
  );
}

export function standInPaths(root: Json): Path[] {
  const paths: Path[] = [];
  mapScalars(root, (value, path) => {
    if (typeof value === "string" && hasStandIn(value)) paths.push(path);
    return value;
  });
  return paths;
}
