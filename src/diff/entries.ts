import type { Identity } from "../apply/identity.js";
import type { Rollout } from "../apply/rollout.js";
import { groupBy } from "../object/collections.js";
import { messageOf } from "../object/errors.js";
import { hasGeneratedName } from "../object/hook.js";
import { objectKey, refOf } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { LimitError } from "../object/limits.js";
import type { ResourceType } from "../schema/schema.js";
import { type GrowingView, startView } from "./cluster-view.js";
import { type CompareSettings, compare } from "./compare.js";
import type { Comparison } from "./comparison.js";
import type { DeployedBy, Deployers } from "./deployers.js";
import {
  comparedEntry,
  droppingUnchanged,
  type Entry,
  type EntryOptions,
  leavesAsItIs,
  obstructedEntry,
  predictedWriteOf,
  skippedEntry,
  withheldEntry,
} from "./entry.js";
import type { Applied, KindState, LiveState, Subject } from "./live-state.js";
import { provenUnchanged } from "./no-op.js";
import { isFoundation } from "./select.js";
import { type Obstacle, resolveType } from "./types.js";
import type { Apply } from "./unknown-values.js";

/** How the objects of one input are applied, besides what their tools decide. */
export interface ApplySettings {
  /** The namespace that kubectl is given, which no manifest that it applies may contradict. */
  readonly requiredNamespace?: string | undefined;
  readonly strict: boolean;
  /** Who applies them, where the flags say. */
  readonly identity?: Identity | undefined;
  /** Whether the tool may delete this object before it applies the others, if the input lacks it. */
  readonly mayPruneFirst?: ((live: JsonObject) => boolean) | undefined;
  /** Tells the hooks where the tool itself is not predicted. */
  readonly whyHook?: ((manifest: JsonObject) => string | undefined) | undefined;
  /** Stands in for the plain apply where the tool itself is not predicted. */
  readonly apply?: Apply | undefined;
  /** Present where a base revision stands in for the cluster. `base` has its applies by `objectKey`, once they are made. */
  readonly imagined?: { readonly base?: ReadonlyMap<string, Comparison | undefined> } | undefined;
}

interface ResolvedKind {
  readonly type: ResourceType | Obstacle;
  readonly crdChanges: boolean;
}

/** One entry for each object of the input. CRDs and namespaces are applied first, and the rest in order. */
export function diffSubjects(
  state: LiveState,
  deployers: Deployers,
  settings: ApplySettings,
  options: EntryOptions,
): Map<Subject, Entry> {
  const run = new ApplyRun(state, deployers, settings, options);
  const groups = [...groupBy(state.subjects, ({ ref }) => objectKey(ref)).values()];
  const rest = groups.filter(([{ ref }]) => !isFoundation(ref));
  const order = orderOf(deployers);
  const ordered = order ? rest.toSorted(([a], [b]) => order(a.manifest.object, b.manifest.object)) : rest;
  for (const group of groups) if (isFoundation(group[0].ref)) run.apply(group);
  for (const group of ordered) run.apply(group);
  if (order) for (const subject of rest.flat()) moveToEnd(run.entries, subject);
  return run.entries;
}

/** Objects of several tools have no order between them, and keep that of the input. */
function orderOf({ bySubject, rollouts }: Deployers): Rollout["order"] {
  const [tool, ...others] = new Set([...bySubject.values()].map(({ tool }) => tool));
  return tool && others.length === 0 ? rollouts.get(tool)?.order : undefined;
}

/** Whatever order a tool applies in, its objects are listed in that of the input. */
function moveToEnd(entries: Map<Subject, Entry>, subject: Subject): void {
  const entry = entries.get(subject);
  entries.delete(subject);
  if (entry) entries.set(subject, entry);
}

/** What an object leaves in the cluster for later ones. Others still stand on a CRD or namespace whose apply fails. */
export function appliedOf(subject: Subject, entry: Entry): Applied | undefined {
  const { ref, live, manifest } = subject;
  const changes = !leavesAsItIs(entry);
  const predicted = predictedWriteOf(subject, entry);
  if (predicted && !entry.comparison?.prediction.refusals.length) {
    const write = { resource: predicted.type, stored: live.state === "found" ? live.value : undefined };
    return { object: predicted.object, changes, write };
  }
  if (!isFoundation(ref)) return undefined;
  return { object: live.state === "found" ? live.value : manifest.object, changes };
}

class ApplyRun {
  readonly entries = new Map<Subject, Entry>();
  private readonly kinds = new Map<KindState, ResolvedKind>();
  private readonly view: GrowingView;

  constructor(
    private readonly state: LiveState,
    private readonly deployers: Deployers,
    private readonly settings: ApplySettings,
    private readonly options: EntryOptions,
  ) {
    this.view = { ...startView(state), mayBePrunedFirst: (listed) => this.mayBePrunedFirst(listed) };
  }

  private mayBePrunedFirst(listed: JsonObject): boolean {
    if (!this.settings.mayPruneFirst?.(listed)) return false;
    const key = objectKey(refOf(listed));
    return !this.state.subjects.some(({ ref }) => objectKey(ref) === key);
  }

