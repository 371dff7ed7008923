import { isList, isObject, type Json } from "../../object/json.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { decodeText } from "../../system/text-encoding.js";
import type { LoadedChart } from "./loaded-chart.js";

const ONLINE = /^https?:\/\//;

/** The documents other than itself to which the values.schema.json of a chart or a subchart refers. */
const referencesOf: (chart: LoadedChart) => string[] = weaklyMemoized((chart) => [
  ...referencesIn(schemaOf(chart)),
  ...chart.subcharts.flatMap(referencesOf),
]);

/** Helm follows a schema's references to any file or address. Gives a warning where it must therefore not read the schema. */
export function unreadSchemaOf(chart: LoadedChart, offline: boolean): string | undefined {
  const isForbidden = (reference: string): boolean => offline || !ONLINE.test(reference);
  if (!referencesOf(chart).some(isForbidden)) return undefined;
  const name = chart.folder ?? chart.metadata.name;
  return `The values of ${name} are not checked, since its values.schema.json refers to a document outside the chart.`;
}

function schemaOf({ files }: LoadedChart): Json {
  const bytes = files.get("values.schema.json");
  try {
    return bytes === undefined ? null : JSON.parse(decodeText(bytes));
  } catch {
    // Helm reports it.
    return null;
  }
}

function referencesIn(schema: Json): string[] {
  if (isList(schema)) return schema.flatMap(referencesIn);
  if (!isObject(schema)) return [];
  return Object.entries(schema).flatMap(([key, value]) => {
    if (typeof value !== "string") return referencesIn(value);
    if (key === "$schema") return /^https?:\/\/json-schema\.org\//.test(value) ? [] : [value];
    return /^\$(?:ref|dynamicRef|recursiveRef)$/.test(key) && !value.startsWith("#") ? [value] : [];
  });
}
