// Matches ListGenerator.GenerateParams.
import { KubedeltaError } from "../../../object/errors.js";
import { digList, digString, entriesOf, isList, isObject, type Json, type JsonObject } from "../../../object/json.js";
import type { Generation } from "./generation.js";
import type { ParameterSet } from "./parameters.js";
import { readFirstDocument } from "./yaml-text.js";

export async function generateFromList(generator: JsonObject, { templating }: Generation): Promise<ParameterSet[]> {
  const elements = mapsOf(digList(generator, "elements"), "elements");
  const fromYaml = readFirstDocument(digString(generator, "elementsYaml") ?? "", "elementsYaml");
  const all = [...(templating.isGo ? elements : elements.map(textsOf)), ...mapsOf(fromYaml ?? [], "elementsYaml")];
  return all.map((parameters) => ({ parameters }));
}

function mapsOf(list: Json, field: string): readonly JsonObject[] {
  if (isList(list) && list.every(isObject)) return list;
  throw new KubedeltaError(`the ${field} of a list generator must be a list of maps`);
}

function textsOf(element: JsonObject): JsonObject {
  const entries = entriesOf(element).flatMap(([key, value]): [string, Json][] => {
    if (key !== "values" || !isObject(value)) return [[key, value]];
    return entriesOf(value).map(([name, text]) => [`values.${name}`, text]);
  });
  const [key] = entries.find(([, value]) => typeof value !== "string") ?? [];
  if (key === undefined) return Object.fromEntries(entries);
  throw new KubedeltaError(`${key} in a list generator is not a string: quote it, or set spec.goTemplate`);
}
