// Which workloads of a namespace find no room for their Pods.

import type { Standing } from "../../apiserver/admission/quota/room.js";
import { groupBy } from "../../object/collections.js";
import { describeRef, objectKey, refOf, sameKind } from "../../object/identity.js";
import { dig, type JsonObject } from "../../object/json.js";
import { CRON_JOB, DEPLOYMENT, JOB, POD, RESOURCE_QUOTA } from "../../object/kinds.js";
import type { Sides } from "../change.js";
import type { Cluster } from "../cluster.js";
import { isActive, workloadOf } from "../pod-owners.js";
import { hasFinished, LONG_RUNNING } from "../rollouts.js";
import { isCountKnown } from "../unknowns.js";
import type { Candidate } from "./candidates.js";
import { podCountOf } from "./demand.js";
import { type Fleet, MOST_IMAGINED, QuotaRoom, type Shortage } from "./quota-room.js";
import type { RulesInForce, Side } from "./rules-in-force.js";
import { standingsOf } from "./standings.js";
import { tryPods } from "./trial.js";

export interface Shortfall extends Shortage {
  /** How many Pods are never created. */
  readonly missing: number;
}

/** A CronJob names its Jobs after the minute. */
const SCHEDULED_JOB = /-\d{8}$/;

/** The Pods and quotas of one namespace. */
export class NamespaceRoom {
  private readonly byWorkload: ReadonlyMap<string, readonly JsonObject[]>;

  private constructor(
    private readonly namespace: string,
    private readonly pods: readonly JsonObject[],
    private readonly cluster: Cluster,
    private readonly rules: RulesInForce,
  ) {
    this.byWorkload = groupBy(pods.filter(isActive), (pod) => objectKey(workloadOf(pod)));
  }

  /** Undefined for a namespace without quotas. */
  static async read(namespace: string, cluster: Cluster, rules: RulesInForce): Promise<NamespaceRoom | undefined> {
    if (rules.objects("after", { ...RESOURCE_QUOTA, namespace }).length === 0) return undefined;
    const { before } = await cluster.list(POD, namespace);
    return new NamespaceRoom(namespace, before, cluster, rules);
  }

  standings(side: Side): Map<JsonObject, Standing> {
    const quotas = this.rules.objects(side, { ...RESOURCE_QUOTA, namespace: this.namespace });
    return standingsOf(quotas, this.pods, this.cluster, side);
  }

  /** `admitted` gives a Pod of each workload that nothing else refuses. */
  shortfalls(admitted: ReadonlyMap<Candidate, JsonObject>): Map<Candidate, Shortfall> {
    const existing = [...admitted.keys()].flatMap((candidate) => this.podsOf(candidate));
    const before = new QuotaRoom(this.standings("before"));
    const room = new QuotaRoom(this.standings("after"));
    for (const one of [before, room]) {
      one.countAtLeast(existing);
      one.release(this.pods.filter(isPassing));
    }
    room.release(this.leavingPods());
    const fleets = new Map([...admitted].map(([candidate, pod]) => [candidate, this.fleetOf(candidate, pod)]));
    for (const [{ ref }, fleet] of fleets) if (fleet && sameKind(ref, DEPLOYMENT)) room.scaleOld(fleet);
    room.play([...fleets.values()].filter((fleet) => fleet !== undefined));

    const shortfalls = new Map<Candidate, Shortfall>();
    for (const [candidate, pod] of admitted) {
      const fleet = fleets.get(candidate);
      const missing = fleet ? fleet.demand.wanted - fleet.settled : 1;
      if (missing === 0) continue;
      const shortage = fleet ? room.shortageFor(pod) : this.shortageOfNext(candidate, pod, { before, after: room });
      if (shortage) shortfalls.set(candidate, { ...shortage, missing });
    }
    return shortfalls;
  }

  private fleetOf(candidate: Candidate, pod: JsonObject): Fleet | undefined {
    const { demand, after } = candidate;
    if (!demand || demand.type === "run" || !isCountKnown(after, this.cluster)) return undefined;
    const staying = this.podsOf(candidate).slice(0, demand.wanted);
    const settled = Math.min(demand.kept, staying.length);
    return { demand, pod, old: staying.slice(settled), settled };
  }

  /** For the next Pod of a Job or a CronJob, or for one that takes the place of a Pod that runs. */
  private shortageOfNext(candidate: Candidate, pod: JsonObject, rooms: Sides<QuotaRoom>): Shortage | undefined {
    if (candidate.demand?.type === "run") return rooms.after.shortageFor(pod);
    const [replaced] = this.podsOf(candidate);
    if (!replaced && !sameKind(candidate.ref, CRON_JOB)) return undefined;
    const shortage = rooms.after.shortageFor(pod, replaced);
    return shortage && !this.lackedRoom(candidate, rooms.before, replaced) ? shortage : undefined;
  }

  private lackedRoom({ before }: Candidate, room: QuotaRoom, replaced: JsonObject | undefined): boolean {
    return (
      before !== undefined && room.shortageFor(tryPods(before, this.rules, "before").object, replaced) !== undefined
    );
  }

  /** Those of the workloads that are deleted or scaled down. */
  private leavingPods(): JsonObject[] {
    const changes = this.cluster.changesOf(...LONG_RUNNING).filter(({ ref }) => ref.namespace === this.namespace);
    return changes.flatMap(({ ref, before, after }) => {
      if (sameKind(ref, POD) || !before) return [];
      return this.podsOf({ ref, before }).slice(after ? podCountOf(after) : 0);
    });
  }

  /** Where none can be seen, they are taken to be as the stored workload asks. */
  private podsOf({ ref, before }: Pick<Candidate, "ref" | "before">): readonly JsonObject[] {
    const seen = this.byWorkload.get(objectKey(ref));
    if (seen || !before || !LONG_RUNNING.some((kind) => sameKind(kind, refOf(before)))) return seen ?? [];
    const count = reportsNoPods(before) ? 0 : podCountOf(before);
    if (count > MOST_IMAGINED) {
      this.cluster.gaps.add(`${describeRef(ref)} has too many replicas to hold against a quota`);
    }
    const { object, refusals } = tryPods(before, this.rules, "before");
    return refusals.length > 0 ? [] : Array.from({ length: Math.min(count, MOST_IMAGINED) }, () => object);
  }
}

function reportsNoPods({ status }: JsonObject): boolean {
  const count = dig(status, "replicas") ?? dig(status, "currentNumberScheduled");
  return dig(status, "observedGeneration") !== undefined && !count;
}

/** It gives its room back by itself: it is terminating, or is of one run of a CronJob. */
function isPassing(pod: JsonObject): boolean {
  const owner = workloadOf(pod);
  return !hasFinished(pod) && (!isActive(pod) || (sameKind(owner, JOB) && SCHEDULED_JOB.test(owner.name)));
}
