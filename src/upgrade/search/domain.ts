import { withDefaults } from "../../apiserver/custom/defaults.js";
import { validateSchema } from "../../apiserver/validation/schema.js";
import { isNumber, type Json, typeNameOf } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { weaklyMemoized } from "../../object/memoized.js";
import type { Schema } from "../../schema/schema.js";
import { otherKeysOf } from "../nodes.js";
import { type Case, casesOf, sizesOf } from "./formula.js";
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
    if (kind === "object") return yield* everyObjectOf(node, giveUp);
    const values = valuesOfCase(node, kind, literals, giveUp);
    if (!values) return giveUp();
    yield* values;
  }
}

/** Undefined when there are plainly too many. */
function valuesOfCase(node: Schema, kind: Kind, literals: Case, giveUp: () => void): Iterable<Json> | undefined {
  const listed = literals.find((literal) => literal.is === "enum" && literal.holds);
  if (listed?.is === "enum") {
    // A whole number in an enum admits every fraction that is cut down to it.
    if (kind === "number" && listed.values.some((value) => isNumber(value) && typeNameOf(value) !== kind)) giveUp();
    return filter(listed.values, (value) => typeNameOf(value) === kind);
  }
  if (kind === "integer") return integersOf(literals);
  const { least, most } = sizesOf(literals);
  if (kind === "array") return everyListOf(node, most, giveUp);
  if (kind !== "string" || least > DOMAIN_LIMIT) return undefined;
  const mayBeFew = most === 0 || literals.some(({ is, holds }) => is === "pattern" && holds);
  return mayBeFew ? stringsOf(literals, new Languages(), giveUp) : undefined;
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
