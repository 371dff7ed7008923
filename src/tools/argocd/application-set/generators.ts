// Matches Transform, and the generators that combine others.
import { KubedeltaError, refuseIf } from "../../../object/errors.js";
import {
  dig,
  digList,
  digObject,
  entriesOf,
  getKey,
  isEmptyObject,
  type Json,
  type JsonObject,
  withValue,
} from "../../../object/json.js";
import { canonicalJson } from "../../../object/json-text.js";
import { matchesSelector, selectorFromSpec } from "../../../object/selector.js";
import { generateFromClusters } from "./clusters.js";
import type { Generation } from "./generation.js";
import { generateFromGit } from "./git.js";
import { generateFromList } from "./list.js";
import { flattened, overridden, type ParameterSet } from "./parameters.js";
import { fillObject, fillValues, type Templating } from "./templating.js";

/** One generator of an item in `generators`, such as the `git` of `{git: ..., selector: ...}`. */
export interface Generator {
  readonly type: string;
  readonly settings: JsonObject;
  readonly selector: JsonObject;
}

type Generate = (settings: JsonObject, generation: Generation) => Promise<ParameterSet[]>;

const GENERATORS = new Map<string, Generate>([
  ["list", generateFromList],
  ["clusters", generateFromClusters],
  ["git", generateFromGit],
  ["matrix", generateMatrix],
  ["merge", generateMerge],
]);

/** The generators that cannot be run from a repository, and whom each asks. */
export const SERVICES = new Map([
  ["scmProvider", "the API of a git host"],
  ["pullRequest", "the API of a git host"],
  ["plugin", "a plugin's service"],
  ["clusterDecisionResource", "another controller"],
]);

export function generatorsIn(item: Json): Generator[] {
  const selector = digObject(item, "selector") ?? {};
  return [...GENERATORS.keys(), ...SERVICES.keys()].flatMap((type) => {
    const settings = digObject(item, type);
    return settings ? [{ type, settings, selector }] : [];
  });
}

/** @throws KubedeltaError for an item that has no generator. */
export function requiredGeneratorsIn(item: Json): Generator[] {
  const generators = generatorsIn(item);
  if (generators.length > 0) return generators;
  throw new KubedeltaError(
    `an item of generators has none of ${[...GENERATORS.keys(), ...SERVICES.keys()].join(", ")}`,
  );
}

export async function generate(
  { type, settings, selector }: Generator,
  generation: Generation,
): Promise<ParameterSet[]> {
  const run = GENERATORS.get(type);
  if (!run) {
    const remedy =
      "To plan its Applications, save them with `kubectl get applications -o yaml` and give that file as a root";
    throw new KubedeltaError(`its ${type} generator asks ${SERVICES.get(type)}, which a plan does not do. ${remedy}`);
  }
  const sets = await run(settings, generation);
  const requirements = selectorFromSpec(selector);
  if (requirements.length === 0) return sets;
  return sets.filter(({ parameters }) => matchesSelector(requirements, flattened(parameters)));
}

function onlyGeneratorIn(item: Json): Generator {
  const [generator, another] = requiredGeneratorsIn(item);
  if (generator && !another) return generator;
  throw new KubedeltaError("an item in the generators of a matrix or merge holds more than one generator");
}

async function generateMatrix(matrix: JsonObject, generation: Generation): Promise<ParameterSet[]> {
  const { templating } = generation;
  const [first, second, third] = digList(matrix, "generators").map(onlyGeneratorIn);
  if (!first || !second || third) throw new KubedeltaError("a matrix generator takes exactly two generators");
  const rows = (await generate(first, generation)).map(async (outer) => {
    const settings = await interpolated(second, outer.parameters, templating);
    const sets = await generate({ ...second, settings }, generation);
    return sets.map((inner) => ({
      parameters: combined(outer.parameters, inner.parameters, templating),
      file: inner.file ?? outer.file,
    }));
  });
  return (await Promise.all(rows)).flat();
}

/** Matches `RenderGeneratorParams`. The `values` of a generator may also name its own parameters, which come later. */
async function interpolated(
  { settings }: Generator,
  parameters: JsonObject,
  templating: Templating,
): Promise<JsonObject> {
  if (isEmptyObject(parameters)) return settings;
  const [filled, values] = await Promise.all([
    fillObject(withValue(settings, ["values"], undefined), parameters, templating),
    fillValues(digObject(settings, "values") ?? {}, (text) => templating.fillIfKnown(text, parameters)),
  ]);
  return { ...filled, values };
}

function combined(outer: JsonObject, inner: JsonObject, { isGo }: Templating): JsonObject {
  if (isGo) return overridden(inner, outer);
  const both = [flattened(outer), flattened(inner)] as const;
  const [key] = entriesOf(both[0]).find(([name, value]) => (getKey(both[1], name) ?? value) !== value) ?? [];
  if (key === undefined) return { ...both[0], ...both[1] };
  throw new KubedeltaError(
    `the two generators of a matrix give different values for ${key}: rename one, or set pathParamPrefix`,
  );
}

async function generateMerge(merge: JsonObject, generation: Generation): Promise<ParameterSet[]> {
  const generators = digList(merge, "generators").map(onlyGeneratorIn);
  const mergeKeys = digList(merge, "mergeKeys").map(String);
  refuseIf(generators.length < 2, "a merge generator takes two or more generators");
  refuseIf(mergeKeys.length === 0, "a merge generator needs mergeKeys");
  const results = await Promise.all(generators.map((generator) => generate(generator, generation)));
  const [base = new Map<string, ParameterSet>(), ...overrides] = results.map((sets) => byMergeKeys(sets, mergeKeys));
  for (const [key, override] of overrides.flatMap((sets) => [...sets])) {
    const set = base.get(key);
    if (set)
      base.set(key, { parameters: overridden(set.parameters, override.parameters), file: override.file ?? set.file });
  }
  return [...base.values()];
}

/** A merge key is one name even if it has dots, so in a Go template it reaches nothing nested. */
function byMergeKeys(sets: readonly ParameterSet[], mergeKeys: readonly string[]): Map<string, ParameterSet> {
  const keyOf = ({ parameters }: ParameterSet) => canonicalJson(mergeKeys.map((key) => dig(parameters, key) ?? null));
  const byKey = new Map(sets.map((set) => [keyOf(set), set]));
  refuseIf(byKey.size < sets.length, `a generator in a merge gives the same ${mergeKeys.join(" and ")} twice`);
  return byKey;
}
