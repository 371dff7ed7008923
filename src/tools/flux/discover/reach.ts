// Finds the fields that stand-ins reach through a chart, which may encode, hash or branch on them.
import { objectKey, refOf } from "../../../object/identity.js";
import { getKey, isList, isObject, type Json, jsonEqual } from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import type { Path } from "../../../object/path.js";
import { standInPaths, withUnknown } from "./stand-ins.js";

/** `variants` are rendered with other stand-ins. Without them, only a stand-in that shows as such is found. */
export function withReach(
  manifests: readonly Manifest[],
  variants: readonly Manifest[] | undefined,
  reason: string,
): Manifest[] {
  const keyOf = ({ object }: Manifest): string => objectKey(refOf(object));
  const byKey = new Map(variants?.map((variant) => [keyOf(variant), variant]));
  const isAligned = variants?.length === manifests.length;
  function pathsIn(manifest: Manifest, index: number): Path[] {
    if (!variants) return standInPaths(manifest.object);
    // An object whose name has a stand-in is paired by its position.
    const variant = byKey.get(keyOf(manifest)) ?? (isAligned ? variants[index] : undefined);
    return differences(manifest.object, variant?.object, []);
  }
  return manifests.map((manifest, index) => {
    const fields = pathsIn(manifest, index).map((path) => ({ path, reason }));
    return withUnknown(manifest, fields);
  });
}

function differences(a: Json | undefined, b: Json | undefined, path: Path): Path[] {
  if (jsonEqual(a, b)) return [];
  if (isList(a) && isList(b) && a.length === b.length) {
    return a.flatMap((item, index) => differences(item, b[index], [...path, index]));
  }
  if (!isObject(a) || !isObject(b)) return [path];
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...keys].flatMap((key) => differences(getKey(a, key), getKey(b, key), [...path, key]));
}
