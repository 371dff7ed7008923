// A chart that draws random values or reads the clock is rendered more than once, and what differs gets a stand-in.
import { describeRef, objectKey, refOf } from "../../object/identity.js";
import {
  digString,
  getKey,
  isList,
  isNumber,
  isObject,
  type Json,
  type JsonDraft,
  type JsonObject,
  jsonEqual,
  setKey,
  withValue,
} from "../../object/json.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import type { Path } from "../../object/path.js";
import { sha256 } from "../../system/sha256.js";
import { mayBeRandom, randomCallsIn, readsClock } from "./caveats.js";
import type { TemplateCode } from "./chart-files.js";
import { RANDOM_WORD, steadyBase64, steadyText } from "./stand-ins.js";

const REASON = "is random or depends on the time, so it differs with every render";
/** These have so few outcomes that two renders may well agree. */
const FEW_OUTCOMES = /\brandInt\b|\brand[A-Z]\w+\s+[1-3]\b/;
const RENDERS_FOR_FEW_OUTCOMES = 6;
const ACTION = /\{\{.*?\}\}/gs;
const STRING_OR_NOW = /"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w.$-])now(?![\w-])/g;
/** Some 401 days on, so that the year, month, day, weekday, hour, minute and second all differ. */
const LATER = "(now.Add 34695020000000000)";
const LATER_IN_OUTPUT = /\(now\.Add\s+34695020000000000\)/g;

export function rendersNeeded(code: readonly TemplateCode[]): number {
  if (code.some((template) => FEW_OUTCOMES.test(template.code))) return RENDERS_FOR_FEW_OUTCOMES;
  return mayBeRandom(code) || readsClock(code) ? 2 : 1;
}

/** Two renders in a row would agree on the date, which a cached render and a fresh one would not. */
export function withLaterClock(template: string): string {
  const shift = (token: string): string => (token === "now" ? LATER : token);
  return template.replace(ACTION, (action) => action.replace(STRING_OR_NOW, shift));
}

/** Undoes `withLaterClock` where the chart only passed the text on, as it does an alert's template. */
export function withoutLaterClock(output: string): string {
  return output.replace(LATER_IN_OUTPUT, "now");
}

/** The first render, with a stand-in for each field in which another differs from it. */
export function withoutNoise(
  first: ManifestInput,
  others: readonly ManifestInput[],
  code: readonly TemplateCode[],
): ManifestInput {
  if (others.length === 0) return first;
  const drawnBy = sha256(randomCallsIn(code).join("\n"));
  const places = others.map(({ manifests }) => byPlace(manifests));
  const warnings = [...(first.warnings ?? [])];
  const taken = new Set<string>();
  const manifests = [...byPlace(first.manifests)].map(([place, manifest]) => {
    const twins = places.flatMap((other) => other.get(place) ?? []).map(({ object }) => object);
    if (twins.length < others.length)
      warnings.push(`The chart renders ${describeRef(refOf(manifest.object))} only at times.`);
    return withOwnName(steadyManifest(manifest, twins, drawnBy), taken);
  });
  return { ...first, manifests, warnings };
}

/** Names may be random, so objects are paired by their template, their kind and their turn. */
function byPlace(manifests: readonly Manifest[]): Map<string, Manifest> {
  const turns = new Map<string, number>();
  const placed = new Map<string, Manifest>();
  for (const manifest of manifests) {
    const group = `${manifest.location?.file} ${refOf(manifest.object).kind}`;
    const turn = turns.get(group) ?? 0;
    turns.set(group, turn + 1);
    placed.set(`${group} ${turn}`, manifest);
  }
  return placed;
}

function steadyManifest(manifest: Manifest, twins: readonly JsonObject[], drawnBy: string): Manifest {
  const paths: Path[] = [];
  const isSecret = manifest.object.kind === "Secret";

  function steady(value: Json, others: readonly Json[], path: Path): Json {
    if (others.every((other) => jsonEqual(value, other))) return value;
    if (isObject(value) && others.every(isObject)) return steadyObject(value, others, path);
    if (isList(value) && others.every(isList) && others.every(({ length }) => length === value.length)) {
      return value.map((item, index) => steady(item, itemsAt(others, index), [...path, index]));
    }
    paths.push(path);
    return standInFor([value, ...others], holdsBase64(path, isSecret));
  }

  function steadyObject(value: JsonObject, others: readonly JsonObject[], path: Path): JsonObject {
    const result: JsonDraft = {};
    for (const [key, child] of Object.entries(value)) {
      const children = others.map((other) => getKey(other, key)).filter((other) => other !== undefined);
      if (children.length === others.length) setKey(result, key, steady(child, children, [...path, key]));
    }
    const size = Object.keys(result).length;
    if ([value, ...others].some((one) => Object.keys(one).length > size)) paths.push(path);
    return result;
  }

  if (twins.every((twin) => jsonEqual(manifest.object, twin))) return manifest;
  const object = steadyObject(manifest.object, twins, []);
  return { ...manifest, object, unknown: paths.map((path) => ({ path, reason: REASON, drawnBy })) };
}

function itemsAt(lists: readonly (readonly Json[])[], index: number): Json[] {
  return lists.map((list) => list[index] ?? null);
}

function holdsBase64(path: Path, isSecret: boolean): boolean {
  return path.at(-1) === "caBundle" || path[0] === "binaryData" || (isSecret && path[0] === "data");
}

function standInFor(values: readonly Json[], isBase64: boolean): Json {
  if (values.every((value) => typeof value === "string")) return isBase64 ? steadyBase64(values) : steadyText(values);
  if (values.every(isNumber)) return 1;
  if (values.every(isList)) return [];
  if (values.every((value) => typeof value === "boolean")) return false;
  return RANDOM_WORD;
}

/** Two random names must not become one. */
function withOwnName(manifest: Manifest, taken: Set<string>): Manifest {
  const hasRandomName = manifest.unknown?.some(({ path }) => jsonEqual(path, ["metadata", "name"]));
  if (!hasRandomName) return manifest;
  const name = digString(manifest.object, "metadata", "name");
  let { object } = manifest;
  for (let turn = 2; taken.has(objectKey(refOf(object))); turn++) {
    object = withValue(object, ["metadata", "name"], `${name}-${turn}`);
  }
  taken.add(objectKey(refOf(object)));
  return { ...manifest, object };
}
