import type { ApplyFlags } from "../apply/choose.js";
import { groupBy } from "../object/collections.js";
import { messageOf } from "../object/errors.js";
import { CRD_KIND, objectKey, sameKind } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { LimitError } from "../object/limits.js";
import { crdDefines } from "../schema/from-crd.js";
import type { ResourceType } from "../schema/schema.js";
import { startProgress } from "./cluster-view.js";
import { compare } from "./compare.js";
import type { Deployment, Deployments } from "./deployment.js";
import { comparedEntry, type Entry, type EntryOptions, obstructedEntry, skippedEntry, withheldEntry } from "./entry.js";
import type { KindState, LiveState, Subject } from "./live-state.js";
import { isFoundation } from "./select.js";
import { type Obstacle, resolveType } from "./types.js";

export interface DiffSettings extends ApplyFlags, EntryOptions {
  /** The namespace that was asked for, which no manifest may contradict. */
  readonly namespace?: string | undefined;
  /** The manifests may contradict it all the same, as the tool is not kubectl. */
  readonly anyNamespace?: boolean | undefined;
  readonly validate?: boolean | undefined;
  readonly showSecrets?: boolean | undefined;
  /** Tells the hooks where the tool itself is not predicted. */
  readonly whyHook?: ((manifest: JsonObject) => string | undefined) | undefined;
}

/** A CRD of the input, as its resources will find it. */
interface AppliedCrd {
  readonly object: JsonObject;
  readonly changes: boolean;
}

/** One entry for each object of the input. CRDs and namespaces are applied first, and the rest in order. */
export function diffSubjects(
  state: LiveState,
  { bySubject, rollouts }: Deployments,
  settings: DiffSettings,
): Map<Subject, Entry> {
  const { info, subjects } = state;
  const progress = startProgress(state);
  const crds: AppliedCrd[] = [];
  const kinds = new Map<KindState, { type: ResourceType | Obstacle; crdChanges: boolean }>();

  function kindOf({ ref, kind }: Subject): { type: ResourceType | Obstacle; crdChanges: boolean } {
    let known = kinds.get(kind);
    if (!known) {
      const crd = crds.find(({ object }) => crdDefines(object, ref));
      known = { type: resolveType(ref, kind, crd?.object, info), crdChanges: crd?.changes === true };
      kinds.set(kind, known);
    }
    return known;
  }

  function whyHook(subject: Subject): string | undefined {
    const { tool } = bySubject.get(subject) as Deployment;
    return (settings.whyHook ?? rollouts.get(tool)?.whyHook)?.(subject.manifest.object);
  }

  function diffOne(subject: Subject): { entry: Entry; stored?: JsonObject | undefined } {
    const { type, crdChanges } = kindOf(subject);
    const deployment = bySubject.get(subject) as Deployment;
    const hook = whyHook(subject);
    // A hook's kind may come from an earlier hook, and its live object plays no part.
    if (hook && ("cause" in type || subject.live.state !== "found" || settings.whyHook))
      return { entry: skippedEntry(subject, hook) };
    if ("cause" in type) return { entry: obstructedEntry(subject, type) };
    const [strict, showSecrets] = [settings.validate !== false, settings.showSecrets === true];
    const compared = compare(subject, {
      type,
      deployment,
      rollout: rollouts.get(deployment.tool),
      info,
      progress,
      crdChanges,
      strict,
      showSecrets,
    });
    if ("cause" in compared) return { entry: obstructedEntry(subject, compared) };
    if ("skipped" in compared) return { entry: skippedEntry(subject, compared.skipped) };
    const { comparison, withheld } = compared;
    if (withheld !== undefined) return { entry: withheldEntry(subject, comparison, withheld, settings) };
    const { object, refusals } = comparison.prediction;
    return { entry: comparedEntry(subject, comparison, settings), stored: refusals.length === 0 ? object : undefined };
  }

  const entries = new Map<Subject, Entry>();
  const groups = [...groupBy(subjects, ({ ref }) => objectKey(ref)).values()];
  for (const group of groups.sort(([a], [b]) => Number(isFoundation(b.ref)) - Number(isFoundation(a.ref)))) {
    // Hooks run at different times, so they may share a name with each other and with a lasting object.
    const [subject = group[0], ...repeats] = group.filter((one) => !whyHook(one));
    for (const other of group) {
      const hook = other !== subject && whyHook(other);
      if (hook) entries.set(other, skippedEntry(other, hook));
    }
    const obstacle = inputObstacle(
      subject,
      repeats,
      bySubject.get(subject)?.tool === "kubectl" && !settings.anyNamespace ? settings.namespace : undefined,
    );
    let result: ReturnType<typeof diffOne>;
    try {
      result = obstacle ? { entry: obstructedEntry(subject, obstacle) } : diffOne(subject);
    } catch (error) {
      const message = error instanceof LimitError ? error.message : `kubedelta failed on it: ${messageOf(error)}`;
      result = { entry: obstructedEntry(subject, { cause: "unchecked", message }) };
    }
    entries.set(subject, result.entry);
    // Others still stand on a CRD or namespace whose own apply fails or was not checked. Its entry tells of that.
    const stored = result.stored ?? (isFoundation(subject.ref) ? standIn(subject) : undefined);
    if (stored) progress.applied(stored);
    if (stored && sameKind(subject.ref, CRD_KIND))
      crds.push({
        object: stored,
        changes: result.entry.resource.action !== "unchanged" || "ignored" in result.entry.resource,
      });
  }
  return entries;
}

function standIn({ live, manifest }: Subject): JsonObject {
  return live.state === "found" ? live.value : manifest.object;
}

function inputObstacle(
  subject: Subject,
  repeats: readonly Subject[],
  namespace: string | undefined,
): Obstacle | undefined {
  if (repeats.length > 0) {
    const located = [subject, ...repeats].flatMap(({ manifest: { location } }) => location ?? []);
    const places = [...new Set(located.map(({ file, line }) => (line === undefined ? file : `${file}:${line}`)))];
    const times = repeats.length === 1 ? "twice" : `${repeats.length + 1} times`;
    return {
      cause: "unchecked",
      message: `the object is given ${times}${places.length > 0 ? `: at ${places.join(" and ")}` : ""}`,
    };
  }
  const stated = subject.ref.namespace;
  if (namespace === undefined || stated === undefined || stated === namespace) return undefined;
  return {
    cause: "invalid",
    message: `the manifest's namespace is ${stated}, but --namespace is ${namespace}, which kubectl refuses`,
  };
}
