// The changes that alter what admission lets in.

import { isPolicyKind, MUTATING, VALIDATING } from "../../apiserver/admission/policy/kinds.js";
import { paramKindOf } from "../../apiserver/admission/policy/params.js";
import { type KindRef, kindKey, NAMESPACE_KIND, refOf, sameKind } from "../../object/identity.js";
import { digObject, digString } from "../../object/json.js";
import { LIMIT_RANGE, PRIORITY_CLASS, RESOURCE_QUOTA, RUNTIME_CLASS } from "../../object/kinds.js";
import { type ObjectChange, onlyRelabels, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import type { Blame } from "../rule.js";
import type { RulesInForce } from "./rules-in-force.js";

export interface RuleChange extends Blame {
  /** Absent where it may concern every namespace. */
  readonly namespace: string | undefined;
  /** It may alter what an admission policy says. */
  readonly isOfPolicy: boolean;
}

const SPEC = ["spec"];
const LABELS = ["metadata", "labels"];
const ENFORCE = ["enforce", "enforce-version"].map((key) => [...LABELS, `pod-security.kubernetes.io/${key}`]);

/** `rules` has read the policies. */
export function ruleChangesOf(cluster: Cluster, rules: RulesInForce): RuleChange[] {
  const params = paramsOf(rules);
  return cluster.changes.flatMap((change) => {
    const reach = reachAsPolicy(change, params, rules.policies !== undefined) ?? reachAsBuiltIn(change);
    return reach && touches(change, ...(reach.paths ?? [])) ? { change, ...reach } : [];
  });
}

type Reach = Omit<RuleChange, "change">;

function reachAsPolicy(change: ObjectChange, params: readonly Param[], hasPolicies: boolean): Reach | undefined {
  const { ref, action } = change;
  if (isPolicyKind(ref)) {
    const loosens = action === "delete" && ref.kind.startsWith("Validating");
    return loosens ? undefined : { namespace: undefined, paths: [SPEC], isOfPolicy: true };
  }
  if (isParam(change, params)) return { namespace: undefined, paths: [[]], isOfPolicy: true };
  if (!hasPolicies || !sameKind(ref, NAMESPACE_KIND) || action !== "update") return undefined;
  return { namespace: ref.name, paths: [LABELS, ["metadata", "annotations"]], isOfPolicy: true };
}

function reachAsBuiltIn({ ref, action }: ObjectChange): Reach | undefined {
  const { namespace, name } = ref;
  if (sameKind(ref, NAMESPACE_KIND) && action === "update")
    return { namespace: name, paths: ENFORCE, isOfPolicy: false };
  const isLimit = sameKind(ref, LIMIT_RANGE) || (sameKind(ref, RESOURCE_QUOTA) && action !== "delete");
  if (isLimit) return { namespace, paths: [SPEC], isOfPolicy: false };
  return isClass(ref) && action === "delete" ? { namespace: undefined, isOfPolicy: false } : undefined;
}

interface Param {
  readonly kind: string;
  /** Absent where a selector picks them. */
  readonly name: string | undefined;
}

function paramsOf(rules: RulesInForce): Param[] {
  return [VALIDATING, MUTATING].flatMap((kinds) => {
    const policies = new Map(rules.objects("after", kinds.policy).map((policy) => [refOf(policy).name, policy]));
    return rules.objects("after", kinds.binding).flatMap((binding) => {
      const kind = paramKindOf(policies.get(digString(binding, "spec", "policyName") ?? "") ?? {});
      const paramRef = digObject(binding, "spec", "paramRef");
      return kind && paramRef ? { kind: kindKey(kind), name: digString(paramRef, "name") || undefined } : [];
    });
  });
}

function isParam(change: ObjectChange, params: readonly Param[]): boolean {
  const { ref } = change;
  const own = params.filter(({ kind }) => kind === kindKey(ref));
  return own.some(({ name }) => name === undefined || (name === ref.name && !onlyRelabels(change)));
}

/** Those that a refusal names, or else all that reach the namespace. */
export function blameFor(refusals: readonly string[], changes: readonly RuleChange[], namespace?: string): Blame[] {
  const near = changes.filter((one) => one.namespace === undefined || one.namespace === namespace);
  const words = new Set(refusals.join(" ").split(/[\s():,]+/));
  const named = near.filter(({ change: { ref } }) => words.has(ref.name) || (isClass(ref) && words.has(ref.kind)));
  return named.length > 0 ? named : near;
}

function isClass(kind: KindRef): boolean {
  return sameKind(kind, PRIORITY_CLASS) || sameKind(kind, RUNTIME_CLASS);
}
