import { listOf } from "../../apiserver/kinds/checks.js";
import type { Contents } from "../../diff/deletions.js";
import { groupBy } from "../../object/collections.js";
import { CRD_KIND, kindKey, NAMESPACE_KIND, refOf, sameKind } from "../../object/identity.js";
import { dig, digString } from "../../object/json.js";
import { CLAIM, VOLUME } from "../../object/kinds.js";
import { readableApiVersions } from "../../schema/crd-versions.js";
import { type Ending, endingsOf, isEnding } from "../cascade.js";
import { isUnforced, type ObjectChange } from "../change.js";
import type { Cluster } from "../cluster.js";
import { isOriginal } from "../contents.js";
import { type LostClaim, lostClaims } from "../lost-claims.js";
import { isCustomKind } from "../makers.js";
import { REPLICAS } from "../rollouts.js";
import type { Blame, ConsequenceRule, Finding } from "../rule.js";
import {
  capacityOf,
  type DoomedVolume,
  doomedVolumes,
  isRetained,
  RECLAIM_POLICY,
  RETENTION_POLICY,
} from "../volumes.js";
import { replicasOf } from "../workloads.js";

export const dataLoss: ConsequenceRule = {
  id: "data-loss",
  summary:
    "A volume is destroyed, or the objects of a CRD or a namespace are. The cause is a deletion, a recreate, the " +
    "deletion of an owner, or the scale-down of a StatefulSet that deletes its claims. A volume whose reclaim " +
    "policy is Retain is not lost. Where the policy or the objects could not be read, the loss is assumed.",
  advice:
    "To keep a volume, set its persistentVolumeReclaimPolicy to Retain first. To keep an object that leaves the " +
    "source, give it your tool's annotation against pruning. If the loss is meant, take a backup and approve it.",
  find,
};

const ITEMS_NAMED = 4;

/** Something that goes with a changed object. */
interface Loss {
  readonly change: ObjectChange;
  readonly phrase: string;
  readonly identity: readonly string[];
  /** What is not known of it, to follow the sentence. */
  readonly doubt?: string | undefined;
  readonly causes?: readonly Blame[];
}

type LostVolume = LostClaim & DoomedVolume;

async function find(cluster: Cluster): Promise<Finding[]> {
  const [volumes, namespaces, customResources] = await Promise.all([
    lostVolumes(cluster),
    ownedNamespaces(cluster),
    Promise.all(endingsAmong(cluster.changesOf(CRD_KIND)).map((crd) => objectsOfCrd(crd, cluster))),
  ]);
  // A volume that is itself deleted is nearer to the data than its claim.
  const ofClaims = volumes.filter(({ ref }) => !ref || !isEnding(cluster.changeOf(ref)));
  const losses = [
    ...[...groupBy(ofClaims, ({ change }) => change).values()].map((group) => lossOfVolumes(group, cluster)),
    ...namespaces,
    ...customResources.flat(),
    ...objectsOfNamespaces(volumes, cluster),
  ];
  return [
    ...cluster.changesOf(VOLUME).flatMap((change) => findingOfVolume(change) ?? []),
    ...[...groupBy(losses, ({ change }) => change).values()].map(findingOf),
  ];
}

function endingsAmong(changes: readonly ObjectChange[]): Ending[] {
  return changes.filter(isEnding);
}

async function lostVolumes(cluster: Cluster): Promise<LostVolume[]> {
  const lost = await lostClaims(cluster);
  const claims = lost.map(({ claim }) => claim);
  const volumes = await doomedVolumes(claims, cluster);
  return lost.flatMap((one, index) => {
    const volume = volumes[index];
    return volume ? { ...one, ...volume } : [];
  });
}

function lossOfVolumes(volumes: readonly [LostVolume, ...LostVolume[]], cluster: Cluster): Loss {
  const [{ change, size }] = volumes;
  const edited = volumes.flatMap(({ ref }) => (ref && cluster.changeOf(ref)) ?? []);
  const bySize = [...groupBy(volumes, (volume) => volume.size).values()];
  const isCertain = volumes.every((volume) => volume.isCertain);
  return {
    change,
    phrase: sameKind(change.ref, CLAIM) ? `its ${sized(size, "volume")}` : abridged(bySize.map(describeVolumes)),
    identity: volumes.map(({ claim, count }) => `${refOf(claim).name} ${count}`),
    doubt: isCertain ? undefined : "unless the reclaim policy is Retain, which is not known",
    causes: edited.map((volume) => ({ change: volume, paths: [RECLAIM_POLICY] })),
  };
}

function describeVolumes(volumes: readonly [LostVolume, ...LostVolume[]]): string {
  const [{ size }] = volumes;
  const count = volumes.reduce((sum, volume) => sum + volume.count, 0);
  const [what, claims] = count > 1 ? ["volumes", "claims"] : ["volume", "claim"];
  const isNamed = count <= ITEMS_NAMED && volumes.every(({ claim }) => claim.kind !== undefined);
  const names = volumes.map(({ claim }) => refOf(claim).name).sort();
  const which = isNamed ? `the ${claims} ${listOf(names, "and")}` : `${count} ${claims}`;
  return `the ${sized(size, what)} of ${which}`;
}

