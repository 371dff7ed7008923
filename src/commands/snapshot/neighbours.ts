import { VALIDATING } from "../../apiserver/admission/policy/kinds.js";
import { scopeOf } from "../../apiserver/rbac/resources.js";
import { classesOf } from "../../consequences/admission/trial.js";
import { liveNeighbours } from "../../consequences/neighbours.js";
import { API_SERVICE, referencesOf, WEBHOOK_CONFIGURATIONS } from "../../consequences/references.js";
import { WORKLOADS } from "../../consequences/workloads.js";
import type { Findings } from "../../diff/report.js";
import { consequencesOf } from "../../engine/consequences.js";
import { inNamespace, type KindRef, kindKey, SECRET_KIND, sameKind } from "../../object/identity.js";
import * as kinds from "../../object/kinds.js";
import { type LiveSource, unreadable } from "../../object/live-source.js";
import { builtinResource } from "../../schema/builtin/index.js";

/** What may depend on an object of the same namespace. */
const DEPENDENTS: readonly KindRef[] = [
  ...WORKLOADS,
  kinds.SERVICE,
  kinds.INGRESS,
  kinds.HTTP_ROUTE,
  kinds.GRPC_ROUTE,
  kinds.AUTOSCALER,
  kinds.DISRUPTION_BUDGET,
  kinds.NETWORK_POLICY,
  kinds.CLAIM,
  kinds.LIMIT_RANGE,
  kinds.RESOURCE_QUOTA,
];
const RBAC: readonly KindRef[] = [kinds.ROLE, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING];
const ROUTES: readonly KindRef[] = [kinds.INGRESS, kinds.HTTP_ROUTE, kinds.GRPC_ROUTE];
/** An edit to one of `edited` has consequences that depend on the `needed` of every namespace. */
const CLUSTER_WIDE: readonly { edited: readonly KindRef[]; needed: readonly KindRef[] }[] = [
  { edited: RBAC, needed: RBAC },
  { edited: [VALIDATING.policy, VALIDATING.binding, kinds.PRIORITY_CLASS, kinds.RUNTIME_CLASS], needed: WORKLOADS },
  { edited: [SECRET_KIND], needed: [kinds.GATEWAY] },
  { edited: [kinds.SERVICE, ...ROUTES], needed: [...ROUTES, ...WEBHOOK_CONFIGURATIONS, API_SERVICE] },
  { edited: [kinds.CLAIM, kinds.STATEFUL_SET], needed: [kinds.VOLUME, kinds.STORAGE_CLASS] },
];

const NOT_ASKED_FOR = unreadable("with --include-secrets, no Secret outside the input is saved");

/**
 * Reads what the consequences of these units need, which the source records. The manifests will be edited before they
 * are diffed, so it also reads what any edit of them is likely to need.
 */
export async function captureNeighbours(
  units: readonly Findings[],
  recording: LiveSource,
  includesSecrets: boolean,
): Promise<void> {
  const source = includesSecrets ? withoutSecrets(recording) : recording;
  const subjects = units.flatMap(({ state }) => state.subjects);
  const namespaces = new Set(subjects.flatMap(({ ref }) => scopeOf(ref) ?? []));
  const inputKinds = new Set(subjects.map(({ ref }) => kindKey(ref)));
  for (const namespace of namespaces) await captureKinds(DEPENDENTS, namespace, source);
  for (const { edited, needed } of CLUSTER_WIDE) {
    if (edited.some((kind) => inputKinds.has(kindKey(kind)))) await captureKinds(needed, undefined, source);
  }
  const references = subjects.flatMap(({ manifest, ref }) => referencesOf(inNamespace(manifest.object, ref.namespace)));
  const workloads = subjects.filter(({ ref }) => WORKLOADS.some((kind) => sameKind(kind, ref)));
  const classes = workloads.flatMap(({ manifest }) => classesOf(manifest.object));
  await liveNeighbours(source).get([...references.map(({ target }) => target), ...classes]);
  await consequencesOf(units, source);
}

async function captureKinds(
  wanted: readonly KindRef[],
  namespace: string | undefined,
  source: LiveSource,
): Promise<void> {
  async function capture(kind: KindRef): Promise<void> {
    const builtin = builtinResource(kind);
    const served = builtin ? undefined : await source.resource(kind);
    const resource = served?.state === "found" ? served.value : builtin;
    if (resource) await source.stream(resource, namespace, () => {});
  }
  await Promise.all(wanted.map(capture));
}

function withoutSecrets(source: LiveSource): LiveSource {
  return {
    ...source,
    async get(resource, names) {
      return sameKind(resource, SECRET_KIND) ? names.map(() => NOT_ASKED_FOR) : source.get(resource, names);
    },
  };
}
