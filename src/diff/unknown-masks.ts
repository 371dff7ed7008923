// A value that only stands in for another is never shown as if it were the real one.
import { keyedPath } from "../apiserver/merge/keyed-path.js";
import type { MergeType } from "../apiserver/merge/merge-type.js";
import { entriesOf, getKey, isList, isObject, type Json, type JsonObject, jsonEqual } from "../object/json.js";
import type { Manifest } from "../object/manifest.js";
import { followPath, formatPath, type Path, parsePath, type Step, startsWith } from "../object/path.js";
import type { Change } from "../report/diff-report.js";

export const UNKNOWN = "(unknown)";
/** What Flux's discovery writes. Nothing else looks like it, so it is masked wherever it turns up. */
const STAND_IN = /unknown-[0-9a-f]{10}/g;
/** These count only in a field that is marked as unknown: a chart's random text, and what SOPS wrote. */
const OTHER_STAND_INS = /randomly+|ENC\[AES256_GCM,[^\]]*\]/g;

interface Place {
  /** With an index for each list item. */
  readonly path: Path;
  readonly standIns: readonly string[];
}

/** One side of a comparison, and where it has values that must not be shown. */
export interface MaskedSide {
  readonly object: JsonObject;
  readonly places: readonly Place[];
  /** The names of list items whose keys are not known. */
  readonly items: readonly UnknownKey[];
  /** The values are the cluster's, so any part of one may be a Secret's. */
  readonly isLive: boolean;
}

export interface UnknownKey {
  readonly list: Path;
  readonly step: JsonObject;
  readonly key: string;
}

export type MaskedSides = Readonly<Record<"before" | "after", MaskedSide>>;

/** `object` is the manifest as it is written, or some state of its object. */
export function sideOf(object: JsonObject, manifest: Manifest, type: MergeType, isLive = false): MaskedSide {
  const fields = (manifest.unknown ?? []).map(({ path, standIns = [] }) => ({
    stated: path,
    keyed: keyedPath(manifest.object, path, type),
    standIns,
  }));
  const places = fields.flatMap(({ stated, keyed, standIns }) => {
    const moved = isLive ? movedTo(keyed, object, manifest.object, standIns) : [];
    const isAsWritten = object === manifest.object;
    const paths = isAsWritten ? [stated] : [keyed, ...copiesOf(keyed, object, manifest.object, stated), ...moved];
    const found = paths.map((path) => followPath(object, path)).filter(({ value }) => value !== undefined);
    return found.map(({ walked }) => ({ path: walked, standIns }));
  });
  return { object, places, items: fields.flatMap(({ keyed }) => unknownKeyAt(keyed) ?? []), isLive };
}

/** The server folds a Secret's stringData into its data, and fills in a targetPort from its port. */
function copiesOf(keyed: Path, object: JsonObject, manifest: JsonObject, stated: Path): Path[] {
  if (keyed[0] === "stringData") return [["data", ...keyed.slice(1)]];
  if (keyed.at(-1) !== "port") return [];
  const copy = keyed.with(-1, "targetPort");
  const isStated = followPath(manifest, stated.with(-1, "targetPort")).value !== undefined;
  return !isStated && jsonEqual(followPath(object, copy).value, followPath(object, keyed).value) ? [copy] : [];
}

/** In a list without keys, the live value may be at another index: any that fits, and that the manifest does not show. */
function movedTo(keyed: Path, live: JsonObject, manifest: JsonObject, standIns: readonly string[]): Path[] {
  if (keyed.every((step) => typeof step !== "number")) return [];
  const shown = new Set(atAnyIndex(keyed, manifest).map((path) => followPath(manifest, path).value));
  const stated = followPath(manifest, keyed).value;
  const around = maskedText(String(stated), { path: keyed, standIns }).split(UNKNOWN);
  return atAnyIndex(keyed, live).filter((path) => {
    const { value } = followPath(live, path);
    return !shown.has(value) && around.every((text) => String(value).includes(text));
  });
}

