import { digObject, entriesOf, type JsonObject, withValue } from "../../../object/json.js";

/** The labels and annotations that a tool adds to a manifest. */
export interface Marks {
  readonly labels?: JsonObject | undefined;
  readonly annotations?: JsonObject | undefined;
}

const MAPS = ["labels", "annotations"] as const;

export function withMarks(manifest: JsonObject, ...marks: readonly Marks[]): JsonObject {
  let marked = manifest;
  for (const mark of marks) {
    for (const map of MAPS) {
      for (const [key, value] of entriesOf(mark[map] ?? {})) marked = withValue(marked, ["metadata", map, key], value);
    }
  }
  return marked;
}

/** Those of the named labels and annotations that an object has. */
export function marksOf(
  object: JsonObject | undefined,
  keys: { readonly labels?: readonly string[]; readonly annotations?: readonly string[] },
): Marks {
  function pick(map: (typeof MAPS)[number]): JsonObject {
    const entries = entriesOf(digObject(object, "metadata", map) ?? {});
    return Object.fromEntries(entries.filter(([key]) => keys[map]?.includes(key)));
  }
  return { labels: pick("labels"), annotations: pick("annotations") };
}
