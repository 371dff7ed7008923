import { withDefaults } from "../../apiserver/custom/defaults.js";
import { isList, isObject, type Json, type JsonObject, jsonEqual, withValue } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { childSchema, type Schema } from "../../schema/schema.js";
import { otherKeysOf } from "../nodes.js";
import { domainOf } from "./domain.js";
import { fit } from "./goal.js";
import { conforms } from "./judge.js";
import { distinct, filter, map, take } from "./lazy.js";
import { identityOf, isUnique, lengthen } from "./lists.js";
import { fieldOf, fieldsOf, itemsOf } from "./nodes.js";
import { repair } from "./repair.js";
import { type Search, searchOf } from "./search.js";
import type { Solver } from "./solver.js";

const FIRST_ITEMS = 6;
const REPAIRS = 3;

export function collisions(solver: Solver, before: Schema, after: Schema): Search {
  if (!isUnique(after) || staysUnique(before, after)) return { found: "none" };
  const pairs = solver.values(before, [fit({ type: "array", minItems: 2 })]);
  if (pairs.at(0) === undefined && !pairs.doubtful) return { found: "none" };
  const lists = distinct(collidingLists(solver, before, after), canonicalJson);
  return searchOf(map(lists, (value) => ({ value })));
}

function* collidingLists(solver: Solver, before: Schema, after: Schema): Generator<Json> {
  const collides = (list: Json): boolean =>
    isList(list) && new Set(list.map((item) => identityOf(item, after))).size < list.length;
  const task = {
    faultsOf: (list: Json) => solver.judge.faults(list, before),
    keeps: (list: Json) => collides(list) && conforms(list, before),
  };
  let repairs = REPAIRS;
  for (const list of filter(listsWithTwins(solver, before, after), task.keeps)) {
    const needsRepair = task.faultsOf(list).length > 0;
    if (needsRepair && repairs-- <= 0) continue;
    const mended = repair(solver.editor, list, before, task);
    if (mended !== undefined && solver.judge.accepts(mended, before)) yield mended;
  }
}

function* listsWithTwins(solver: Solver, before: Schema, after: Schema): Generator<Json> {
  const size = Math.max(before.minItems ?? 0, 2);
  for (const first of take(solver.values(itemsOf(before), []), FIRST_ITEMS)) {
    for (const second of twinsOf(solver, first, before, after)) {
      yield lengthen(solver, before, [first, second], size) ?? [first, ...new Array<Json>(size - 1).fill(second)];
    }
  }
}

/** Items that the new list may take for `item`: itself, with its new defaults stated, or changed beside its keys. */
function* twinsOf(solver: Solver, item: Json, before: Schema, after: Schema): Generator<Json> {
  yield item;
  const defaulted = withDefaults(item, after.items);
  if (!isObject(item) || !isObject(defaulted)) return;
  for (const [key, value] of Object.entries(defaulted)) {
    if (fieldOf(itemsOf(before), key)) yield withValue(item, [key], value);
  }
  yield* changedBesideKeys(solver, item, before, after);
}

function* changedBesideKeys(solver: Solver, item: JsonObject, before: Schema, after: Schema): Generator<Json> {
  if (!after.listMapKeys) return;
  const node = itemsOf(before);
  for (const key of new Set([...(before.listMapKeys ?? []), ...fieldsOf(node).keys(), "example"])) {
    const field = fieldOf(node, key);
    if (!field || after.listMapKeys.includes(key)) continue;
    yield* map(take(solver.values(field, []), 2), (value) => withValue(item, [key], value));
  }
}

/** Whether items that differ under the old list type must differ under the new one. */
function staysUnique(before: Schema, after: Schema): boolean {
  if (!isUnique(before)) return false;
  const item = itemsOf(before);
  if (before.listType === "set" && after.listType === "set") return keepsApart(before.items, after.items);
  if (before.listType === "set" && (item.type !== "object" || otherKeysOf(item))) return false;
  const keys = before.listType === "map" ? (before.listMapKeys ?? []) : [...fieldsOf(item).keys()];
  return keys.every((key) => {
    const field = fieldOf(item, key);
    const required = item.required?.includes(key) === true;
    const constant = field && (required || field.default !== undefined) && domainOf(field)?.length === 1;
    if (constant) return true;
    const compared = after.listType === "set" || after.listMapKeys?.includes(key);
    return compared && keepsApart(field, childSchema(after.items, key), !required || field?.default !== undefined);
  });
}

/** Whether no new default can make two different values equal. */
function keepsApart(before: Schema | undefined, after: Schema | undefined, mayBeAbsent = false): boolean {
  if (!after) return true;
  if (after.default !== undefined) {
    if (before?.nullable && !after.nullable) return false;
    if (mayBeAbsent && !jsonEqual(before?.default, after.default)) return false;
  }
  const fields = [...(after.properties ?? [])].every(([key, field]) => {
    const old = before && fieldOf(before, key);
    // A field that no old item can state gets the same default in each.
    if (before && !old) return true;
    return keepsApart(old, field, !before?.required?.includes(key) || old?.default !== undefined);
  });
  const others = typeof after.additionalProperties === "object" ? after.additionalProperties : undefined;
  return fields && keepsApart(before?.items, after.items) && keepsApart(before && otherKeysOf(before), others);
}
