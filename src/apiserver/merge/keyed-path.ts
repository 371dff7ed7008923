import { getKey, isEmptyObject, isList, isObject, type Json } from "../../object/json.js";
import { SHORT_LIST } from "../../object/list-index.js";
import type { Path, Step } from "../../object/path.js";
import { FREE_FORM, fieldType, type ListType, type MergeType } from "./merge-type.js";
import { fieldToken, itemKey, itemToken, keyOfToken, keyToken, positionsOfToken, sameKey } from "./parts.js";

/** How each item of a list is named in a path: by its key when that is unique, else by its index. */
export function itemSteps(items: readonly Json[], list: ListType | undefined): Step[] {
  if (!list || list.keys.length === 0) return items.map((_, index) => index);
  const keys = items.map((item) => itemKey(item, list));
  const tokens = keys.map(keyToken);
  const counts = new Map<string, number>();
  for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1);
  return keys.map((key, index) => (counts.get(tokens[index] as string) === 1 && isPrintable(key) ? key : index));
}

/** The same for one item. */
export function itemStep(items: readonly Json[], index: number, list: ListType | undefined): Step | undefined {
  const item = items[index];
  if (item === undefined) return undefined;
  if (!list || list.keys.length === 0) return index;
  const key = itemKey(item, list);
  return isPrintable(key) && !hasTwin(items, index, list) ? key : index;
}

function hasTwin(items: readonly Json[], index: number, list: ListType): boolean {
  const item = items[index] ?? null;
  if (items.length <= SHORT_LIST) return items.some((other, at) => at !== index && sameKey(item, other, list));
  return positionsOfToken(items, itemToken(item, list), list).length > 1;
}

function indexOfToken(items: readonly Json[], token: string, list: ListType | undefined): number {
  if (!list) return -1;
  return positionsOfToken(items, token, list)[0] ?? -1;
}

function isPrintable(key: Json): boolean {
  return isObject(key) && !isEmptyObject(key) && !Object.values(key).some((value) => isObject(value) || isList(value));
}

/** Replaces the indexes of a path into `root` by keys, so that it names the same place in any version of it. */
export function keyedPath(root: Json, path: Path, rootType: MergeType): Path {
  let value: Json | undefined = root;
  let type = rootType;
  return path.map((step) => {
    const [parent, list] = [value, type.list];
    if (typeof step === "string") {
      value = isObject(parent) ? getKey(parent, step) : undefined;
      type = fieldType(type, step) ?? FREE_FORM;
      return step;
    }
    type = list?.item() ?? FREE_FORM;
    if (!isList(parent)) {
      value = undefined;
      return step;
    }
    const index = typeof step === "number" ? step : indexOfToken(parent, keyToken(step), list);
    value = parent[index];
    return itemStep(parent, index, list) ?? step;
  });
}

/** The path in `root` that FieldsV1 tokens name. It stops at a set item that `root` lacks. */
export function pathOfTokens(root: Json, tokens: readonly string[], rootType: MergeType): Path {
  const path: Step[] = [];
  let value: Json | undefined = root;
  let type = rootType;
  for (const token of tokens) {
    if (token.startsWith("f:")) {
      path.push(token.slice(2));
      value = isObject(value) ? getKey(value, token.slice(2)) : undefined;
      type = fieldType(type, token.slice(2)) ?? FREE_FORM;
      continue;
    }
    const { list } = type;
    const items: readonly Json[] = isList(value) ? value : [];
    const index = indexOfToken(items, token, list);
    const step = index < 0 ? keyOfToken(token) : itemStep(items, index, list);
    if (step === undefined) break;
    path.push(step);
    value = items[index];
    type = list?.item() ?? FREE_FORM;
  }
  return path;
}

/** The FieldsV1 tokens of a path in `root`, down to the first value that is owned as one piece. */
export function tokensOfPath(root: Json, path: Path, rootType: MergeType): string[] {
  const tokens: string[] = [];
  let value: Json | undefined = root;
  let type = rootType;
  for (const step of path) {
    const { map, list } = type;
    if (typeof step === "string") {
      if (map?.atomic !== false) break;
      tokens.push(fieldToken(step));
      value = isObject(value) ? getKey(value, step) : undefined;
      type = fieldType(type, step) ?? FREE_FORM;
    } else {
      if (list?.atomic !== false) break;
      const items: readonly Json[] = isList(value) ? value : [];
      const token = typeof step === "number" ? itemToken(items[step] ?? null, list) : keyToken(step);
      tokens.push(token);
      value = items[indexOfToken(items, token, list)];
      type = list.item();
    }
  }
  return tokens;
}
