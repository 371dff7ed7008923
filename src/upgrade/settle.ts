import { LimitError } from "../object/limits.js";
import type { UpgradeFinding, Verdict, Witness } from "../report/upgrade-report.js";
import type { ResourceType } from "../schema/schema.js";
import { RULES, type RuleId } from "./catalog.js";
import type { Claim, Pair, Tools } from "./claim.js";
import { type Crd, versionNamed } from "./decode-crd.js";
import type { Trial } from "./search/search.js";
import { type Confirmation, confirm, isRefusedAnyway } from "./witness/confirm.js";

/** The same change at one or more places, with its verdict. */
export interface Settled {
  readonly rule: RuleId;
  readonly verdict: Verdict;
  readonly proof: UpgradeFinding["proof"];
  readonly claims: readonly Claim[];
  readonly witness?: Witness;
}

const PLACES_TRIED = 4;
/** These hurt any object that holds the place, so they stand even where no whole object could be built. */
const CERTAIN: readonly RuleId[] = [
  "field-removed",
  "undeclared-fields-dropped",
  "type-changed",
  "status-subresource-added",
  "status-subresource-removed",
];

/** Decides claims of the same change. It may be harmless at some of its places and not at others. */
export function settle(claims: readonly [Claim, ...Claim[]], crds: Pair<Crd> | undefined, tools: Tools): Settled[] {
  try {
    return searchAndJudge(claims, crds, tools);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return [{ rule: claims[0].rule, verdict: "caution", proof: "undecided", claims }];
  }
}

function searchAndJudge(claims: readonly [Claim, ...Claim[]], crds: Pair<Crd> | undefined, tools: Tools): Settled[] {
  const [{ rule, test, isUndecided }] = claims;
  if (isUndecided) return [{ rule, verdict: "caution", proof: "undecided", claims }];
  if (!test || !crds) return [structural(rule, claims)];
  const harmless: Claim[] = [];
  const open: Claim[] = [];
  const leads: Lead[] = [];
  for (const claim of claims) {
    const search = claim.test?.search();
    if (search?.found === "none") harmless.push(claim);
    else open.push(claim);
    if (search?.found === "examples") leads.push({ claim, trials: search.trials });
  }
  const judged = open.length > 0 ? [judge(rule, open, leads, crds, tools)] : [];
  if (test.onlyIfShown) return judged.filter(({ proof }) => proof !== "undecided");
  if (harmless.length === 0) return judged;
  return [...judged, structural(test.ifNone ?? "constraint-implied", harmless)];
}

interface Lead {
  readonly claim: Claim;
  readonly trials: Iterable<Trial>;
}

function judge(rule: RuleId, claims: readonly Claim[], leads: readonly Lead[], crds: Pair<Crd>, tools: Tools): Settled {
  const results = new Set<Confirmation["result"]>();
  const bestLeads = leads.toSorted((a, b) => costOf(a, crds.after) - costOf(b, crds.after)).slice(0, PLACES_TRIED);
  for (const { claim, trials } of bestLeads) {
    const types = typesAt(claim, crds);
    if (!types || !claim.test) continue;
    const confirmation = confirm(trials, { types, at: claim.test.at, place: claim.path ?? [] }, tools);
    if (confirmation.result === "witness") {
      const { witness } = confirmation;
      const escalates = witness.effect === "rejected" && !isRefusedAnyway(witness, types, tools);
      const proved = (escalates && claim.test.ifRejected) || rule;
      return {
        ...structural(proved, [claim, ...claims.filter((other) => other !== claim)]),
        proof: "witness",
        witness,
      };
    }
    results.add(confirmation.result);
  }
  const stands = results.has("shown") || (results.has("unbuilt") && CERTAIN.includes(rule));
  if (stands || RULES[rule].verdict !== "breaking") return structural(rule, claims);
  return { rule, verdict: "caution", proof: "undecided", claims };
}

/** The stored version needs no conversion, and a short path makes a small witness. */
function costOf({ claim: { version = "", path = [] } }: Lead, crd: Crd): number {
  return (versionNamed(crd, version)?.storage ? 0 : 100) + path.length;
}

function typesAt({ version = "" }: Claim, crds: Pair<Crd>): Pair<ResourceType> | undefined {
  const before = versionNamed(crds.before, version)?.type;
  const after = versionNamed(crds.after, version)?.type;
  return before && after && { before, after };
}

function structural(rule: RuleId, claims: readonly Claim[]): Settled {
  return { rule, verdict: RULES[rule].verdict, proof: "structural", claims };
}