function findingOfVolume(change: ObjectChange): Finding | undefined {
  const { ref, before, after } = change;
  if (!before) return undefined;
  const data = `its ${capacityOf(before) ?? "disk"} of data`;
  const finding = { ref, severity: "danger", identity: [] } as const;
  if (isEnding(change)) {
    const effect = isUnforced(change) ? `which would delete ${data}` : `and ${data} with it`;
    const clause = `${verbOf(change)}, ${effect}`;
    return isRetained(before) ? undefined : { ...finding, clause, causes: [{ change }] };
  }
  const isKeptByPolicy = dig(before, "status", "phase") === "Released" && isRetained(before);
  if (!isKeptByPolicy || !after || isRetained(after)) return undefined;
  const clause = `has no claim and is no longer retained, so ${data} is deleted`;
  return { ...finding, clause, causes: [{ change, paths: [RECLAIM_POLICY] }] };
}

/** Such as those of a tenant. */
async function ownedNamespaces(cluster: Cluster): Promise<Loss[]> {
  const mayOwn = ({ ref }: Ending): boolean => ref.namespace === undefined && isCustomKind(ref);
  if (!endingsAmong(cluster.changes).some(mayOwn)) return [];
  const { after } = await cluster.list(NAMESPACE_KIND);
  const endings = await endingsOf(after, cluster);
  return after.flatMap((namespace, index) => {
    const change = endings[index];
    const { name } = refOf(namespace);
    return change ? { change, phrase: `everything in Namespace ${name}`, identity: [name] } : [];
  });
}

async function objectsOfCrd(change: Ending, cluster: Cluster): Promise<Loss[]> {
  const kind = digString(change.before, "spec", "names", "kind") ?? "";
  const { counts, isComplete } = change.contents ?? (await listedContents(change, kind, cluster));
  const count = counts[0]?.count ?? 0;
  const loss = { change, identity: ["objects"] };
  if (!cluster.isLive || !isComplete)
    return [{ ...loss, phrase: `every ${kind} in the cluster`, doubt: "though it is not known how many there are" }];
  return count > 0 ? [{ ...loss, phrase: counted(count, kind) }] : [];
}

/** The objects of a CRD that is recreated were not counted along with the deletions. */
async function listedContents({ before }: Ending, kind: string, cluster: Cluster): Promise<Contents> {
  const [apiVersion] = readableApiVersions(before);
  if (!apiVersion) return { counts: [], isComplete: false };
  const listing = await cluster.list({ apiVersion, kind });
  return { counts: [{ apiVersion, kind, count: listing.before.length }], isComplete: listing.isComplete };
}

function objectsOfNamespaces(volumes: readonly LostVolume[], cluster: Cluster): Loss[] {
  const originals = endingsAmong(cluster.changes).filter(({ ref, before }) => isOriginal(ref, before));
  const deleted = groupBy(originals, ({ ref }) => `${ref.namespace}/${kindKey(ref)}`);
  const withNearerLoss = new Set(volumes.map(({ change }) => change.ref.namespace));
  return endingsAmong(cluster.changesOf(NAMESPACE_KIND)).flatMap((change) => {
    const { name } = change.ref;
    const { counts = [], isComplete = false } = change.contents ?? {};
    // A claim counts by its volume.
    const held = counts.filter((kind) => !sameKind(kind, CLAIM));
    const holdsMore = held.some((kind) => kind.count > (deleted.get(`${name}/${kindKey(kind)}`)?.length ?? 0));
    if (withNearerLoss.has(name) && !holdsMore && isComplete) return [];
    const loss = { change, identity: ["objects"] };
    if (!cluster.isLive || !isComplete)
      return { ...loss, phrase: "everything in it", doubt: "though not all that it holds is known" };
    return held.length > 0 ? { ...loss, phrase: abridged(held.map(({ count, kind }) => counted(count, kind))) } : [];
  });
}

function findingOf(losses: readonly [Loss, ...Loss[]]): Finding {
  const [{ change }] = losses;
  const lost = losses.map(({ phrase }) => phrase).join(", and ");
  const doubts = losses.flatMap(({ doubt }) => doubt ?? []);
  const isOwnVolume = sameKind(change.ref, CLAIM);
  const along = isOwnVolume ? `and ${lost} with it` : `and with it ${lost}`;
  const effect = isUnforced(change) ? `which would delete ${lost}` : along;
  const paths = change.action === "update" ? [REPLICAS, ["spec", "ordinals"], RETENTION_POLICY] : [];
  return {
    ref: change.ref,
    severity: "danger",
    clause: [verbOf(change), change.action === "update" ? `which deletes ${lost}` : effect, ...doubts].join(", "),
    causes: [{ change, paths }, ...losses.flatMap(({ causes = [] }) => causes)],
    identity: losses.flatMap(({ identity }) => identity).sort(),
  };
}

function verbOf(change: ObjectChange): string {
  const { action, before = {}, after = {} } = change;
  if (isUnforced(change)) return "can only change by being deleted and created again";
  if (action === "delete") return "is deleted";
  if (action === "recreate") return "is deleted to be recreated";
  const from = replicasOf(before);
  const to = replicasOf(after);
  return to < from ? `scales from ${from} to ${to}` : "renumbers its Pods";
}

function sized(size: string | undefined, noun: string): string {
  return size === undefined ? noun : `${size} ${noun}`;
}

function counted(count: number, kind: string): string {
  return count === 1 ? `1 ${kind}` : `${count} ${kind} objects`;
}

function abridged(phrases: readonly string[]): string {
  return listOf(phrases.length > ITEMS_NAMED ? [...phrases.slice(0, ITEMS_NAMED), "more"] : phrases, "and");
}
