import { type Admission, admit, whyTooNew } from "../../apiserver/cel/admit.js";
import { memoized, weaklyMemoized } from "../../object/memoized.js";
import type { Path } from "../../object/path.js";
import { isBefore, releaseOf } from "../../schema/builtin/facts.js";
import type { Schema } from "../../schema/schema.js";
import { type Site, sitesOf, unsettledSites } from "./sites.js";

/** The releases whose estimate is modelled. */
const [OLDEST, LATEST] = ["1.31", "1.34"];
const RELEASES = [OLDEST, "1.32", "1.33", LATEST];
export const EXPRESSION_BUDGET = 10_000_000;
const SCHEMA_BUDGET = 100_000_000;

export interface Objection {
  /** From the root of the schema. */
  readonly path: Path;
  readonly reason: string;
  readonly isCertain: boolean;
  /** The expression in doubt, so that an approval lapses when it changes. */
  readonly text?: string | undefined;
}

export interface SchemaUpdate {
  readonly before: Schema | undefined;
  readonly after: Schema;
  /** The schemas of all versions of the old CRD. */
  readonly stored: readonly Schema[];
  /** The server then waives the budget of each expression, though not that of the schema. */
  readonly isUnchanged: () => boolean;
  readonly serverVersion: string | undefined;
}

/** Why the server refuses the CEL expressions of one version's schema, or may. */
export function objectionsTo(update: SchemaUpdate): Objection[] {
  const { before, after, serverVersion } = update;
  const unsettled = new Set(unsettledSites(after, before).map(({ path }) => JSON.stringify(path)));
  const own = releaseOf(serverVersion);
  const isExact = own !== undefined && RELEASES.includes(own);
  // A known release also refuses what it has stored, if that is over its budget. Otherwise the old CRD is taken to fit.
  if (unsettled.size === 0 && !isExact) return [];
  const release = isExact ? own : isBefore(OLDEST, serverVersion) ? OLDEST : LATEST;
  const isUnsettled = ({ path }: Site): boolean => unsettled.has(JSON.stringify(path));
  const sites = sitesOf(after);
  const oldSites = memoized((schema: Schema | undefined) => (schema ? sitesOf(schema) : []));
  const wasStored = (test: (old: Site) => boolean): boolean => update.stored.some((one) => oldSites(one).some(test));

  function overrun(charged: readonly Site[], budget: number, subject: string): Omit<Objection, "path"> | undefined {
    const cost = costOf(charged, release);
    if (cost <= budget) return undefined;
    const isCertain = isExact || (own === undefined && RELEASES.every((one) => costOf(charged, one) > budget));
    const where = isCertain ? "" : ` on Kubernetes ${release}`;
    return { isCertain, reason: `${subject} ${excess(cost / budget)}${where}. ${REMEDY}` };
  }

  function objectionTo(site: Site): Omit<Objection, "path"> | undefined {
    const { flaw, doubt } = admission(site)(release);
    const tooNew = whyTooNew(site, serverVersion);
    const isSame = (old: Site): boolean => old.text === site.text && old.key === site.key;
    if (tooNew && !wasStored(isSame)) return { reason: tooNew, isCertain: true };
    if (!flaw && !doubt) {
      const objection = overrun([site], EXPRESSION_BUDGET, "has an estimated cost of");
      return objection && !update.isUnchanged() ? objection : undefined;
    }
    if (!isUnsettled(site)) return undefined;
    if (!flaw) return { reason: `${doubt}, so its types and cost are not known`, isCertain: false };
    // The old CRD is in use, so what the model faults in it too gets past its server.
    const isTolerated = wasStored((old) => isSame(old) && admission(old)(release).flaw === flaw);
    return isTolerated ? undefined : { reason: flaw, isCertain: true };
  }

  const objections = sites.flatMap((site) => {
    const objection = isExact || isUnsettled(site) ? objectionTo(site) : undefined;
    return objection ? { ...objection, path: site.path, text: site.text } : [];
  });
  // One expression that is far over its budget takes the schema over too, and that is no second cause.
  if (objections.some(({ isCertain }) => isCertain)) return objections;
  const rises = (): boolean => costOf(sites, release) > costOf(oldSites(before), release);
  const total = overrun(sites, SCHEMA_BUDGET, "has rules with an estimated total cost of");
  if (total && (total.isCertain || objections.length === 0) && (isExact || rises()))
    return [...objections, { ...total, path: [] }];
  const unknown = objections.length === 0 && sites.find((site) => admission(site)(release).doubt);
  if (!unknown || !rises()) return objections;
  const reason = `${admission(unknown)(release).doubt}, so the total cost of the schema's rules, which rises, is not known`;
  return [{ path: unknown.path, text: unknown.text, reason, isCertain: false }];
}

const REMEDY = "Bound what is read, and the lists and maps above it, with maxItems, maxProperties or maxLength";

const admission = weaklyMemoized((site: Site) => memoized((release: string): Admission => admit(site, release)));

/** What is not known counts as nothing, so this is the least that the server charges. */
function costOf(sites: readonly Site[], release: string): number {
  return sites.reduce((total, site) => total + (admission(site)(release).cost ?? 0) * site.times, 0);
}

function excess(factor: number): string {
  const times = factor > 100 ? "more than 100" : factor < 1.01 ? "just over 1" : factor.toFixed(factor < 1.5 ? 2 : 1);
  return `${times} times the budget`;
}