  /** `group` holds the manifests with one name. Hooks run at different times, so they may share it. */
  apply(group: readonly [Subject, ...Subject[]]): void {
    const [subject = group[0], ...repeats] = group.filter((one) => !this.whyHook(one));
    for (const other of group) {
      const hook = other !== subject && this.whyHook(other);
      if (hook) this.entries.set(other, skippedEntry(other, hook));
    }
    const obstacle = repetition(subject, repeats) ?? this.namelessness(subject) ?? this.namespaceMismatch(subject);
    const entry = obstacle ? obstructedEntry(subject, obstacle) : this.tryToPredict(subject);
    this.entries.set(subject, this.options.dropsUnchanged ? droppingUnchanged(subject, entry) : entry);
    const applied = appliedOf(subject, entry);
    if (applied) this.view.add(applied);
  }

  private tryToPredict(subject: Subject): Entry {
    try {
      return this.predict(subject);
    } catch (error) {
      const message = error instanceof LimitError ? error.message : `kubedelta failed on it: ${messageOf(error)}`;
      return obstructedEntry(subject, { cause: "unchecked", message });
    }
  }

  private predict(subject: Subject): Entry {
    const { type, crdChanges } = this.kindOf(subject);
    const hook = this.whyHook(subject);
    // A hook's kind may come from an earlier hook, and its live object plays no part.
    if (hook && ("cause" in type || subject.live.state !== "found" || this.settings.whyHook))
      return skippedEntry(subject, hook);
    if ("cause" in type) return obstructedEntry(subject, type);
    const deployedBy = this.deployerOf(subject);
    const { imagined } = this.settings;
    const rollout = this.deployers.rollouts.get(deployedBy.tool);
    const user = this.settings.identity ?? rollout?.identity ?? rollout?.gate?.identity;
    const settings: CompareSettings = {
      type,
      deployedBy,
      rollout,
      info: this.state.info,
      view: user ? { ...this.view, user } : this.view,
      crdChanges,
      strict: this.settings.strict,
      apply: this.settings.apply,
      showSecrets: this.options.showSecrets === true,
      imagined: imagined && { isBase: !imagined.base, base: imagined.base?.get(objectKey(subject.ref)) },
    };
    const { dropsUnchanged, explain, includeObjects } = this.options;
    const proven = dropsUnchanged && !explain && !includeObjects && provenUnchanged(subject, settings);
    if (proven) return proven;
    const compared = compare(subject, settings);
    if ("cause" in compared) return obstructedEntry(subject, compared);
    if ("skipped" in compared) return skippedEntry(subject, compared.skipped);
    const { comparison, withheld } = compared;
    if (withheld !== undefined) return withheldEntry(subject, comparison, withheld, this.options);
    return comparedEntry(subject, comparison, this.options);
  }

  private kindOf({ ref, kind }: Subject): ResolvedKind {
    const known = this.kinds.get(kind);
    if (known) return known;
    const crd = this.view.crdOf(ref);
    const resolved = { type: resolveType(ref, kind, crd?.object, this.state.info), crdChanges: crd?.changes === true };
    this.kinds.set(kind, resolved);
    return resolved;
  }

  private deployerOf(subject: Subject): DeployedBy {
    return this.deployers.bySubject.get(subject) as DeployedBy;
  }

  private whyHook(subject: Subject): string | undefined {
    const whyHook = this.settings.whyHook ?? this.deployers.rollouts.get(this.deployerOf(subject).tool)?.whyHook;
    return whyHook?.(subject.manifest.object);
  }

  private namelessness(subject: Subject): Obstacle | undefined {
    if (!hasGeneratedName(subject.manifest.object) || this.whyHook(subject)) return undefined;
    const message =
      "the object has metadata.generateName but no metadata.name, so it cannot be applied. If a tool runs it as a hook, name that with --applier";
    return { cause: "invalid", message };
  }

  private namespaceMismatch(subject: Subject): Obstacle | undefined {
    const required = this.settings.requiredNamespace;
    const stated = subject.ref.namespace;
    if (required === undefined || stated === undefined || stated === required) return undefined;
    if (this.deployerOf(subject).tool !== "kubectl") return undefined;
    const message = `the manifest's namespace is ${stated}, but --namespace is ${required}, which kubectl refuses`;
    return { cause: "invalid", message };
  }
}

function repetition(subject: Subject, repeats: readonly Subject[]): Obstacle | undefined {
  if (repeats.length === 0) return undefined;
  const located = [subject, ...repeats].flatMap(({ manifest: { location } }) => location ?? []);
  const places = [...new Set(located.map(({ file, line }) => (line === undefined ? file : `${file}:${line}`)))];
  const times = repeats.length === 1 ? "twice" : `${repeats.length + 1} times`;
  const where = places.length > 0 ? `: at ${places.join(" and ")}` : "";
  return { cause: "unchecked", message: `the object is given ${times}${where}` };
}
