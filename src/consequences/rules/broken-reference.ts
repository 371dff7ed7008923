import { listOf } from "../../apiserver/kinds/checks.js";
import { UNKNOWN } from "../../diff/unknown-masks.js";
import { groupBy, uniqueBy } from "../../object/collections.js";
import { describeRef, type ObjectRef, objectKey, refOf, sameKind } from "../../object/identity.js";
import { dig, type JsonObject } from "../../object/json.js";
import { POD } from "../../object/kinds.js";
import { ABSENT, type Lookup } from "../../object/live-source.js";
import type { Path } from "../../object/path.js";
import type { ConsequenceSeverity } from "../../report/consequence.js";
import { type Cascades, collectedSecrets } from "../cascade.js";
import type { ObjectChange, Sides } from "../change.js";
import type { Cluster } from "../cluster.js";
import { hasKey, pathsOfKey, variableAt } from "../config-keys.js";
import { isBuiltIn, Makers } from "../makers.js";
import { isLeftToController, mayBeRewritten } from "../owners.js";
import { REFERRERS, type Reference, referencesOf, type Use } from "../references.js";
import { isExternalName, portsOf, referrersAtRisk } from "../referrers.js";
import { isOver } from "../rollouts.js";
import type { Blame, ConsequenceRule, Finding } from "../rule.js";
import { replicasOf } from "../workloads.js";

export const brokenReference: ConsequenceRule = {
  id: "broken-reference",
  summary:
    "Afterwards an object needs something that is absent: a ConfigMap, a Secret or one of their keys, a " +
    "ServiceAccount, a claim, a Service or its port, a certificate, a scale target or a role. It " +
    "is a danger where Pods cannot start or requests fail. Pods that already run may go on until they next start.",
  advice:
    "Keep or create what is needed, or change the object that needs it in the same apply. If Pods can do without a " +
    "ConfigMap or a Secret, mark the reference as optional.",
  find,
};

/** The uses that stop no Pod and fail no request, with what the message adds. */
const MILD_USES: Partial<Record<Use, string>> = {
  "image-pull": ", so a private image cannot be pulled",
  "unmounted-volume": ", though no container mounts it",
  "ignorable-webhook": ", so a webhook is skipped",
  "pod-names": ", so its Pods lose their DNS names",
  scale: ", so it scales nothing",
  role: ", so it grants nothing",
};

/** An object that is there afterwards, with the references that it cannot do without. */
interface Referrer extends Sides<readonly Reference[]> {
  readonly ref: ObjectRef;
  /** Nothing fails at once: it starts no Pods for now, or is a Pod that has started. */
  readonly isAtRest: boolean;
  /** It may be another afterwards than it is here. */
  readonly isInDoubt: boolean;
}

/** What a reference does not find: the object itself, or a key or a port of it. */
type Lack = "object" | "key" | "port";

interface Break {
  readonly reference: Reference;
  readonly lack: Lack;
  /** It was there before. */
  readonly isTaken: boolean;
}

type Targets = ReadonlyMap<string, Sides<Lookup<JsonObject>> | undefined>;

async function find(cluster: Cluster): Promise<Finding[]> {
  const changed = cluster.changesOf(...REFERRERS).flatMap(({ after }) => (after ? [after] : []));
  const cascades = await collectedSecrets(cluster);
  const atRisk = await referrersAtRisk(cluster, cascades);
  const objects = uniqueBy([...changed, ...atRisk], (one) => objectKey(refOf(one)));
  const referrers = objects.flatMap((object) => referrerOf(object, cluster, cascades) ?? []);
  const needed = referrers.flatMap(({ after }) => after.map(({ target }) => target));
  if (needed.length === 0) return [];

  const targets = await readTargets(uniqueBy(needed, objectKey), cluster, cascades);
  const makers = new Makers(cluster);
  return referrers.flatMap((referrer) => {
    const breaks = breaksOf(referrer, targets).filter((one) => isCertain(one, referrer, makers, cluster));
    const groups = groupBy(breaks, ({ reference, lack, isTaken }) =>
      [objectKey(reference.target), lack, isTaken, MILD_USES[reference.use]].join(),
    );
    return [...groups.values()].map((group) => findingOf(referrer, group, cluster, cascades));
  });
}

async function readTargets(refs: readonly ObjectRef[], cluster: Cluster, cascades: Cascades): Promise<Targets> {
  const answers = await cluster.get(refs);
  const entries = refs.map(objectKey).map((key, index) => {
    const sides = answers[index];
    return [key, sides && cascades.has(key) ? { ...sides, after: ABSENT } : sides] as const;
  });
  return new Map(entries);
}

/** The change that ends or alters a target. */
function changeTo(target: ObjectRef, cluster: Cluster, cascades: Cascades): ObjectChange | undefined {
  return cascades.get(objectKey(target)) ?? cluster.deletionOf(target) ?? cluster.changeOf(target);
}

/** Of its references afterwards, it keeps those that are new, or whose target changes. */
function referrerOf(object: JsonObject, cluster: Cluster, cascades: Cascades): Referrer | undefined {
  const ref = refOf(object);
  if (cluster.deletionOf(ref) || isOver(object) || isLeftToController(object, cluster)) return undefined;
  const change = cluster.changeOf(ref);
  const old = change ? change.before : object;
  const wakes = old !== undefined && isIdle(old) && !isIdle(object);
  const before = old && !wakes ? needsOf(old) : [];
  const known = new Set(before.map(needKey));
  // Many a StatefulSet names a Service that never exists, so only the loss of one is news.
  const isNew = (need: Reference): boolean => need.use !== "pod-names" && !known.has(needKey(need));
  const isInQuestion = (need: Reference): boolean =>
    isNew(need) || changeTo(need.target, cluster, cascades) !== undefined;
  const hasStarted = sameKind(ref, POD) && dig(old, "status", "phase") === "Running" && change?.action !== "recreate";
  return {
    ref,
    before,
    after: needsOf(object).filter(isInQuestion),
    isAtRest: hasStarted || isIdle(object),
    isInDoubt: cluster.isUnpredicted(ref) || mayBeRewritten(object, cluster),
  };
}

