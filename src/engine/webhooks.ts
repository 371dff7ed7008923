import type { Entry } from "../diff/entry.js";
import type { Subject } from "../diff/live-state.js";
import { webhookNotes } from "../diff/webhooks.js";
import { NAMESPACE_KIND, sameKind } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup } from "../object/live-source.js";
import { builtinResource } from "../schema/builtin/index.js";

const WEBHOOKS = { apiVersion: "admissionregistration.k8s.io/v1", kind: "MutatingWebhookConfiguration" };

/** The mutating webhooks, and where there are some, the namespaces that their selectors look at. */
export async function readWebhooks(
  subjects: readonly Subject[],
  source: LiveSource,
): Promise<{ configurations: Lookup<readonly JsonObject[]>; namespaces: Map<string, Lookup<JsonObject>> }> {
  const configurations = await source.list(builtinResource(WEBHOOKS) as ApiResource);
  const hasSome = configurations.state === "found" && configurations.value.length > 0;
  const names = hasSome ? [...new Set(subjects.flatMap(({ ref }) => ref.namespace ?? []))] : [];
  const answers = hasSome
    ? await source.get(
        builtinResource(NAMESPACE_KIND) as ApiResource,
        names.map((name) => ({ name })),
      )
    : [];
  return { configurations, namespaces: new Map(names.map((name, index) => [name, answers[index] ?? ABSENT])) };
}

/** Adds a note to each object that changes and that a mutating webhook matches. Gives a warning if they cannot be read. */
export async function noteWebhooks(entries: Map<Subject, Entry>, source: LiveSource): Promise<string[]> {
  const changing = [...entries].filter(
    ([, { resource }]) => ["create", "update", "recreate"].includes(resource.action) && !resource.dryRun,
  );
  if (changing.length === 0) return [];
  const { configurations, namespaces } = await readWebhooks(
    changing.map(([subject]) => subject),
    source,
  );
  if (configurations.state === "unreadable")
    return [`Whether a mutating webhook would change these objects is not known: ${configurations.reason}.`];
  if (configurations.state === "absent") return [];
  for (const [{ ref }, { comparison }] of entries) {
    if (sameKind(ref, NAMESPACE_KIND) && comparison?.prediction.object)
      namespaces.set(ref.name, found(comparison.prediction.object));
  }
  for (const [subject, entry] of changing) {
    const notes = entry.comparison
      ? webhookNotes(entry.comparison, configurations.value, namespaces.get(subject.ref.namespace ?? ""))
      : [];
    entries.set(subject, { ...entry, resource: { ...entry.resource, notes: [...entry.resource.notes, ...notes] } });
  }
  return [];
}
