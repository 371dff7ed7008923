import { getKey, isList, isNumber, isObject, type Json, type JsonObject, typeNameOf } from "../../object/json.js";
import type { Step } from "../../object/path.js";
import { suggest } from "../../object/suggest.js";
import { isBefore } from "../../schema/builtin/facts.js";
import type { Refusal } from "../outcome.js";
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
  object: JsonObject,
  type: MergeType,
  { allowDuplicates = false, serverVersion }: { allowDuplicates?: boolean; serverVersion?: string | undefined } = {},
): Refusal[] {
  const check: Check = { path: [], refusals: [], allowDuplicates, needsWholeKeys: isBefore("1.34", serverVersion) };
  checkValue(object, type, check);
  return check.refusals;
}

function checkValue(value: Json, type: MergeType, check: Check): void {
  if (value === null) return;
  if (isObject(value) && type.map) checkMap(value, type, check);
  else if (isList(value) && type.list) checkList(value, type.list, check);
  else if (typeof value === "object" || !fitsScalar(value, type)) {
    const expected = type.map ? "object" : type.list ? "array" : type.scalar === "any" ? "scalar" : type.scalar;
    refuse(check, `must be of type ${expected}, not ${typeNameOf(value)}`);
  }
}

function fitsScalar(value: Json, { scalar }: MergeType): boolean {
  return scalar === "any" || scalar === (isNumber(value) ? "number" : typeof value);
}

function checkMap(object: JsonObject, type: MergeType, check: Check): void {
  for (const key in object) {
    const child = fieldType(type, key);
    check.path.push(key);
    if (child) {
      checkValue(object[key] as Json, child, check);
    } else {
      const meant = suggest(key, type.map?.fields.keys() ?? []);
      refuse(check, `is not declared in the schema${meant ? ` (did you mean ${meant}?)` : ""}`);
    }
    check.path.pop();
  }
}

function checkList(items: readonly Json[], list: ListType, check: Check): void {
  const seen = list.atomic || check.allowDuplicates || items.length < 2 ? undefined : new Set<string>();
  items.forEach((item, index) => {
    check.path.push(index);
    const flaw = list.atomic ? undefined : identityFlaw(item, list, check);
    if (flaw) refuse(check, flaw);
    else checkValue(item, list.item(), check);
    if (!flaw && seen && seen.size === seen.add(itemToken(item, list)).size) {
      const what = list.keys.map(({ name }) => name).join(" and ") || "value";
      refuse(check, `has the same ${what} as an earlier item, which server-side apply refuses`);
    }
    check.path.pop();
  });
}

function identityFlaw(item: Json, list: ListType, { needsWholeKeys }: Check): string | undefined {
  if (list.keys.length === 0) {
    return typeof item === "object" ? `is of type ${typeNameOf(item)}, which a set cannot be merged by` : undefined;
  }
  if (!isObject(item)) return `must be of type object, not ${typeNameOf(item)}`;
  const missing = list.keys.filter((field) => field.default === undefined && getKey(item, field.name) === undefined);
  if (missing.length < (needsWholeKeys ? 1 : list.keys.length)) return undefined;
  return `has no ${missing.map(({ name }) => name).join(" or ")}, by which this list is merged`;
}

function refuse(check: Check, reason: string): void {
  check.refusals.push({ cause: "invalid", path: [...check.path], reason });
}
