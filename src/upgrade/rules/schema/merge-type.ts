import type { Schema } from "../../../schema/schema.js";
import type { Claim, NodePair, Tools } from "../../claim.js";

/** A list or map should merge as it did, and a list must not find new duplicates. */
export function* mergeType({ before, after, path }: NodePair, { searcher }: Tools): Iterable<Claim> {
  const list = { before: listTypeOf(before), after: listTypeOf(after) };
  if (list.before !== list.after) {
    const claim = { message: `the list type changes from ${list.before} to ${list.after}`, ...list };
    const search = () => searcher.collisions(before, after);
    if (list.after === "atomic") yield { ...claim, rule: "list-type-changed" };
    else yield { ...claim, rule: "list-items-collide", test: { at: path, search, ifNone: "list-type-changed" } };
  }
  const map = { before: before.mapType ?? "granular", after: after.mapType ?? "granular" };
  if (map.before !== map.after) {
    yield { rule: "map-type-changed", message: `the map type changes from ${map.before} to ${map.after}`, ...map };
  }
}

function listTypeOf({ listType = "atomic", listMapKeys = [] }: Schema): string {
  return listType === "map" ? `map by ${listMapKeys.toSorted().join(" and ")}` : listType;
}
