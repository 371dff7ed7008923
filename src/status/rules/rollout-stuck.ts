import { uniqueBy } from "../../object/collections.js";
import { bareRef, objectKey } from "../../object/identity.js";
import { JOB, POD } from "../../object/kinds.js";
import { createdAt } from "../ages.js";
import type { Item } from "../inventory.js";
import { lineageOf } from "../lineage.js";
import type { Rule, Subject } from "../rule.js";
import { cureOf } from "../stuck/cures.js";
import { otherRunsOf, podOwnerOf } from "../stuck/descent.js";
import { conditionOf } from "../stuck/obstacle.js";
import { isUnfinished, podCountsOf, surrenderOf } from "../stuck/progress.js";
import { obstacleOf } from "../stuck/why-stuck.js";

/** A workload that lacks pods for a reason has that reason given here, once, however many pods share it. */
export const rolloutStuck: Rule = (subject) => {
  const { item, inventory } = subject;
  if (!isUnfinished(item) || isSuperseded(subject)) return undefined;
  const obstacle = obstacleOf(item, inventory);
  if (!obstacle) return undefined;
  const { cause, canRecover, holder, since, evidence } = obstacle;
  const pods = evidence.map((field) => field.item).filter(({ kind }) => kind === POD.kind);
  const way = [...lineageOf(item, inventory), item, podOwnerOf(item, inventory), ...pods, holder];
  return {
    message: `${stateOf(item)}: ${obstacle.message}`,
    since,
    isDated: true,
    evidence,
    cure: cureOf(obstacle, subject),
    stuck: { cause, canRecover, trail: uniqueBy(way, objectKey).map(bareRef) },
  };
};

function stateOf(workload: Item): string {
  const hasGivenUp = surrenderOf(workload) !== undefined;
  if (workload.kind === JOB.kind) return hasGivenUp ? "it has failed" : "it cannot finish";
  const { wanted, ready, updated } = podCountsOf(workload);
  const state =
    ready < wanted ? `${ready} of ${wanted} pods are ready` : `its rollout stands at ${updated} of ${wanted} pods`;
  return hasGivenUp ? `${state}, and it is past its deadline` : state;
}

/** A CronJob keeps failed runs as history. Only the last one that ended says how things stand. */
function isSuperseded({ item, inventory }: Subject): boolean {
  if (item.kind !== JOB.kind || !surrenderOf(item)) return false;
  const hasEnded = (job: Item): boolean => conditionOf(job, "Complete")?.status === "True" || !!surrenderOf(job);
  return otherRunsOf(item, inventory).some((job) => createdAt(job) > createdAt(item) && hasEnded(job));
}
