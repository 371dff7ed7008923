import { withDefaults } from "../../apiserver/custom/defaults.js";
import { validateSchema } from "../../apiserver/validation/schema.js";
import { isNumber, type Json, typeNameOf } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { weaklyMemoized } from "../../object/memoized.js";
import type { Schema } from "../../schema/schema.js";
import { otherKeysOf } from "../nodes.js";
import { casesOf, sizesOf } from "./formula.js";
import { Languages } from "./language.js";
import { distinct, filter, map, product, take } from "./lazy.js";
import { defaultOf, fieldsOf, itemsOf } from "./nodes.js";
import { integersOf } from "./numbers.js";
import { stringsOf } from "./strings.js";
import { formulaFor, type Kind, kindsOf } from "./translate.js";

const DOMAIN_LIMIT = 512;

/**
 * Every way to write a value that a node's keywords accept, when there are few. Duplicate items and CEL rules
 * may still rule some out.
 */
export const domainOf = weaklyMemoized((node: Schema): readonly Json[] | undefined => {
  let finite = true;
  const giveUp = (): void => {
    finite = false;
  };
  const values: Json[] = [];
  for (const kind of kindsOf(node)) {
    values.push(...take(distinct(valuesOfKind(node, kind, giveUp), canonicalJson), DOMAIN_LIMIT + 1));
    if (!finite || values.length > DOMAIN_LIMIT) return undefined;
  }
  return values.filter((value) => validateSchema(withDefaults(value, node), node).length === 0);
});

function* valuesOfKind(node: Schema, kind: Kind, giveUp: () => void): Generator<Json> {
  if (kind === "null") return yield null;
  if (kind === "boolean") return yield* [true, false];
  for (const literals of casesOf(formulaFor(node, [], kind), giveUp)) {
    const listed = literals.find((literal) => literal.is === "enum" && literal.holds);
    const { least, most } = sizesOf(literals);
    if (kind === "object") return yield* everyObjectOf(node, giveUp);
    if (listed?.is === "enum") {
      // A whole number in an enum admits every fraction that is cut down to it.
      if (kind === "number" && listed.values.some((value) => isNumber(value) && typeNameOf(value) !== kind)) giveUp();
      yield* filter(listed.values, (value) => typeNameOf(value) === kind);
    } else if (kind === "integer") yield* integersOf(literals);
    else if (kind === "array") yield* everyListOf(node, most, giveUp);
    else if (least > DOMAIN_LIMIT) return giveUp();
    else if (kind === "string" && (most === 0 || literals.some(({ is, holds }) => is === "pattern" && holds))) {
      yield* stringsOf(literals, new Languages(), giveUp);
    } else return giveUp();
  }
}

function* everyObjectOf(node: Schema, giveUp: () => void): Generator<Json> {
  if (otherKeysOf(node)) return giveUp();
  const choices: (readonly [string, Json])[][][] = [];
  for (const [key, child] of fieldsOf(node)) {
    const values = domainOf(child);
    if (!values) return giveUp();
    const optional = defaultOf(node, key) !== undefined || !node.required?.includes(key);
    choices.push([...(optional ? [[]] : []), ...values.map((value) => [[key, value] as const])]);
  }
  yield* map(product(choices), (entries) => Object.fromEntries(entries.flat()));
}

function* everyListOf(node: Schema, most: number, giveUp: () => void): Generator<Json> {
  const items = most === 0 ? [] : domainOf(itemsOf(node));
  if (!items) return giveUp();
  const unique = node.listType === "set" || node.listType === "map";
  const lists: Json[][] = [[]];
  for (const list of lists) {
    yield list;
    if (list.length >= most) continue;
    for (const item of items) if (!unique || !list.includes(item)) lists.push([...list, item]);
    if (lists.length > DOMAIN_LIMIT) return giveUp();
  }
}
