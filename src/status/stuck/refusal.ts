import { dig } from "../../object/json.js";
import { DAEMON_SET, POD } from "../../object/kinds.js";
import { parseQuantity } from "../../object/quantity.js";
import { createdAt, instantOf, latest, specTime, statusTime } from "../ages.js";
import type { Inventory, Item } from "../inventory.js";
import { podOwnerOf, podsOf, type Warning, warningsOf } from "./descent.js";
import { conditionOf, type Obstacle } from "./obstacle.js";
import { podCountsOf } from "./progress.js";

/** A controller retries at once when its object changes, so a refusal this much older than a change is history. */
const RETRY_MS = 5000;
const LASTING_REFUSAL =
  /violates PodSecurity|denied (the )?request|is invalid|must specify|usage per (Container|Pod)|limit to request ratio/;

/** Why the API server does not let a workload's controller create pods. */
export function refusalOf(workload: Item, inventory: Inventory): Obstacle | undefined {
  if (workload.kind === "Deployment") return refusalByCondition(workload, inventory);
  // The other kinds have no such condition.
  const event = lacksPods(workload) ? lastRefusalOf(workload, inventory) : undefined;
  if (!event || isHistory(event, workload, inventory)) return undefined;
  return refused(workload, event, statusTime(workload));
}

function refusalByCondition(deployment: Item, inventory: Inventory): Obstacle | undefined {
  const progressing = conditionOf(deployment, "Progressing");
  if (progressing?.reason === "ReplicaSetCreateError")
    return refused(deployment, progressing, instantOf(progressing.changed) ?? createdAt(deployment));
  // The Deployment also repeats the failure of a ReplicaSet that is being replaced.
  const owner = podOwnerOf(deployment, inventory);
  const failure = conditionOf(owner, "ReplicaFailure");
  if (failure?.status !== "True" || failure.reason === "FailedDelete") return undefined;
  const failed = instantOf(failure.changed) ?? createdAt(owner);
  // A rollout under a tight quota is refused its surge again and again, and still gets on.
  const advanced = progressing?.reason === "ReplicaSetUpdated" ? instantOf(progressing.updated) : undefined;
  // The condition keeps its first message, also once the pods are refused for something else.
  const event = lastRefusalOf(owner, inventory);
  return refused(deployment, event && event.last > failed ? event : failure, latest([failed, advanced]));
}

function lacksPods(workload: Item): boolean {
  const { wanted, created, updated } = podCountsOf(workload);
  const surge = dig(workload.object, "spec", "updateStrategy", "rollingUpdate", "maxSurge");
  const surges = workload.kind === DAEMON_SET.kind && Boolean(surge) && surge !== "0%";
  return created < wanted || (surges && updated < wanted);
}

function lastRefusalOf(owner: Item, inventory: Inventory): Warning | undefined {
  return warningsOf(owner, inventory).find(({ reason }) => reason === "FailedCreate");
}

/** An event stays for an hour after its cause has gone. */
function isHistory(event: Warning, workload: Item, inventory: Inventory): boolean {
  const changes = [specTime(workload, inventory), statusTime(workload)].filter(Number.isFinite);
  if (event.last + RETRY_MS < latest(changes)) return true;
  const name = /^create Pod (\S+) in StatefulSet/i.exec(event.message)?.[1];
  if (name) return inventory.find({ ...POD, namespace: workload.namespace, name }) !== undefined;
  return podsOf(workload, inventory).some((pod) => createdAt(pod) > event.last + RETRY_MS);
}

function refused(workload: Item, { message, field }: Pick<Warning, "message" | "field">, since: number): Obstacle {
  // Each attempt has another pod's name in it.
  const why = message.replace(/^.*?pods "[^"]*" is forbidden: /, "").replace(/^Error creating: /, "");
  return {
    cause: /(exceeded|failed|insufficient) quota/.test(why) ? "quota" : "policy",
    message: `its pods are refused: ${why}`,
    canRecover: !LASTING_REFUSAL.test(why) && !exceedsWholeQuota(why),
    since,
    holder: workload,
    evidence: [field],
  };
}

/** One pod asks for more than the quota has in all, so nothing that others free will admit it. */
function exceedsWholeQuota(message: string): boolean {
  const amounts = (label: string): string[][] =>
    (new RegExp(`${label}: (\\S+)`).exec(message)?.[1] ?? "").split(",").map((pair) => pair.split("="));
  const limits = amounts("limited");
  return amounts("requested").some(([resource, amount]) => {
    const requested = parseQuantity(amount);
    const limit = parseQuantity(limits.find(([name]) => name === resource)?.[1]);
    return requested !== undefined && limit !== undefined && requested.nanos > limit.nanos;
  });
}
