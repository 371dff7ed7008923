import { dig, entriesOf, isList, type Json, type JsonObject } from "../../object/json.js";
import type { Part } from "./parts.js";
import { degraded, healthy, numberAt, progressing, suspended, type Verdict, worstOf } from "./verdict.js";
import { wordsOf } from "./words.js";

/** The names that a Deployment, a DaemonSet and their imitators give to each count. */
const WANTED = ["desiredReplicas", "desiredNumberScheduled", "replicas"];
const COUNTS = {
  ready: ["readyReplicas", "numberReady"],
  available: ["availableReplicas", "numberAvailable"],
  updated: ["updatedReplicas", "updatedNumberScheduled"],
};
/** Nouns of which every one should work. Of addresses or licences, `available` means that they are free. */
const MEMBERS = "replicas?|pods?|nodes?|members?|instances?|machines?|workers?|shards?|servers?|components?";
const WORKING = new RegExp(`^(?:(?:ready|healthy)(?: (.+))?|(.+) (?:ready|healthy)|available (${MEMBERS}))$`);
const LACKING = new RegExp(`^(?:unavailable|unready|not ready)(?: (?:${MEMBERS}))?$|^(?:${MEMBERS}) unavailable$`);
/** Failed Pods and workers are replaced, and stay in the count. */
const BROKEN = new RegExp(
  `^(?:(?:degraded|unhealthy) (?:${MEMBERS})|failed (?:members|nodes|components)|consecutive failures)$`,
);

/** Holds the replicas that the status counts against those that are asked for. `schema` is that of the status. */
export function verdictOfCounts({ spec, status }: JsonObject, schema: Json | undefined): Verdict | undefined {
  const firstOf = (fields: readonly string[]): number | undefined =>
    fields.map((field) => numberAt(status, field)).find((count) => count !== undefined);
  const wanted = numberAt(spec, "replicas") ?? firstOf(WANTED);
  if (wanted === undefined) return undefined;
  const counts = Object.entries(COUNTS).flatMap(([state, fields]) => {
    const count = firstOf(fields);
    return count === undefined ? [] : { state, count, message: `${count} of ${wanted} replicas are ${state}` };
  });
  const short = counts.find(({ count }) => count < wanted);
  if (short?.state === "updated" && short.count >= wanted - partitionOf(spec))
    return suspended(`${short.message}, and its partition holds back the rest`);
  if (short) return progressing(short.message);
  const working = counts.find(({ state }) => state !== "updated");
  if (working) return healthy(working.message);
  // Go leaves out a count of zero.
  const isOmitted = dig(schema, "properties", "readyReplicas") !== undefined && numberAt(status, "replicas");
  return isOmitted && wanted > 0 ? progressing(`0 of ${wanted} replicas are ready`) : undefined;
}

/** Holds a count such as `readyMembers` against the `members` or `desiredMembers` beside it. */
export function verdictOfMembers({ place, fields }: Part): Verdict | undefined {
  const counts = new Map<string, number>();
  const verdicts: (Verdict | undefined)[] = [];
  for (const [key, value] of entriesOf(fields)) {
    const name = wordsOf(key).replace(/ count$|^(?:number|num)(?: of)? /, "");
    const count = isList(value) ? value.length : numberAt(value);
    if (count !== undefined) counts.set(name, count);
    if (count) verdicts.push(verdictOfShortfall(name, `${place}.${key} counts ${count}`));
    if (name === "ready" && typeof value === "string") verdicts.push(verdictOfRatio(`${place}.${key}`, value));
  }
  return worstOf([...verdicts, ...[...counts].map(([name, count]) => verdictOfShare(place, name, count, counts))]);
}

function verdictOfShortfall(name: string, message: string): Verdict | undefined {
  if (BROKEN.test(name)) return degraded(message);
  return LACKING.test(name) ? progressing(message) : undefined;
}

function verdictOfShare(
  place: string,
  name: string,
  ready: number,
  counts: ReadonlyMap<string, number>,
): Verdict | undefined {
  const match = WORKING.exec(name);
  if (!match) return undefined;
  const noun = match.slice(1).find(Boolean);
  const all = totalOf(noun, counts);
  // The replicas of the whole are held against its spec.
  if (!all || (noun === "replicas" && place === "status")) return undefined;
  const message = `${ready} of ${all} ${noun ? `${noun} ` : ""}are ready in ${place}`;
  return ready < all ? progressing(message) : healthy(message);
}

/** For text such as `1/3`. */
export function verdictOfRatio(place: string, text: string): Verdict | undefined {
  const ratio = /^(\d+) ?\/ ?(\d+)$/.exec(text);
  if (!ratio) return undefined;
  const message = `${place} is ${text}`;
  return Number(ratio[1]) < Number(ratio[2]) ? progressing(message) : healthy(message);
}

function totalOf(noun: string | undefined, counts: ReadonlyMap<string, number>): number | undefined {
  const totals = ["desired", "expected", "total"];
  const names = noun ? [...totals.map((total) => `${total} ${noun}`), noun] : [...totals, "size", "replicas"];
  return names.map((name) => counts.get(name)).find((count) => count !== undefined);
}

/** How many replicas an update is told to leave as they are, as a StatefulSet has it. */
function partitionOf(spec: Json | undefined): number {
  const strategy = dig(spec, "updateStrategy");
  return numberAt(dig(strategy, "rollingUpdate") ?? strategy, "partition") ?? 0;
}
