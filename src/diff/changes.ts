import { diffArrays } from "diff";
import { itemSteps } from "../apiserver/merge/keyed-path.js";
import { FREE_FORM, fieldType, type MergeType } from "../apiserver/merge/merge-type.js";
import { getKey, isEmptyObject, isList, isObject, type Json, type JsonObject, jsonEqual } from "../object/json.js";
import { canonicalJson } from "../object/json-text.js";
import { formatPath, type Path, type Step } from "../object/path.js";
import type { Change } from "../report/diff-report.js";

/** In a path, an index counts in the list after the change, except for a removed item. */
export interface Difference extends Pick<Change, "op" | "before" | "after"> {
  readonly path: Path;
}

/** Beyond this many insertions and deletions, the items of a list are compared by position. */
const ALIGNMENT_LIMIT = 500;

/** Every difference between two values. List items are matched by the keys that the schema declares, never by a guess. */
export function differences(
  before: Json | undefined,
  after: Json | undefined,
  type: MergeType,
  path: Path = [],
): Difference[] {
  if (jsonEqual(before, after)) return [];
  if (isList(before) && isList(after)) return listDifferences(before, after, type, path);
  if (isObject(before) && isObject(after)) return objectDifferences(before, after, type, path);
  if (before !== undefined && after !== undefined) return [{ path, op: "change", before, after }];
  // The first label and the tenth read alike.
  const whole = before ?? after;
  if (isObject(whole) && !isEmptyObject(whole) && isStringMap(type)) {
    return before ? objectDifferences(whole, {}, type, path) : objectDifferences({}, whole, type, path);
  }
  return [before === undefined ? { path, op: "add", after } : { path, op: "remove", before }];
}

export function isStringMap({ map }: MergeType): boolean {
  return map?.fields.size === 0 && map.other?.().scalar === "string";
}

function objectDifferences(before: JsonObject, after: JsonObject, type: MergeType, path: Path): Difference[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .sort()
    .flatMap((key) =>
      differences(getKey(before, key), getKey(after, key), fieldType(type, key) ?? FREE_FORM, [...path, key]),
    );
}

function listDifferences(before: readonly Json[], after: readonly Json[], type: MergeType, path: Path): Difference[] {
  const itemType = type.list?.item() ?? FREE_FORM;
  const stepsBefore = itemSteps(before, type.list);
  const stepsAfter = itemSteps(after, type.list);
  if ([...stepsBefore, ...stepsAfter].every((step) => typeof step === "object")) {
    return keyedDifferences(byName(before, stepsBefore), byName(after, stepsAfter), itemType, path);
  }
  const textsBefore = before.map(canonicalJson);
  const textsAfter = after.map(canonicalJson);
  if (jsonEqual(textsBefore.toSorted(), textsAfter.toSorted())) return [{ path, op: "reorder", before, after }];
  return align(textsBefore, textsAfter).flatMap(([from, to]) => {
    const was = stepsBefore[from];
    const now = stepsAfter[to];
    const at = (step: Step | undefined): Path => [...path, step ?? 0];
    // Two items with different keys are two items, even where a duplicate forces a match by position.
    const areKeyed = typeof was === "object" && typeof now === "object";
    if (areKeyed && !jsonEqual(was, now)) {
      return [
        ...differences(before[from], undefined, itemType, at(was)),
        ...differences(undefined, after[to], itemType, at(now)),
      ];
    }
    return differences(before[from], after[to], itemType, at(now ?? was));
  });
}

type NamedItems = ReadonlyMap<string, { readonly step: Step; readonly item: Json }>;

function byName(items: readonly Json[], steps: readonly Step[]): NamedItems {
  return new Map(steps.map((step, index) => [formatPath([step]).slice(1, -1), { step, item: items[index] ?? null }]));
}

function keyedDifferences(before: NamedItems, after: NamedItems, itemType: MergeType, path: Path): Difference[] {
  const found = [...new Map([...before, ...after])].flatMap(([name, { step }]) =>
    differences(before.get(name)?.item, after.get(name)?.item, itemType, [...path, step]),
  );
  const sharedOrder = (items: NamedItems): string[] =>
    [...items.keys()].filter((name) => before.has(name) && after.has(name));
  if (jsonEqual(sharedOrder(before), sharedOrder(after))) return found;
  return [...found, { path, op: "reorder", before: [...before.keys()], after: [...after.keys()] }];
}

/** Pairs of indexes for the items that differ, with -1 for a missing side. Equal items anchor the rest. */
function align(before: string[], after: string[]): [number, number][] {
  const runs = diffArrays(before, after, { maxEditLength: ALIGNMENT_LIMIT }) ?? [];
  const pairs: [number, number][] = [];
  let [from, to, removed, added] = [0, 0, 0, 0];
  const flush = (): void => {
    for (let offset = 0; offset < Math.max(removed, added); offset++) {
      pairs.push([offset < removed ? from + offset : -1, offset < added ? to + offset : -1]);
    }
    [from, to] = [from + removed, to + added];
  };
  for (const run of runs) {
    if (run.removed) removed += run.count;
    else if (run.added) added += run.count;
    else {
      flush();
      [from, to, removed, added] = [from + run.count, to + run.count, 0, 0];
    }
  }
  [removed, added] = [before.length - from, after.length - to];
  flush();
  return pairs;
}
