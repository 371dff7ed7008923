import { describeExcess } from "../../apiserver/admission/quota/room.js";
import { describeRef, refOf } from "../../object/identity.js";
import { dig, type JsonObject } from "../../object/json.js";
import { PRIORITY_CLASS, RESOURCE_QUOTA } from "../../object/kinds.js";
import { type Candidate, candidatesOf } from "../admission/candidates.js";
import { mutatingWebhookOn } from "../admission/mutators.js";
import { blameFor, type RuleChange, ruleChangesOf } from "../admission/rule-changes.js";
import { RulesInForce } from "../admission/rules-in-force.js";
import { NamespaceRoom, type Shortfall } from "../admission/shortages.js";
import { accountOf, classesOf, type Trial, tryPods } from "../admission/trial.js";
import type { Cluster } from "../cluster.js";
import type { Blame, ConsequenceRule, Finding } from "../rule.js";
import { templatePathOf } from "../workloads.js";

export const podsRefused: ConsequenceRule = {
  id: "pods-refused",
  summary:
    "The server takes a workload and then refuses its Pods: for Pod Security, a ResourceQuota, a LimitRange, an " +
    "admission policy, or a PriorityClass or RuntimeClass that is missing. It is a danger where a rollout stalls or " +
    "no Pod starts. It is a caution where a scale-up falls short, or where Pods that run now could not be created " +
    "again, as after a change to those rules.",
  advice:
    "Change the template or the rule that the message names. A rollout that only lacks room for its surge goes " +
    "through with maxUnavailable of 1 or more.",
  find,
};

const REFUSALS_SAID = 2;

interface Context {
  readonly cluster: Cluster;
  readonly rules: RulesInForce;
  readonly ruleChanges: readonly RuleChange[];
}

async function find(cluster: Cluster): Promise<Finding[]> {
  const rules = new RulesInForce(cluster);
  await rules.readPolicies([]);
  const ruleChanges = ruleChangesOf(cluster, rules);
  const byNamespace = await candidatesOf(cluster, ruleChanges);
  if (byNamespace.size === 0) return [];
  await readRules(byNamespace, rules);
  const context = { cluster, rules, ruleChanges };
  const findings = [...byNamespace].map(([namespace, candidates]) => findIn(namespace, candidates, context));
  return (await Promise.all(findings)).flat();
}

async function readRules(byNamespace: ReadonlyMap<string, readonly Candidate[]>, rules: RulesInForce): Promise<void> {
  const candidates = [...byNamespace.values()].flat();
  const workloads = candidates.flatMap(({ before, after }) => (before ? [before, after] : [after]));
  const namespaces = [...byNamespace.keys()];
  await rules.readPolicies(candidates.map(({ ref }) => ref));
  const accounts = rules.policies ? workloads.map(accountOf) : [];
  await Promise.all([
    rules.readNamespaces(namespaces),
    rules.readObjects([...workloads.flatMap(classesOf), ...accounts]),
  ]);
  // Only a quota's scope or a policy can mind which class is the default.
  const quotas = namespaces.flatMap((namespace) => rules.objects("after", { ...RESOURCE_QUOTA, namespace }));
  if (rules.policies || quotas.some((quota) => dig(quota, "spec", "scopeSelector"))) {
    await rules.readLists([PRIORITY_CLASS]);
  }
}

async function findIn(namespace: string, candidates: readonly Candidate[], context: Context): Promise<Finding[]> {
  const { cluster, rules } = context;
  const room = await NamespaceRoom.read(namespace, cluster, rules);
  const standings = room?.standings("after");
  const admitted = new Map<Candidate, JsonObject>();
  const findings: Finding[] = [];
  for (const candidate of candidates) {
    const makesOwner = ["create", "rollout"].includes(candidate.demand?.type ?? "");
    const trial = tryPods(candidate.after, rules, "after", makesOwner ? standings : undefined);
    if (trial.refusals.length === 0) admitted.set(candidate, trial.object);
    const old = oldTrialOf(candidate, trial, rules);
    for (const doubt of trial.doubts.filter((one) => !old?.doubts.includes(one))) {
      cluster.gaps.add(`the Pods of ${describeRef(candidate.ref)} ${doubt}`);
    }
    // What could not be restarted before is no worse off.
    if (trial.refusals.length === 0 || (old && old.refusals.length > 0)) continue;
    findings.push(await refusedFinding(candidate, trial, context));
  }
  const shortfalls = [...(room?.shortfalls(admitted) ?? [])];
  return [...findings, ...shortfalls.map(([candidate, shortfall]) => shortFinding(candidate, shortfall, context))];
}

/** Undefined where it does not matter how things stood, as Pods are needed now. */
function oldTrialOf({ demand, before }: Candidate, trial: Trial, rules: RulesInForce): Trial | undefined {
  const isClear = trial.refusals.length + trial.doubts.length === 0;
  return demand || !before || isClear ? undefined : tryPods(before, rules, "before");
}

async function refusedFinding(candidate: Candidate, trial: Trial, context: Context): Promise<Finding> {
  const { refusals, object } = trial;
  const more = refusals.length > REFUSALS_SAID ? ` (and ${refusals.length - REFUSALS_SAID} more)` : "";
  const webhook = await mutatingWebhookOn(object, context.cluster, context.rules);
  const proviso = webhook ? `, unless the mutating webhook ${webhook} mends them` : "";
  const what = `its ${object.kind}s`;
  const reasons = `${refusals.slice(0, REFUSALS_SAID).join("; ")}${more}`;
  return {
    ref: candidate.ref,
    severity: candidate.demand && !webhook ? "danger" : "caution",
    clause: `has ${what} refused${timeOf(candidate)}${proviso}: ${reasons}`,
    causes: causesOf(candidate, refusals, context),
    identity: [candidate.demand?.type ?? "restart", ...trial.grounds],
  };
}

function timeOf({ demand, ref }: Candidate): string {
  if (ref.kind === "CronJob") return " from its next run";
  if (!demand) return " when they are next created";
  return demand.type === "rollout" ? ", so its rollout stalls" : "";
}

function shortFinding(candidate: Candidate, shortfall: Shortfall, context: Context): Finding {
  const { demand } = candidate;
  const { quota, excesses, missing } = shortfall;
  const title = `ResourceQuota ${refOf(quota).name}`;
  const isCounted = demand !== undefined && demand.type !== "run" && missing < demand.wanted;
  const what = isCounted ? `${missing} of its ${demand.wanted} Pods` : "its Pods";
  const need = excesses.map(describeExcess).join(", and ");
  const fallsShort = isCounted && demand.type !== "rollout";
  return {
    ref: candidate.ref,
    severity: demand && !fallsShort ? "danger" : "caution",
    clause: `has ${what} refused${timeOf(candidate)}: ${title} has no room for ${need}`,
    causes: causesOf(candidate, [title], context),
    identity: [demand?.type ?? "restart", title, ...excesses.map(({ resource }) => resource)],
  };
}

function causesOf({ ref, change, demand }: Candidate, refusals: readonly string[], context: Context): Blame[] {
  const own = change ? [{ change, paths: demand?.paths ?? [templatePathOf(ref)] }] : [];
  return [...own, ...blameFor(refusals, context.ruleChanges, ref.namespace)];
}
