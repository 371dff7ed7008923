// Matches TypedValue.Validate in sigs.k8s.io/structured-merge-diff/typed.

import { getKey, isList, isNumber, isObject, type Json, type JsonObject, typeNameOf } from "../../object/json.js";
import type { Step } from "../../object/path.js";
import { isBefore } from "../../schema/builtin/facts.js";
import type { Refusal } from "../outcome.js";
import { undeclaredReason } from "../validation/undeclared.js";
import { fieldType, type ListType, type MergeType } from "./merge-type.js";
import { itemToken } from "./parts.js";

interface Check {
  readonly path: Step[];
  readonly refusals: Refusal[];
  /** A live object may hold items with the same key; an applied one may not. */
  readonly allowDuplicates: boolean;
  /** Since 1.34, one field of a list's key is enough. */
  readonly needsWholeKeys: boolean;
}

/** What server-side apply demands of an object before it merges anything, whatever the field validation. */
export function typeCheck(
  value: Json,
  type: MergeType,
  { allowDuplicates = false, serverVersion }: { allowDuplicates?: boolean; serverVersion?: string | undefined } = {},
): Refusal[] {
  const check: Check = { path: [], refusals: [], allowDuplicates, needsWholeKeys: isBefore("1.34", serverVersion) };
  checkValue(value, type, check);
  return check.refusals;
}

function checkValue(value: Json, type: MergeType, check: Check): void {
  if (value === null) return;
  if (isObject(value) && type.map) checkMap(value, type, check);
  else if (isList(value) && type.list) checkList(value, type.list, check);
  else if (!fitsScalar(value, type)) refuse(check, `must be of type ${nameOfType(type)}, not ${typeNameOf(value)}`);
}

export function fitsScalar(value: Json, { scalar }: MergeType): boolean {
  if (typeof value === "object") return false;
  const actual = isNumber(value) ? "number" : typeof value;
  return scalar === "any" || scalar === actual;
}

function nameOfType({ map, list, scalar }: MergeType): string | undefined {
  if (map) return "object";
  if (list) return "array";
  return scalar === "any" ? "scalar" : scalar;
}

function checkMap(object: JsonObject, type: MergeType, check: Check): void {
  for (const key in object) {
    const child = fieldType(type, key);
    check.path.push(key);
    if (child) {
      checkValue(object[key] as Json, child, check);
    } else {
      refuse(check, undeclaredReason(key, type.map?.fields.keys() ?? []));
    }
    check.path.pop();
  }
}

function checkList(items: readonly Json[], list: ListType, check: Check): void {
  const mustBeUnique = !list.atomic && !check.allowDuplicates && items.length > 1;
  const seen = mustBeUnique ? new Set<string>() : undefined;
  items.forEach((item, index) => {
    check.path.push(index);
    const flaw = list.atomic ? undefined : keyFlaw(item, list, check);
    if (flaw) {
      refuse(check, flaw);
    } else {
      checkValue(item, list.item(), check);
      if (seen) checkUnique(itemToken(item, list), seen, list, check);
    }
    check.path.pop();
  });
}

function checkUnique(token: string, seen: Set<string>, list: ListType, check: Check): void {
  if (seen.has(token)) {
    const what = list.keys.map(({ name }) => name).join(" and ") || "value";
    refuse(check, `has the same ${what} as an earlier item, which server-side apply refuses`);
  }
  seen.add(token);
}

/** Why an item cannot be told from the others of its list. */
function keyFlaw(item: Json, list: ListType, { needsWholeKeys }: Check): string | undefined {
  if (list.keys.length === 0) {
    return typeof item === "object" ? `is of type ${typeNameOf(item)}, which a set cannot be merged by` : undefined;
  }
  if (!isObject(item)) return `must be of type object, not ${typeNameOf(item)}`;
  const missing = list.keys.filter((field) => field.default === undefined && getKey(item, field.name) === undefined);
  const hasEnough = needsWholeKeys ? missing.length === 0 : missing.length < list.keys.length;
  if (hasEnough) return undefined;
  return `has no ${missing.map(({ name }) => name).join(" or ")}, by which this list is merged`;
}

function refuse(check: Check, reason: string): void {
  check.refusals.push({ cause: "invalid", path: [...check.path], reason });
}
