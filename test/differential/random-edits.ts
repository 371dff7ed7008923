import { isObject } from "../../src/object/json.js";
import { objectMetaSchema } from "../../src/schema/builtin/index.js";
import { childSchema } from "../../src/schema/schema.js";
import { randomKey, randomValue, zeroOf } from "./random-values.js";

const EDITABLE_METADATA = ["labels", "annotations", "finalizers"];

/** Every object and list of a manifest, with its schema. Identity is left alone. */
function containers(value, schema, depth = 0) {
  if (typeof value !== "object" || value === null) return [];
  const children = Object.entries(value).flatMap(([key, child]) => {
    if (depth === 0 && key === "metadata") {
      const properties = new Map(
        [...objectMetaSchema().properties].filter(([name]) => EDITABLE_METADATA.includes(name)),
      );
      return containers(child, { type: "object", properties, fixed: true }, 1);
    }
    return containers(child, Array.isArray(value) ? schema?.items : childSchema(schema, key), depth + 1);
  });
  return [{ value, schema, depth }, ...children];
}

function editList(list, schema, random) {
  const index = random.below(list.length);
  const edits = [
    () => list.splice(index, 1),
    () => list.reverse(),
    () => list.push(...list.splice(index, 1)),
    () => list.splice(index, 0, randomValue(schema?.items, random, 2)),
    () => list.splice(random.below(list.length + 1), 0, sibling(list[index], schema, random)),
    () => list.splice(random.below(list.length + 1), 0, sibling(list[index], schema, random)),
  ];
  (list.length > 0 ? random.pick(edits) : edits[3])();
}

/** A copy of an item with other keys, or now and then with the same ones. It is valid far more often than a random item. */
function sibling(item, schema, random) {
  if (!isObject(item)) return typeof item === "string" && random.chance(0.8) ? `${item}${random.below(9)}` : item;
  const copy = structuredClone(item);
  const keys = [...(schema?.listMapKeys ?? []), "name"].filter((key) => key in copy && random.chance(0.8));
  for (const key of new Set(keys)) {
    const declared = childSchema(schema?.items, key);
    if (declared?.enum) copy[key] = random.pick(declared.enum);
    else if (typeof copy[key] === "number" || typeof copy[key] === "string") copy[key] += 1 + random.below(8);
  }
  return copy;
}

function editObject({ value: object, schema, depth }, random) {
  const isFixed = (key) =>
    (depth === 0 && ["apiVersion", "kind", "metadata"].includes(key)) || (schema?.fixed && !schema.properties.has(key));
  const present = Object.keys(object).filter((key) => !isFixed(key));
  const key = present.length > 0 && random.chance(0.6) ? random.pick(present) : randomKey(schema, random);
  if (isFixed(key)) return;
  const child = childSchema(schema, key);
  const roll = random.below(100);
  if (roll < 25 && Object.hasOwn(object, key)) delete object[key];
  else if (roll < 45) object[key] = zeroOf(child, random);
  else if (roll < 58) object[key] = null;
  else if (roll < 60) object[`${key}x`] = "typo";
  else if (roll < 61 && !schema?.fixed && depth > 2) object[key] = randomValue(undefined, random, 4);
  else if (schema?.fixed && key === "finalizers")
    object[key] = random.pick([["example.com/a", "example.com/b"], ["example.com/c"]]);
  else object[key] = randomValue(child, random, 1);
}

/** A copy of a manifest with a few edits: zero values, nulls, removals, reorders, new values, duplicates and typos. */
export function randomlyEdited(manifest, schema, random) {
  const copy = structuredClone(manifest);
  for (let edits = 1 + random.below(3); edits > 0; edits--) {
    const target = random.pick(containers(copy, schema));
    if (Array.isArray(target.value)) editList(target.value, target.schema, random);
    else editObject(target, random);
  }
  return copy;
}
