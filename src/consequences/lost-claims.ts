import { groupBy, uniqueBy } from "../object/collections.js";
import { CRD_KIND, NAMESPACE_KIND, objectKey, refOf, sameKind } from "../object/identity.js";
import { dig, digList, digObject, type JsonObject } from "../object/json.js";
import { CLAIM, POD, STATEFUL_SET } from "../object/kinds.js";
import { endingsOf, isEnding } from "./cascade.js";
import type { ObjectChange } from "./change.js";
import type { Cluster } from "./cluster.js";
import { isCustomKind } from "./makers.js";
import { ownersOf } from "./owners.js";
import { isCountKnown } from "./unknowns.js";
import { claimPrefixesOf, claimPrefixOf, deletesClaims, ordinalOf } from "./volumes.js";
import { replicasOf } from "./workloads.js";

/** A claim that goes, and the change nearest to it that brings that about. */
export interface LostClaim {
  readonly change: ObjectChange;
  /** Where the claims could not be read, a StatefulSet's template, without a kind, stands for `count` of them. */
  readonly claim: JsonObject;
  readonly count: number;
}

/** A range of a StatefulSet's Pods, without its end. */
interface Ordinals {
  readonly start: number;
  readonly end: number;
}

/** A StatefulSet that deletes the claims of the Pods that it had and does not keep. */
interface Shrinking {
  readonly change: ObjectChange;
  readonly statefulSet: JsonObject;
  readonly had: Ordinals;
  readonly kept: Ordinals;
}

export async function lostClaims(cluster: Cluster): Promise<LostClaim[]> {
  const shrinkings = cluster.changesOf(STATEFUL_SET).flatMap((change) => shrinkingOf(change, cluster) ?? []);
  const scopes = new Set([
    ...cluster.changes.filter(isEnding).flatMap(scopeOfDependents),
    ...shrinkings.map(({ change }) => change.ref.namespace),
  ]);
  const listings = await Promise.all([...scopes].map((namespace) => cluster.list(CLAIM, namespace)));
  const unlisted = new Set([...scopes].filter((_, index) => !listings[index]?.isComplete));
  const ended = cluster.changesOf(CLAIM).filter(isEnding);
  const all = [...ended.map(({ before }) => before), ...listings.flatMap(({ before }) => before).filter(isLasting)];
  const claims = uniqueBy(all, (claim) => objectKey(refOf(claim)));

  const endings = await endingsOf(claims, cluster);
  const byPrefix = groupBy(claims, (claim) => claimPrefixOf(refOf(claim)));
  const shed = new Map(shrinkings.flatMap((one) => claimsShedBy(one, byPrefix).map((claim) => [claim, one.change])));
  const seen = claims.flatMap((claim, index) => {
    const ending = endings[index];
    const change = ending?.before === claim ? ending : (shed.get(claim) ?? ending);
    return change ? { change, claim, count: 1 } : [];
  });
  const unseen = shrinkings.filter(({ change }) => unlisted.has(change.ref.namespace));
  return [...seen, ...unseen.flatMap((one) => templatesShedBy(one, byPrefix))];
}

/** The namespace in which an object may take claims along. Undefined stands for all. */
function scopeOfDependents({ ref }: ObjectChange): (string | undefined)[] {
  if (sameKind(ref, CLAIM)) return [];
  if (sameKind(ref, NAMESPACE_KIND)) return [ref.name];
  return ref.namespace !== undefined || sameKind(ref, CRD_KIND) || isCustomKind(ref) ? [ref.namespace] : [];
}

/** The claim of an ephemeral volume is meant to go with its Pod. */
function isLasting(claim: JsonObject): boolean {
  const isEphemeral = ownersOf(claim).some((owner) => owner.isController && sameKind(owner, POD));
  return !isEphemeral && !dig(claim, "metadata", "deletionTimestamp");
}

function shrinkingOf(change: ObjectChange, cluster: Cluster): Shrinking | undefined {
  const { before, after } = change;
  if (!before) return undefined;
  const had = ordinalsOf(before);
  const kept = after ? ordinalsOf(after) : had;
  if (isEnding(change)) {
    const none = { start: 0, end: 0 };
    return deletesClaims(before, "whenDeleted") ? { change, statefulSet: before, had, kept: none } : undefined;
  }
  if (!after || !deletesClaims(after, "whenScaled") || !isCountKnown(after, cluster)) return undefined;
  const shrinking = { change, statefulSet: before, had, kept };
  return countShed(shrinking) > 0 ? shrinking : undefined;
}

function ordinalsOf(statefulSet: JsonObject): Ordinals {
  const start = Number(dig(statefulSet, "spec", "ordinals", "start") ?? 0);
  return { start, end: start + replicasOf(statefulSet) };
}

function countShed({ had, kept }: Shrinking): number {
  const shared = Math.min(had.end, kept.end) - Math.max(had.start, kept.start);
  return had.end - had.start - Math.max(shared, 0);
}

type ClaimsByPrefix = ReadonlyMap<string, readonly JsonObject[]>;

function claimsShedBy({ change, statefulSet, had, kept }: Shrinking, byPrefix: ClaimsByPrefix): JsonObject[] {
  const claims = claimPrefixesOf(statefulSet).flatMap((prefix) => byPrefix.get(prefix) ?? []);
  return claims.filter((claim) => {
    const ordinal = ordinalOf(refOf(claim));
    const isIn = ({ start, end }: Ordinals): boolean => start <= ordinal && ordinal < end;
    const hasOtherOwner = ownersOf(claim).some((owner) => objectKey(owner) !== objectKey(change.ref));
    return isIn(had) && !isIn(kept) && !hasOtherOwner;
  });
}

function templatesShedBy(shrinking: Shrinking, byPrefix: ClaimsByPrefix): LostClaim[] {
  const { change, statefulSet } = shrinking;
  const seen = groupBy(claimsShedBy(shrinking, byPrefix), (claim) => claimPrefixOf(refOf(claim)));
  const prefixes = claimPrefixesOf(statefulSet);
  return digList(statefulSet, "spec", "volumeClaimTemplates").flatMap((template, index) => {
    const claim = { metadata: digObject(template, "metadata") ?? {}, spec: digObject(template, "spec") ?? {} };
    const count = countShed(shrinking) - (seen.get(prefixes[index] ?? "")?.length ?? 0);
    return count > 0 ? { change, claim, count } : [];
  });
}
