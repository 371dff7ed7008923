import { FREE_FORM, fieldType, type MergeType } from "../apiserver/merge/merge-type.js";
import { itemKey, itemToken } from "../apiserver/merge/parts.js";
import type { Position } from "../object/edit.js";
import { entriesOf, isEmptyObject, isList, isObject, type Json } from "../object/json.js";
import type { Flaw } from "./flaw.js";

/** Each item that repeats the key, or in a set the value, by which its list is merged. */
export function* duplicateKeys(value: Json, type: MergeType, at: Position = []): Generator<Flaw> {
  if (isObject(value)) {
    for (const [key, child] of entriesOf(value)) {
      if (typeof child === "object") yield* duplicateKeys(child, fieldType(type, key) ?? FREE_FORM, [...at, key]);
    }
  } else if (isList(value) && type.list) {
    const { list } = type;
    const firsts = new Map<string, number>();
    for (const [index, item] of value.entries()) {
      const identified = !list.atomic && (list.keys.length === 0 || !isEmptyObject(itemKey(item, list)));
      const first = identified ? firsts.get(itemToken(item, list)) : undefined;
      if (first !== undefined) {
        const what = list.keys.map(({ name }) => name).join(" and ") || "value";
        const reason = `has the same ${what} as item ${first}, which server-side apply refuses`;
        yield { rule: "duplicate-key", at: [...at, index], reason };
      } else if (identified) firsts.set(itemToken(item, list), index);
      yield* duplicateKeys(item, list.item(), [...at, index]);
    }
  }
}
