import { uniqueBy } from "../../object/collections.js";
import { CRD_KIND, groupOf, type KindRef, kindKey, NAMESPACE_KIND } from "../../object/identity.js";
import { digList, digString } from "../../object/json.js";
import { AUTOSCALER, EVENT } from "../../object/kinds.js";
import type { ApiResource, LiveSource, ServedKinds } from "../../object/live-source.js";
import type { Unchecked } from "../../report/status-report.js";
import { builtinResource, builtinType } from "../../schema/builtin/index.js";
import { DEPLOYER_KINDS, namespacesDeployedBy } from "../../status/deployers.js";
import { type Inventory, type Item, targetOf, WORKLOAD_KINDS } from "../../status/inventory.js";
import { operatorOf, RBAC_KINDS, statusWritersOf } from "../../status/operator.js";
import { awaitsOperator, hasNoReadyPod } from "../../status/operator-outage.js";
import { recordedVersion } from "../../status/rules/version-skew.js";
import { CAUSE_KINDS } from "../../status/stuck/descent.js";
import { isUnfinished, ROLLOUT_KINDS } from "../../status/stuck/progress.js";
import { slimmedForHealth } from "./health.js";
import { createReader, type Reader, slimmed } from "./reader.js";

export interface StatusScope {
  /** The kinds to check. */
  readonly resources: readonly ApiResource[];
  /** Undefined for all. */
  readonly namespace: string | undefined;
  /** Also checks the Namespace object itself, where it can be read. */
  readonly withNamespace?: boolean;
  /** Keeps every status, and not only those that a rule could fault. */
  readonly withHealth?: boolean | undefined;
}

/** From a workload to its top owner. */
const OWNER_LEVELS = 4;

/** Reads the objects in scope, and whatever the rules hold them against. */
export async function gatherInventory(source: LiveSource, served: ServedKinds, scope: StatusScope): Promise<Inventory> {
  const reader = createReader(source, served, scope.withHealth ? slimmedForHealth : slimmed);
  const { namespace } = scope;
  await Promise.all([
    ...scope.resources.map((resource) => reader.list(resource, namespace, isMetadataEnough(resource, scope))),
    ...[...ROLLOUT_KINDS, AUTOSCALER].map((kind) => reader.list(kind, namespace)),
    scope.withNamespace && namespace ? reader.get(NAMESPACE_KIND, [namespace]) : undefined,
  ]);
  const namespaces = await readDeployed(reader, namespace);
  const starts = new Set([...ROLLOUT_KINDS, AUTOSCALER].map(kindKey));
  let followed = reader.items().filter((item) => starts.has(item.kindKey));
  for (let level = 0; level < OWNER_LEVELS && followed.length > 0; level++) {
    const related = relatedKinds(followed);
    await Promise.all(related.map((kind) => reader.list(kind, namespace, needsOnlyMetadata(kind))));
    const keys = new Set(related.map(kindKey));
    followed = reader.items().filter((item) => item.isCustom && keys.has(item.kindKey));
  }
  const customKinds = uniqueBy(
    reader.items().filter(({ isCustom }) => isCustom),
    (item) => item.kindKey,
  );
  const crdNames = customKinds.map((item) => `${reader.resourceOf(item)?.plural}.${groupOf(item.apiVersion)}`);
  await reader.get(CRD_KIND, crdNames);
  await Promise.all(namespaces.map((one) => readCauses(reader, one)));
  return withOperators(reader, namespace);
}

/** Pods and events are many, so they are read only where a workload lacks pods. */
async function readCauses(reader: Reader, namespace: string | undefined): Promise<void> {
  const isHere = (item: Item): boolean => namespace === undefined || item.namespace === namespace;
  if (!reader.items().some((item) => isHere(item) && isUnfinished(item))) return;
  await Promise.all([...CAUSE_KINDS, ...DEPLOYER_KINDS].map((kind) => reader.list(kind, namespace)));
}

