import { uniqueBy } from "../object/collections.js";
import { CRD_KIND, type KindRef, sameKind } from "../object/identity.js";
import { digString, type JsonObject } from "../object/json.js";
import { formatPath, type Path } from "../object/path.js";
import { suggest } from "../object/suggest.js";
import { builtinKinds, builtinType } from "../schema/builtin/index.js";
import { servedApiVersions, typeFromCrd } from "../schema/from-crd.js";
import { type Gap, gapIn } from "../schema/has-path.js";
import type { ResourceType } from "../schema/schema.js";
import type { IgnoreSpec } from "./ignore.js";
import { namesKind } from "./kind-names.js";
import type { LiveState } from "./live-state.js";
import { resolveType } from "./types.js";

/** A warning for each rule whose path is in no known version of its kind. Such a rule ignores nothing. */
export function warnOfUnknownPaths(rules: readonly IgnoreSpec[], states: readonly LiveState[]): string[] {
  return rules.flatMap(({ kind, path, place }) => {
    if (kind === undefined || path === undefined) return [];
    const gap = deepestGap(typesNamed(kind, states), path);
    if (!gap) return [];
    const missing = formatPath(path.slice(0, gap.depth + 1));
    const meant = gap.field === undefined ? undefined : suggest(gap.field, gap.known);
    const advice = meant === undefined ? "" : ` Did you mean ${meant}?`;
    return `${place}: this ignore rule has no effect, because ${gap.kind} has no ${missing}.${advice}`;
  });
}

/** Undefined when some type has the path, or might. */
function deepestGap(types: readonly (ResourceType | undefined)[], path: Path): (Gap & { kind: string }) | undefined {
  let deepest: (Gap & { kind: string }) | undefined;
  for (const type of types) {
    const gap = type && gapIn(type, path);
    if (!gap) return undefined;
    if (!deepest || gap.depth > deepest.depth) deepest = { ...gap, kind: type.kind };
  }
  return deepest;
}

/** Every type that a rule's kind may mean. Undefined stands for a kind of the input whose schema is not known. */
function typesNamed(name: string, states: readonly LiveState[]): (ResourceType | undefined)[] {
  const isNamed = (kind: KindRef): boolean => namesKind(name, kind);
  const types = builtinKinds()
    .filter(isNamed)
    .map((kind) => builtinType(kind));
  const defined = states.flatMap(inputCrdsOf).flatMap((crd) => typesOfCrd(crd, isNamed));
  for (const { subjects, info } of states) {
    for (const { ref, kind } of uniqueBy(subjects, (subject) => subject.kind).filter(({ ref }) => isNamed(ref))) {
      if (defined.some((type) => sameKind(type, ref))) continue;
      if (kind.crd.state === "found") types.push(...typesOfCrd(kind.crd.value, isNamed));
      const type = resolveType(ref, kind, undefined, info);
      types.push("cause" in type ? undefined : type);
    }
  }
  return [...types, ...defined];
}

function inputCrdsOf({ subjects }: LiveState): JsonObject[] {
  return subjects.filter(({ ref }) => sameKind(ref, CRD_KIND)).map(({ manifest }) => manifest.object);
}

function typesOfCrd(crd: JsonObject, isNamed: (kind: KindRef) => boolean): ResourceType[] {
  const kind = digString(crd, "spec", "names", "kind") ?? "";
  return servedApiVersions(crd)
    .filter((apiVersion) => isNamed({ apiVersion, kind }))
    .flatMap((apiVersion) => typeFromCrd(crd, apiVersion) ?? []);
}