function atAnyIndex(path: Path, object: JsonObject): Path[] {
  let paths: Path[] = [[]];
  for (const step of path) {
    paths = paths.flatMap((start) => {
      if (typeof step !== "number") return [[...start, step]];
      const list = followPath(object, start).value;
      return isList(list) ? list.map((_, index) => [...start, index]) : [];
    });
  }
  return paths;
}

function unknownKeyAt(keyed: Path): UnknownKey | undefined {
  const step = keyed.at(-2);
  const key = keyed.at(-1);
  if (typeof step !== "object" || typeof key !== "string" || getKey(step, key) === undefined) return undefined;
  return { list: keyed.slice(0, -2), step, key };
}

export function maskedObject(side: MaskedSide): JsonObject {
  return maskedValue(side.object, [], side) as JsonObject;
}

export function maskedChange<Shown extends Change>(change: Shown, sides: MaskedSides): Shown {
  const path = parsePath(change.path);
  const shown = (side: keyof MaskedSides): Json | undefined => {
    const value = change[side];
    if (value === undefined || (change.sensitive && typeof value === "string")) return value;
    const masked = maskedValue(value, followPath(sides[side].object, path).walked, sides[side]);
    return change.op === "reorder" && isList(masked) ? masked.map((key) => maskedKey(key, sides)) : masked;
  };
  const before = shown("before");
  const after = shown("after");
  // Two masks that read alike would hide that there is a change.
  const areAlike = change.op === "change" && typeof after === "string" && before === after;
  return {
    ...change,
    path: maskedPath(change.path, sides),
    ...(before !== undefined && { before }),
    ...(after !== undefined && { after: areAlike ? after.replace(UNKNOWN, "(unknown, changed)") : after }),
    ...(change.cause && { cause: maskedSentence(change.cause, sides) }),
  };
}

function maskedKey(key: Json, sides: MaskedSides): Json {
  return typeof key === "string" ? maskedSentence(`[${key}]`, sides).slice(1, -1) : key;
}

export function maskedPath(path: string, { before, after }: MaskedSides): string {
  const items = [...before.items, ...after.items];
  const masked = (step: Step): Step => {
    if (typeof step === "string") return step.replace(STAND_IN, UNKNOWN);
    const item = items.find((one) => jsonEqual(one.step, step));
    return item ? maskedStep(item) : step;
  };
  return formatPath(parsePath(path).map(masked));
}

export function maskedSentence(sentence: string, { before, after }: MaskedSides): string {
  let text = sentence;
  for (const item of [...before.items, ...after.items]) {
    text = text.replaceAll(formatPath([item.step]), () => formatPath([maskedStep(item)]));
  }
  return text.replace(STAND_IN, UNKNOWN);
}

function maskedStep({ step, key }: UnknownKey): JsonObject {
  return { ...step, [key]: UNKNOWN };
}

function maskedValue(value: Json, at: Path, side: MaskedSide): Json {
  if (isObject(value)) {
    const entries = entriesOf(value).map(([key, child]) => [key, maskedValue(child, [...at, key], side)]);
    return Object.fromEntries(entries);
  }
  const place = side.places.find(({ path }) => path.length === at.length && startsWith(at, path));
  if (place) return typeof value === "string" && !side.isLive ? maskedText(value, place) : UNKNOWN;
  if (isList(value)) return value.map((item, index) => maskedValue(item, [...at, index], side));
  return typeof value === "string" ? value.replace(STAND_IN, UNKNOWN) : value;
}

/** What is around a stand-in is known, and an edit to it must show. So must one in a file that took a default. */
function maskedText(text: string, { standIns }: Place): string {
  let masked = text.replace(STAND_IN, UNKNOWN).replace(OTHER_STAND_INS, UNKNOWN);
  for (const standIn of standIns) masked = masked.replaceAll(standIn, UNKNOWN);
  const isFile = text.trimEnd().includes("\n");
  return masked !== text || isFile ? masked : UNKNOWN;
}