/** An Application or a Flux object often deploys outside its own namespace. Gives each namespace that was read. */
async function readDeployed(reader: Reader, namespace: string | undefined): Promise<(string | undefined)[]> {
  if (namespace === undefined) return [namespace];
  const namespaces = [...new Set([namespace, ...reader.items().flatMap(namespacesDeployedBy)])];
  await Promise.all(namespaces.flatMap((one) => ROLLOUT_KINDS.map((kind) => reader.list(kind, one))));
  return namespaces;
}

/** Few objects record a version or wait for their operator, so RBAC and other namespaces are read only for those. */
async function withOperators(reader: Reader, namespace: string | undefined): Promise<Inventory> {
  let inventory = reader.inventory();
  const dependent = inventory.items.filter((item) => recordedVersion(item) || awaitsOperator(item, inventory));
  const mayBeOperatorDown =
    inventory.items.some(({ isCustom }) => isCustom) &&
    WORKLOAD_KINDS.some((kind) => inventory.ofKind(kind).some(hasNoReadyPod));
  if (dependent.length === 0 && !mayBeOperatorDown) return inventory;
  await Promise.all(RBAC_KINDS.map((kind) => reader.list(kind, namespace)));
  const listWorkloads = (scope: string | undefined) =>
    Promise.all(WORKLOAD_KINDS.map((kind) => reader.list(kind, scope)));
  inventory = reader.inventory();
  if (namespace === undefined) return inventory;
  const operated = mayBeOperatorDown ? inventory.items.filter(({ isCustom }) => isCustom) : dependent;
  const operatorNamespaces = new Set(
    operated.flatMap((item) => statusWritersOf(item, inventory).map((account) => account.split("/")[0])),
  );
  await Promise.all([...operatorNamespaces].map(listWorkloads));
  inventory = reader.inventory();
  if (dependent.filter(recordedVersion).every((item) => operatorOf(item, inventory))) return inventory;
  await listWorkloads(undefined);
  return reader.inventory();
}

/** The kinds of the items' custom owners, and of the autoscalers' targets. */
function relatedKinds(items: readonly Item[]): KindRef[] {
  const distinct = (kinds: KindRef[]) => uniqueBy(kinds, ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
  const owners = items
    .flatMap(({ object }) => digList(object, "metadata", "ownerReferences"))
    .map((owner) => ({ apiVersion: digString(owner, "apiVersion") ?? "", kind: digString(owner, "kind") ?? "" }));
  const targets = items.filter(({ kind }) => kind === AUTOSCALER.kind).map(targetOf);
  return [...distinct(owners).filter((kind) => !builtinResource(kind)), ...distinct(targets)];
}

/** A kind without a status can only be stuck in deletion. So no Secret's data is asked for, and no CRD that is not needed. */
export function needsOnlyMetadata(kind: KindRef): boolean {
  if (kindKey(kind) === EVENT.kind) return false;
  const type = builtinType(kind);
  return type !== undefined && (!type.schema.properties?.has("status") || kind.kind === CRD_KIND.kind);
}

function isMetadataEnough(kind: KindRef, { withHealth }: StatusScope): boolean {
  return needsOnlyMetadata(kind) && !(withHealth && kind.kind === CRD_KIND.kind);
}

export function unreadKinds(
  inventory: Inventory,
  resources: readonly ApiResource[],
  namespace: string | undefined,
  served: ServedKinds | undefined,
): Unchecked[] {
  const unread = resources.flatMap((resource) => {
    const reason = inventory.gap(resource, namespace);
    return reason ? { what: kindKey(resource), reason } : [];
  });
  return [...unread, ...(served?.unlisted ?? [])];
}

/** The objects to check. The others in the inventory are only there to hold them against. */
export function itemsInScope({ items }: Inventory, { resources, namespace, withNamespace }: StatusScope): Item[] {
  const keys = new Set(resources.map(kindKey));
  return items.filter((item) => {
    const isTheNamespace = item.name === namespace && item.kindKey === kindKey(NAMESPACE_KIND);
    if (withNamespace && isTheNamespace) return true;
    return keys.has(item.kindKey) && (namespace === undefined || item.namespace === namespace);
  });
}
