// Takes what a controller would create through the server's write path.

import type { Standing } from "../../apiserver/admission/quota/room.js";
import type { Refusal } from "../../apiserver/outcome.js";
import type { ClusterView, ListRequest } from "../../apiserver/request.js";
import { write } from "../../apiserver/write.js";
import { sentence } from "../../diff/comparison.js";
import { amountsIn, times, wholeQuantity } from "../../object/amounts.js";
import { type ObjectRef, refOf, sameKind } from "../../object/identity.js";
import { dig, digList, digString, isObject, type JsonObject } from "../../object/json.js";
import { POD, PRIORITY_CLASS, RUNTIME_CLASS, SERVICE_ACCOUNT } from "../../object/kinds.js";
import { found, type Lookup } from "../../object/live-source.js";
import { followPath, formatPath } from "../../object/path.js";
import { builtinType } from "../../schema/builtin/index.js";
import { textAt } from "../fields.js";
import { holdsUnknown } from "../unknowns.js";
import { podSpecOf } from "../workloads.js";
import { type Create, createsOf } from "./controllers.js";
import type { RulesInForce, Side } from "./rules-in-force.js";

export interface Trial {
  /** The first create that is refused. Without a refusal, the Pod as it is stored. */
  readonly object: JsonObject;
  /** As clauses. No Pod is refused here for want of room in a quota. */
  readonly refusals: readonly string[];
  /** The field or the policy behind each refusal. */
  readonly grounds: readonly string[];
  /** Why it may be refused all the same, as clauses. */
  readonly doubts: readonly string[];
}

const NAMED_RULE = /\w+AdmissionPolicy [\w.-]+/;
const ENDLESS = wholeQuantity(Number.MAX_SAFE_INTEGER);
const TOKEN_VOLUME = "kube-api-access-x7k2p";
const TOKEN_MOUNT = { name: TOKEN_VOLUME, readOnly: true, mountPath: "/var/run/secrets/kubernetes.io/serviceaccount" };

/** The classes that the Pods of a workload name. */
export function classesOf(workload: JsonObject): ObjectRef[] {
  const spec = podSpecOf(workload);
  const refs = [
    { ...PRIORITY_CLASS, name: textAt(spec, "priorityClassName") },
    { ...RUNTIME_CLASS, name: textAt(spec, "runtimeClassName") },
  ];
  return refs.filter(({ name }) => name !== "" && !holdsUnknown(name));
}

export function accountOf(workload: JsonObject): ObjectRef {
  const name = textAt(podSpecOf(workload), "serviceAccountName") || "default";
  return { ...SERVICE_ACCOUNT, namespace: refOf(workload).namespace, name };
}

/** `standings` are given where a new ReplicaSet or Job has to fit a quota on their number. */
export function tryPods(
  workload: JsonObject,
  rules: RulesInForce,
  side: Side,
  standings?: ReadonlyMap<JsonObject, Standing>,
): Trial {
  const view = { ...rules.view(side), list: (request: ListRequest) => listFor(workload, request, rules, side) };
  const doubts: string[] = [];
  let last = workload;
  for (const create of createsOf(workload)) {
    const isPod = sameKind(refOf(create.object), POD);
    // Only a policy or a quota has more to say to a ReplicaSet than to its Deployment.
    if (!isPod && !rules.policies && !standings) continue;
    const object = isPod && rules.policies ? withToken(create.object, view) : create.object;
    const standingOf = (quota: JsonObject): Standing => (!isPod && standings?.get(quota)) || endless(quota);
    const trial = tryCreate({ ...create, object }, { ...view, standingOf });
    doubts.push(...trial.doubts);
    if (trial.refusals.length > 0) return { ...trial, doubts };
    last = trial.object;
  }
  return { object: last, refusals: [], grounds: [], doubts };
}

function tryCreate({ object: sent, user }: Create, view: ClusterView): Trial {
  const type = builtinType(refOf(sent), view.serverVersion);
  if (!type) return { object: sent, refusals: [], grounds: [], doubts: [] };
  const request = { type, object: sent, live: undefined, clusterView: { ...view, user } };
  const { object, refusals, effects } = write(request, { merged: false, strict: false });
  const isOpen = ({ path, cause }: Refusal): boolean =>
    holdsUnknown(cause === "forbidden" ? (followPath(sent, path).value ?? null) : sent);
  const ofPolicies = effects.filter(
    ({ kind, step, reason }) => kind === "unknown" && step === "policy" && /denied/.test(reason),
  );
  const certain = refusals.filter((refusal) => !isOpen(refusal));
  return {
    object,
    refusals: certain.map(clauseOf),
    grounds: certain.map(({ path, reason }) => NAMED_RULE.exec(reason)?.[0] ?? formatPath(path)),
    doubts: [
      ...ofPolicies.map(({ reason }) => reason),
      ...(refusals.some(isOpen) ? ["depend on values that are not known"] : []),
    ],
  };
}

function clauseOf({ path, reason }: Refusal): string {
  return path.length > 0 ? sentence(path, reason) : `each ${reason}`;
}

/** The room that is left is a matter of all workloads together. */
function endless(quota: JsonObject): Standing {
  const names = [...amountsIn(dig(quota, "spec", "hard")).keys()];
  const hard = new Map(names.map((name) => [name, ENDLESS]));
  return { hard, used: times(hard, 0), uncounted: [] };
}

/** A plugin lists a kind to find one object of it, which was read by its name. */
function listFor(
  workload: JsonObject,
  request: ListRequest,
  rules: RulesInForce,
  side: Side,
): Lookup<readonly JsonObject[]> {
  if (request.name !== undefined) return rules.list(side, request);
  if (sameKind(request, SERVICE_ACCOUNT)) {
    // An account that is missing is a broken reference, or is about to be made.
    const { name, namespace = "" } = accountOf(workload);
    const [account = { metadata: { name, namespace } }] = rules.objects(side, accountOf(workload));
    return found([account]);
  }
  const named = classesOf(workload).find((ref) => sameKind(ref, request));
  return rules.list(side, named ?? request);
}

/** The server draws the volume's name, so the model leaves it out. A policy would see it, though. */
function withToken(pod: JsonObject, view: ClusterView): JsonObject {
  const spec = podSpecOf(pod);
  const accounts = view.list(SERVICE_ACCOUNT);
  const [account] = accounts.state === "found" ? accounts.value : [];
  const volumes = digList(spec, "volumes");
  const hasToken = volumes.some((volume) => digString(volume, "name")?.startsWith("kube-api-access-"));
  if (hasToken || (spec.automountServiceAccountToken ?? account?.automountServiceAccountToken) === false) return pod;
  const mounted = (list: string): JsonObject[] =>
    digList(spec, list)
      .filter(isObject)
      .map((container) => {
        const mounts = digList(container, "volumeMounts");
        const isTaken = mounts.some((mount) => dig(mount, "mountPath") === TOKEN_MOUNT.mountPath);
        return isTaken ? container : { ...container, volumeMounts: [...mounts, TOKEN_MOUNT] };
      });
  const token = { name: TOKEN_VOLUME, projected: { sources: [{ serviceAccountToken: { path: "token" } }] } };
  const containers = { containers: mounted("containers"), initContainers: mounted("initContainers") };
  return { ...pod, spec: { ...spec, ...containers, volumes: [...volumes, token] } };
}
