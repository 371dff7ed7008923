import { groupBy } from "../object/collections.js";
import { hasGeneratedName, phasesOf } from "../object/hook.js";
import { bareRef, inNamespace, type ObjectRef, objectKey, refOf } from "../object/identity.js";
import { type JsonObject, jsonEqual, withValue } from "../object/json.js";
import type { Manifest } from "../object/manifest.js";
import type { Change, HookDiff } from "../report/diff-report.js";
import { builtinResource } from "../schema/builtin/index.js";
import { changesAsWritten } from "./as-written.js";
import type { Entry } from "./entry.js";
import type { Subject } from "./live-state.js";

export interface HookSettings {
  /** Tells the hooks among the manifests. Without it there are none. */
  readonly whyHook: ((manifest: JsonObject) => string | undefined) | undefined;
  /** For hooks that state none. */
  readonly namespace?: string | undefined;
  readonly showSecrets?: boolean | undefined;
}

interface Hook extends Manifest {
  readonly ref: ObjectRef;
}

/**
 * Every hook of either side, unchanged ones too. A hook is created afresh for each run, so its text is compared, and no
 * apply is predicted. Without `base`, each is `unchecked`.
 */
export function diffHooks(
  base: readonly Manifest[] | undefined,
  head: readonly Manifest[],
  settings: HookSettings,
): HookDiff[] {
  const hooks = hooksAmong(head, settings);
  if (!base) return hooks.map((hook) => entryOf(hook, "unchecked", []));
  const earlier = withRandomNamesOf(hooks, hooksAmong(base, settings));
  const counterparts = pairUp(earlier, hooks);
  const kept = new Set(counterparts.values());
  const present = hooks.map((hook) => {
    const before = counterparts.get(hook);
    const changes = changesAsWritten(before ?? identityOf(hook), hook, hook, settings.showSecrets);
    if (!before) return entryOf(hook, "create", changes);
    return entryOf(hook, changes.length > 0 ? "update" : "unchanged", changes);
  });
  const removed = earlier
    .filter((hook) => !kept.has(hook))
    .map((hook) => entryOf(hook, "delete", changesAsWritten(hook, identityOf(hook), hook, settings.showSecrets)));
  return [...present, ...removed];
}

/** What the tool leaves out of the desired state, each with its final namespace. The hooks are among these. */
export function skippedManifests(entries: ReadonlyMap<Subject, Entry>): Manifest[] {
  const subjects = [...entries].filter(([, { skipped }]) => skipped !== undefined).map(([subject]) => subject);
  return subjects.map(({ manifest, ref }) => ({ ...manifest, object: inNamespace(manifest.object, ref.namespace) }));
}

function hooksAmong(manifests: readonly Manifest[], { whyHook, namespace }: HookSettings): Hook[] {
  const hooks = manifests.filter(({ object }) => whyHook?.(object) && phasesOf(object).length > 0);
  return hooks.map((manifest) => {
    const stated = refOf(manifest.object);
    const isNamespaced = builtinResource(stated)?.namespaced ?? true;
    const ref = { ...stated, namespace: isNamespaced ? (stated.namespace ?? namespace) : undefined };
    return { ...manifest, ref, object: inNamespace(manifest.object, ref.namespace) };
  });
}

/** Gives each base hook that stands for one with a random name that name, so that the two are paired. */
function withRandomNamesOf(head: readonly Hook[], base: readonly Hook[]): Hook[] {
  const present = new Set(head.map(({ ref }) => objectKey(ref)));
  const gone = new Set(base.filter(({ ref }) => !present.has(objectKey(ref))));
  const renamed = new Map<Hook, Hook>();
  const unpaired = new Set(head.filter(({ hasRandomName }) => hasRandomName));
  for (const matches of [jsonEqual, samePhases]) {
    for (const hook of unpaired) {
      const { ref, object } = hook;
      const earlier = likelyEarlier(hook, [...gone]).find((one) => matches(named(one, ref.name).object, object));
      if (!earlier) continue;
      gone.delete(earlier);
      unpaired.delete(hook);
      renamed.set(earlier, named(earlier, ref.name));
    }
  }
  return base.map((hook) => renamed.get(hook) ?? hook);
}

/** The hooks that the same template may have made. A release's record names its templates from the chart's name. */
function likelyEarlier({ ref, location }: Hook, candidates: readonly Hook[]): Hook[] {
  const templateOf = (file = ""): string => file.replace(/^.*\/templates\//, "");
  return candidates.filter(
    (one) =>
      objectKey({ ...one.ref, name: ref.name }) === objectKey(ref) &&
      templateOf(one.location?.file) === templateOf(location?.file),
  );
}

function named(hook: Hook, name: string): Hook {
  return { ...hook, ref: { ...hook.ref, name }, object: withValue(hook.object, ["metadata", "name"], name) };
}

function samePhases(a: JsonObject, b: JsonObject): boolean {
  return jsonEqual(phasesOf(a), phasesOf(b));
}

/** Hooks run at different times, so several may share a name. The closest matches are paired first. */
function pairUp(base: readonly Hook[], head: readonly Hook[]): Map<Hook, Hook> {
  const unpaired = groupBy(base, ({ ref }) => objectKey(ref));
  const pairs = new Map<Hook, Hook>();
  for (const matches of [jsonEqual, samePhases, () => true]) {
    for (const hook of head.filter((one) => !pairs.has(one))) {
      const candidates: Hook[] = unpaired.get(objectKey(hook.ref)) ?? [];
      const counterpart = candidates.find(({ object }) => matches(object, hook.object));
      if (!counterpart) continue;
      candidates.splice(candidates.indexOf(counterpart), 1);
      pairs.set(hook, counterpart);
    }
  }
  return pairs;
}

/** What a new or removed hook is compared with, so that its content shows. */
function identityOf({ ref: { apiVersion, kind, namespace, name } }: Hook): Manifest {
  return { object: inNamespace({ apiVersion, kind, metadata: { name } }, namespace) };
}

function entryOf({ ref, object, location }: Hook, action: HookDiff["action"], changes: Change[]): HookDiff {
  return {
    ...bareRef(ref),
    ...(hasGeneratedName(object) && { generateName: true }),
    action,
    phases: phasesOf(object),
    ...(location && { file: location.file, line: location.line }),
    changes,
  };
}