function needsOf(object: JsonObject): Reference[] {
  return referencesOf(object).filter(
    (reference) => !reference.isOptional && !isBuiltIn(reference.target) && !needKey(reference).includes(UNKNOWN),
  );
}

function needKey({ target, key, port, use }: Reference): string {
  return [objectKey(target), key, port, use].join(" ");
}

function isIdle(workload: JsonObject): boolean {
  return replicasOf(workload) === 0 || dig(workload, "spec", "suspend") === true;
}

function breaksOf({ before, after }: Referrer, targets: Targets): Break[] {
  const oldFaults = new Set(
    before.flatMap((reference) => {
      const target = targets.get(objectKey(reference.target))?.before;
      const lack = target?.state === "unreadable" ? "object" : target && lackOf(reference, target);
      return lack ? faultKey(reference, lack) : [];
    }),
  );
  return after.flatMap((reference) => {
    const sides = targets.get(objectKey(reference.target));
    const lack = sides && lackOf(reference, sides.after);
    if (!lack || oldFaults.has(faultKey(reference, lack))) return [];
    return { reference, lack, isTaken: sides.before.state !== "absent" && !lackOf(reference, sides.before) };
  });
}

function faultKey(reference: Reference, lack: Lack): string {
  const part = lack === "object" ? "" : reference[lack];
  return [objectKey(reference.target), part, MILD_USES[reference.use]].join(" ");
}

function lackOf({ key, port, use }: Reference, target: Lookup<JsonObject>): Lack | undefined {
  if (target.state === "absent") return "object";
  if (target.state === "unreadable") return undefined;
  if (key !== undefined) return offersKey(target.value, key, use) ? undefined : "key";
  return port === undefined || offersPort(target.value, port) ? undefined : "port";
}

function offersKey(config: JsonObject, key: string, use: Use): boolean {
  // The token controller fills in such a Secret.
  if (config.type === "kubernetes.io/service-account-token") return true;
  return use === "env" ? variableAt(config, key) !== undefined : hasKey(config, key);
}

function offersPort(service: JsonObject, port: number | string): boolean {
  return isExternalName(service) || portsOf(service).some((one) => one === port || String(one).includes(UNKNOWN));
}

/** What is in doubt is no finding, and is told as not checked. */
function isCertain(
  { reference, isTaken }: Break,
  { ref, isInDoubt }: Referrer,
  makers: Makers,
  cluster: Cluster,
): boolean {
  const { target } = reference;
  if (makers.make(target)) return false;
  if (isInDoubt) {
    cluster.gaps.add(`it is not predicted whether ${describeRef(ref)} still needs ${describeRef(target)}`);
    return false;
  }
  const maker = isTaken ? undefined : makers.possibleMakerOf(target);
  if (maker) cluster.gaps.add(`${describeRef(target)} is needed, and ${describeRef(maker)} may yet make or fill it`);
  return maker === undefined;
}

function findingOf(
  referrer: Referrer,
  breaks: readonly [Break, ...Break[]],
  cluster: Cluster,
  cascades: Cascades,
): Finding {
  const [first] = breaks;
  const { reference, lack } = first;
  const { target, use } = reference;
  const parts = lack === "object" ? [] : [...new Set(breaks.map((one) => String(one.reference[lack])))].sort();
  const isNear = target.namespace === referrer.ref.namespace;
  const name = describeRef(isNear ? { ...target, namespace: undefined } : target);
  const taker = first.isTaken ? changeTo(target, cluster, cascades) : undefined;
  const paths: Path[] = lack === "port" ? [["spec", "ports"]] : parts.flatMap(pathsOfKey);
  const noun = parts.length > 1 ? `${lack}s` : lack;
  const what = lack === "object" ? name : `the ${noun} ${listOf(parts, "and")} of ${name}`;
  return {
    ref: referrer.ref,
    severity: severityOf(use, referrer),
    clause: `needs ${what}, which ${fateOf(first, noun, parts.length)}${MILD_USES[use] ?? ""}`,
    causes: [...(taker ? [{ change: taker, paths }] : []), ...blameOfReferrer(referrer, breaks, cluster)],
    identity: [objectKey(target), ...parts],
  };
}

function severityOf(use: Use, { isAtRest }: Referrer): ConsequenceSeverity {
  return isAtRest || use in MILD_USES ? "caution" : "danger";
}

function fateOf({ lack, isTaken }: Break, noun: string, count: number): string {
  if (lack === "object") return isTaken ? "is deleted" : "does not exist";
  if (!isTaken) return `has no such ${noun}`;
  return count > 1 ? "are removed" : "is removed";
}

function blameOfReferrer({ ref, before }: Referrer, breaks: readonly Break[], cluster: Cluster): Blame[] {
  const change = cluster.changeOf(ref);
  const known = new Set(before.map(needKey));
  const added = breaks.filter(({ reference }) => !known.has(needKey(reference)));
  return change && added.length > 0 ? [{ change, paths: added.map(({ reference }) => reference.path) }] : [];
}
