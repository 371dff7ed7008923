import { FREE_FORM, fieldType, type ListType, type MergeType } from "../apiserver/merge/merge-type.js";
import { itemKey, itemToken } from "../apiserver/merge/parts.js";
import type { Position } from "../object/edit.js";
import { entriesOf, isEmptyObject, isList, isObject, type Json } from "../object/json.js";
import { cached } from "../object/memoized.js";
import type { Flaw } from "./flaw.js";

/** Each item that repeats the key, or in a set the value, by which its list is merged. */
export function* duplicateKeys(value: Json, type: MergeType, at: Position = []): Generator<Flaw> {
  if (isObject(value)) {
    for (const [key, child] of entriesOf(value)) {
      if (typeof child === "object") yield* duplicateKeys(child, fieldType(type, key) ?? FREE_FORM, [...at, key]);
    }
  } else if (isList(value) && type.list) {
    yield* duplicateItems(value, type.list, at);
  }
}

function* duplicateItems(items: readonly Json[], list: ListType, at: Position): Generator<Flaw> {
  const firstIndexes = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const first = hasIdentity(item, list) ? cached(firstIndexes, itemToken(item, list), () => index) : index;
    if (first !== index) {
      const what = list.keys.map(({ name }) => name).join(" and ") || "value";
      const reason = `has the same ${what} as item ${first}, which server-side apply refuses`;
      yield { rule: "duplicate-key", at: [...at, index], reason };
    }
    yield* duplicateKeys(item, list.item(), [...at, index]);
  }
}

/** An item of a set is known by its value, and one of a map list by its key fields, if it states any. */
function hasIdentity(item: Json, list: ListType): boolean {
  if (list.atomic) return false;
  return list.keys.length === 0 || !isEmptyObject(itemKey(item, list));
}
