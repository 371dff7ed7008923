import type { Outcome } from "../../apiserver/outcome.js";
import { write } from "../../apiserver/write.js";
import { sentence } from "../../diff/comparison.js";
import { uniqueBy } from "../../object/collections.js";
import { groupOf, kindKey, objectKey, refOf, SECRET_KIND, sameKind } from "../../object/identity.js";
import { digList, digString, type Json, type JsonObject } from "../../object/json.js";
import { CLAIM, LIMIT_RANGE } from "../../object/kinds.js";
import type { ApiResource } from "../../object/live-source.js";
import { builtinResource, builtinType } from "../../schema/builtin/index.js";
import { policiesConcernedBy } from "../admission/concerned-policies.js";
import { blameFor, type RuleChange, ruleChangesOf } from "../admission/rule-changes.js";
import { RulesInForce, type Side } from "../admission/rules-in-force.js";
import type { Cluster } from "../cluster.js";
import { controllerOf } from "../owners.js";
import type { ConsequenceRule, Finding } from "../rule.js";
import { holdsUnknown } from "../unknowns.js";

export const writesRefused: ConsequenceRule = {
  id: "writes-refused",
  summary:
    "An object that exists breaks a rule that this change adds or tightens: a ValidatingAdmissionPolicy, its " +
    "binding or parameters, the labels that put a namespace under it, or a LimitRange on claims. It stays as it is, " +
    "and the server refuses every update that does not mend it.",
  advice: "Mend the object first, or bind the policy with the action Warn until all objects pass.",
  find,
};

/** A policy on every resource would have the whole cluster read. */
const MOST_KINDS = 20;

interface Existing {
  readonly type: ApiResource;
  readonly object: JsonObject;
}

async function find(cluster: Cluster): Promise<Finding[]> {
  const rules = new RulesInForce(cluster);
  await rules.readPolicies([]);
  const changes = ruleChangesOf(cluster, rules);
  const lists = await Promise.all(changes.map((change) => governedBy(change, cluster, rules)));
  const existing = uniqueBy(lists.flat(), ({ object }) => objectKey(refOf(object)));
  if (existing.length === 0) return [];
  const refs = existing.map(({ object }) => refOf(object));
  await rules.readPolicies(refs);
  const claims = refs.filter((ref) => sameKind(ref, CLAIM));
  await rules.readLists(claims.map(({ namespace }) => ({ ...LIMIT_RANGE, namespace })));
  return existing.flatMap((one) => findingOf(one, changes, cluster, rules) ?? []);
}

async function governedBy(change: RuleChange, cluster: Cluster, rules: RulesInForce): Promise<Existing[]> {
  const types = change.isOfPolicy ? await typesUnder(change, cluster, rules) : claimsUnder(change);
  const lists = types.map(async (type) => {
    if (change.namespace !== undefined && !type.namespaced) return [];
    const { after } = await cluster.list(type, change.namespace);
    return after.map((object) => ({ type, object }));
  });
  // What a controller made is judged through its owner's template.
  const isOwn = ({ object }: Existing): boolean =>
    !controllerOf(object) || !/^(?:Pod|ReplicaSet|Job)$/.test(refOf(object).kind);
  return (await Promise.all(lists)).flat().filter(isOwn);
}

function claimsUnder({ change: { ref, after } }: RuleChange): ApiResource[] {
  const limitsClaims = digList(after, "spec", "limits").some((limit) => digString(limit, "type") === CLAIM.kind);
  const claims = builtinResource(CLAIM);
  return claims && sameKind(ref, LIMIT_RANGE) && limitsClaims ? [claims] : [];
}

/** The kinds whose updates the policies of a change deny. */
async function typesUnder({ change }: RuleChange, cluster: Cluster, rules: RulesInForce): Promise<ApiResource[]> {
  const { ref } = change;
  const resourceRules = policiesConcernedBy(change, rules).flatMap((policy) =>
    digList(policy, "spec", "matchConstraints", "resourceRules"),
  );
  if (resourceRules.length === 0) return [];
  const types = (await cluster.kinds()).filter((type) => resourceRules.some((rule) => coversUpdate(rule, type)));
  const isSecret = (type: ApiResource): boolean => sameKind(type, SECRET_KIND);
  if (types.some(isSecret)) cluster.gaps.add("the Secrets that exist are not held against a changed policy");
  if (types.length <= MOST_KINDS) return types.filter((type) => !isSecret(type));
  cluster.gaps.add(
    `the policies that ${ref.kind} ${ref.name} concerns match ${types.length} kinds, which were not read`,
  );
  return [];
}

function coversUpdate(rule: Json, { apiVersion, plural }: ApiResource): boolean {
  const has = (field: string, ...wanted: readonly string[]): boolean =>
    digList(rule, field).some((value) => value === "*" || wanted.includes(String(value)));
  return has("operations", "UPDATE") && has("apiGroups", groupOf(apiVersion)) && has("resources", plural, "*/*");
}

function findingOf(
  existing: Existing,
  changes: readonly RuleChange[],
  cluster: Cluster,
  rules: RulesInForce,
): Finding | undefined {
  const ref = refOf(existing.object);
  if (cluster.isUnpredicted(ref)) return undefined;
  const { refusals, effects } = rewritten(existing, rules, "after");
  const doubt = effects.find(({ kind, reason }) => kind === "unknown" && reason.startsWith("may be denied"));
  if (doubt) cluster.gaps.add(`the next update of an object of kind ${kindKey(ref)} ${doubt.reason}`);
  if (refusals.length === 0 || rewritten(existing, rules, "before").refusals.length > 0) return undefined;
  if (holdsUnknown(existing.object)) return undefined;
  const reasons = refusals.map(({ path, reason }) => (path.length > 0 ? sentence(path, reason) : `it ${reason}`));
  const causes = blameFor(reasons, changes, ref.namespace);
  return {
    ref,
    severity: "caution",
    clause: `is refused at its next update: ${reasons.join("; ")}`,
    causes,
    identity: causes.map(({ change }) => objectKey(change.ref)).sort(),
  };
}

/** What the server says to an update that leaves the object as it is. */
function rewritten({ type: resource, object }: Existing, rules: RulesInForce, side: Side): Omit<Outcome, "object"> {
  const clusterView = rules.view(side);
  const type = builtinType(refOf(object), clusterView.serverVersion);
  if (type) return write({ type, object, live: object, clusterView }, { merged: true, strict: false });
  return (
    rules.policies?.validate({ type: resource, object, live: object, clusterView }) ?? { refusals: [], effects: [] }
  );
}
