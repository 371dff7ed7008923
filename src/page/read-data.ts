import { digObject } from "../object/json.js";
import { parseJson } from "../object/json-text.js";
import { memoized } from "../object/memoized.js";
import { DATA_ID, diffResourcesOf, OBJECTS_ID, type PageData } from "../render/formats/html/page-data.js";

/** What src/render/formats/html/embed.ts wrote. An entry's objects are parsed when they are first read. */
export function readData(): PageData {
  const textOf = (id: string): string => document.getElementById(id)?.textContent ?? "";
  const data = parseJson(textOf(DATA_ID)) as unknown as PageData;
  let lines: string[] | undefined;
  const objectsAt = memoized((index: number) => {
    lines ??= textOf(OBJECTS_ID).split("\n");
    return parseJson(lines[index] ?? "{}");
  });
  for (const [index, resource] of diffResourcesOf(data.review).entries()) {
    for (const side of ["live", "predicted"])
      Object.defineProperty(resource, side, { get: () => digObject(objectsAt(index), side) });
  }
  return data;
}
