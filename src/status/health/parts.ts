import { entriesOf, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { NOT_THE_PRESENT, wordsOf } from "./words.js";

/** A status, or an object within it, such as that of one listener or member. */
export interface Part {
  readonly place: string;
  readonly fields: JsonObject;
  /** The fields that tell of the present. */
  readonly present: readonly Field[];
}

export interface Field {
  readonly key: string;
  /** The words of the key. */
  readonly name: string;
  readonly place: string;
  readonly value: Json;
}

/** How far below the status a part may be, and still speak for the whole. */
const DEEPEST_PART = 3;

export function partAt(place: string, fields: JsonObject): Part {
  const present = entriesOf(fields)
    .map(([key, value]) => ({ key, name: wordsOf(key), place: `${place}.${key}`, value }))
    .filter(({ name }) => !NOT_THE_PRESENT.test(name));
  return { place, fields, present };
}

/** The parts below a status, level by level. */
export function levelsBelow(whole: Part): Part[][] {
  const levels = [partsOf(whole)];
  while (levels.length < DEEPEST_PART) levels.push((levels.at(-1) ?? []).flatMap(partsOf));
  return levels;
}

function partsOf(part: Part): Part[] {
  return part.present.flatMap(({ name, place, value }): Part[] => {
    if (/^conditions?$/.test(name)) return [];
    if (isObject(value)) return [partAt(place, value)];
    if (!isList(value)) return [];
    return value.flatMap((entry, index) => (isObject(entry) ? partAt(`${place}[${index}]`, entry) : []));
  });
}
