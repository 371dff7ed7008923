import type { Json } from "../object/json.js";
import { canonicalJson } from "../object/json-text.js";
import { formatPath } from "../object/path.js";
import { RULES, type RuleId } from "./catalog.js";
import { type Claim, type Pair, type Tools, trying } from "./claim.js";
import { compareSchemas } from "./compare-schemas.js";
import { type Crd, type CrdVersion, versionNamed } from "./decode-crd.js";
import { rootOf, schemaAt } from "./nodes.js";
import { sameSchema } from "./same-schema.js";

/** What the stored version's schema does to an object on its way through. It validates nothing. */
const IN_STORAGE: readonly RuleId[] = [
  "field-removed",
  "undeclared-fields-dropped",
  "default-added",
  "default-changed",
  "null-handling-changed",
];
const LISTED_PATHS = 3;

/**
 * Without a webhook, the server converts by relabelling, so every served version must hold what the others can.
 * Only the gaps that the upgrade opens are reported, and not those that `known` already explains.
 */
export function* betweenVersions({ before, after }: Pair<Crd>, known: readonly Claim[], tools: Tools): Iterable<Claim> {
  if (after.versions.length < 2 || !relabels(after)) return;
  const knownPlaces = new Set(known.map((claim) => placeOf(claim, claim.version)));
  for (const from of after.versions.filter(({ served }) => served)) {
    const targets = after.versions.filter((one) => one !== from && (one.served || one.storage));
    for (const to of targets) yield* claimsOnConversion({ from, to }, before, knownPlaces, tools);
  }
}

function* claimsOnConversion(
  { from, to }: { readonly from: CrdVersion; readonly to: CrdVersion },
  oldCrd: Crd,
  knownPlaces: ReadonlySet<string>,
  tools: Tools,
): Iterable<Claim> {
  const oldFrom = versionNamed(oldCrd, from.name);
  // A change of conversion is a finding in itself, but it must not hide the data that is now lost.
  const oldTargets = relabels(oldCrd) ? oldCrd.versions : [];

  function openedGaps(oldTo: CrdVersion | undefined): Claim[] {
    const now = gaps(from, to, tools);
    if (now.length === 0) return [];
    const old = oldFrom?.served && oldTo ? gaps(oldFrom, oldTo, tools) : [];
    const oldKeys = new Set(old.map(keyOf));
    return now.filter((gap) => !oldKeys.has(keyOf(gap)) && !knownPlaces.has(placeOf(gap, to.name)));
  }

  const losses: Claim[] = [];
  if (to.storage && oldFrom?.served) {
    const oldStorage = oldTargets.find(({ storage }) => storage);
    for (const gap of openedGaps(oldStorage)) losses.push(...asLoss(gap, oldFrom, to, tools));
  }
  yield* losses;

  const lostPaths = new Set(losses.map(pathText));
  const oldTo = oldTargets.find(({ name }) => name === to.name);
  const others = openedGaps(oldTo).filter(
    (gap) => !lostPaths.has(pathText(gap)) && gap.test?.search().found !== "none",
  );
  if (others.length > 0) yield divergence(others, from, to);
}

function placeOf(claim: Claim, version: string | undefined): string {
  return JSON.stringify([version, claim.rule, pathText(claim)]);
}

/** An object is read through the schema of the version at which it lies in storage, served or not. */
export function* unservedVersions({ before, after }: Pair<Crd>, tools: Tools): Iterable<Claim> {
  for (const was of before.versions.filter(({ served }) => !served)) {
    const now = versionNamed(after, was.name);
    const mayBeStored = was.storage || (before.storedVersions?.includes(was.name) ?? true);
    if (!now || !mayBeStored) continue;
    // `betweenVersions` has a finding of its own for the stored version, where it can follow the objects there.
    if (was.storage && now.storage && relabels(after)) continue;
    const losses = gaps(was, now, tools).filter(({ rule }) => IN_STORAGE.includes(rule));
    if (losses.length === 0) continue;
    yield {
      rule: "unserved-version-changed",
      message: `objects that are stored at ${now.name} read back differently at ${listPaths(losses)}`,
      version: now.name,
      source: ["spec", "versions", now.index],
      after: summaryOf(losses, now),
    };
  }
}

function relabels({ versions }: Crd): boolean {
  return versions[0]?.type.versioning?.conversion === "None";
}

function gaps(from: CrdVersion, to: CrdVersion, tools: Tools): Claim[] {
  if (sameSchema(from.type.schema, to.type.schema)) return [];
  const claims = compareSchemas({ before: rootOf(from.type), after: rootOf(to.type) }, tools);
  return claims.filter(({ rule }) => RULES[rule].verdict === "breaking");
}

/** A gap towards the stored version is a break if the old version had the field, and so objects could hold it. */
function asLoss(gap: Claim, oldFrom: CrdVersion, storage: CrdVersion, { searcher }: Tools): Claim[] {
  const { rule, path = [], test } = gap;
  const field = schemaAt(oldFrom.type.schema, path);
  if (!IN_STORAGE.includes(rule) || !field || !test) return [];
  const effect = rule.startsWith("default") ? "gives it another default" : "does not keep it";
  const search = rule === "field-removed" ? () => trying(searcher.examples(field)) : test.search;
  const message = `the stored version, ${storage.name}, ${effect}`;
  return [{ ...gap, rule: "storage-changes-data", message, version: oldFrom.name, test: { at: test.at, search } }];
}

function divergence(gaps: readonly Claim[], from: CrdVersion, to: CrdVersion): Claim {
  return {
    rule: "versions-diverge",
    message: `${to.name} drops, changes or refuses what ${from.name} accepts at ${listPaths(gaps)}`,
    version: from.name,
    source: ["spec", "versions", to.index],
    after: summaryOf(gaps, to),
  };
}

function listPaths(gaps: readonly Claim[]): string {
  const paths = [...new Set(gaps.map(pathText))];
  const more = paths.length > LISTED_PATHS ? ` and ${paths.length - LISTED_PATHS} more` : "";
  return paths.slice(0, LISTED_PATHS).join(", ") + more;
}

function summaryOf(gaps: readonly Claim[], { name }: CrdVersion): Json {
  return { version: name, gaps: gaps.map((gap) => ({ rule: gap.rule, path: pathText(gap) })) };
}

function pathText({ path = [] }: { readonly path?: Claim["path"] | undefined }): string {
  return formatPath(path) || "the root";
}

/** A gap is what the receiving version does at a place, whatever the sending one declares there. */
function keyOf(gap: Claim): string {
  return canonicalJson([gap.rule.replace(/^default-.*/, "default"), pathText(gap), gap.after ?? null]);
}
