// Translates between the paths of a report and the FieldsV1 tokens of managedFields.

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
  return keys.map((key, index) => {
    const isUnique = counts.get(tokens[index] as string) === 1;
    return isUnique && isPrintable(key) ? key : index;
  });
}

/** The same for one item. */
export function itemStep(items: readonly Json[], index: number, list: ListType | undefined): Step | undefined {
  const item = items[index];
  if (item === undefined) return undefined;
  if (!list || list.keys.length === 0) return index;
  const key = itemKey(item, list);
  return isPrintable(key) && !hasDuplicateKey(items, index, list) ? key : index;
}

function hasDuplicateKey(items: readonly Json[], index: number, list: ListType): boolean {
  const item = items[index] ?? null;
  if (items.length <= SHORT_LIST) return items.some((other, at) => at !== index && sameKey(item, other, list));
  return positionsOfToken(items, itemToken(item, list), list).length > 1;
}

function indexOfToken(items: readonly Json[], token: string, list: ListType | undefined): number {
  if (!list) return -1;
  return positionsOfToken(items, token, list)[0] ?? -1;
}

function isPrintable(key: Json): boolean {
  if (!isObject(key) || isEmptyObject(key)) return false;
  return !Object.values(key).some((value) => isObject(value) || isList(value));
}

/** A value on the way down a path. It is undefined once the path has left the object. */
interface TypedValue {
  readonly value: Json | undefined;
  readonly type: MergeType;
}

function fieldOf({ value, type }: TypedValue, key: string): TypedValue {
  return { value: isObject(value) ? getKey(value, key) : undefined, type: fieldType(type, key) ?? FREE_FORM };
}

function itemsOf({ value }: TypedValue): readonly Json[] {
  return isList(value) ? value : [];
}

function itemOf(node: TypedValue, index: number): TypedValue {
  return { value: itemsOf(node)[index], type: node.type.list?.item() ?? FREE_FORM };
}

/** Replaces the indexes of a path into `root` by keys, so that it names the same place in any version of it. */
export function keyedPath(root: Json, path: Path, rootType: MergeType): Path {
  let node: TypedValue = { value: root, type: rootType };
  return path.map((step) => {
    if (typeof step === "string") {
      node = fieldOf(node, step);
      return step;
    }
    const items = itemsOf(node);
    const { list } = node.type;
    const index = typeof step === "number" ? step : indexOfToken(items, keyToken(step), list);
    node = itemOf(node, index);
    return itemStep(items, index, list) ?? step;
  });
}

/** The path in `root` that FieldsV1 tokens name. It stops at a set item that `root` lacks. */
export function pathOfTokens(root: Json, tokens: readonly string[], rootType: MergeType): Path {
  const path: Step[] = [];
  let node: TypedValue = { value: root, type: rootType };
  for (const token of tokens) {
    if (token.startsWith("f:")) {
      const key = token.slice(2);
      path.push(key);
      node = fieldOf(node, key);
      continue;
    }
    const items = itemsOf(node);
    const { list } = node.type;
    const index = indexOfToken(items, token, list);
    const step = index < 0 ? keyOfToken(token) : itemStep(items, index, list);
    if (step === undefined) break;
    path.push(step);
    node = itemOf(node, index);
  }
  return path;
}

/** The FieldsV1 tokens of a path in `root`, down to the first value that is owned as one piece. */
export function tokensOfPath(root: Json, path: Path, rootType: MergeType): string[] {
  const tokens: string[] = [];
  let node: TypedValue = { value: root, type: rootType };
  for (const step of path) {
    const { map, list } = node.type;
    if (typeof step === "string") {
      if (map?.atomic !== false) break;
      tokens.push(fieldToken(step));
      node = fieldOf(node, step);
      continue;
    }
    if (list?.atomic !== false) break;
    const items = itemsOf(node);
    const token = tokenOfItemStep(items, step, list);
    tokens.push(token);
    node = itemOf(node, indexOfToken(items, token, list));
  }
  return tokens;
}

function tokenOfItemStep(items: readonly Json[], step: Exclude<Step, string>, list: ListType): string {
  return typeof step === "number" ? itemToken(items[step] ?? null, list) : keyToken(step);
}
