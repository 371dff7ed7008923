import type { Attributes } from "../apiserver/admission/policy/policy-engine.js";
import type { ClusterView, ListRequest, User } from "../apiserver/request.js";
import { WEBHOOK_CONFIGURATIONS } from "../consequences/references.js";
import { LONG_RUNNING } from "../consequences/rollouts.js";
import type { Removal } from "../diff/deletions.js";
import { type Entry, isWrite, predictedWriteOf, rejectedEntry } from "../diff/entry.js";
import { needKey, type Subject } from "../diff/live-state.js";
import { type Call, callsFor, failureOf, noteOfCall, type Webhook, webhooksOf } from "../diff/webhooks.js";
import { NAMESPACE_KIND, type ObjectRef, objectKey, refOf, sameKind } from "../object/identity.js";
import { digList, type JsonObject } from "../object/json.js";
import { SERVICE } from "../object/kinds.js";
import { type ApiResource, found, type LiveSource, unreadable } from "../object/live-source.js";
import type { Note } from "../report/diff-report.js";
import { builtinResource } from "../schema/builtin/index.js";
import { gatherLists } from "./gather-lists.js";
import { type Outages, readOutages } from "./webhook-outages.js";

const SERVING_KINDS = [SERVICE, ...LONG_RUNNING];

/** The rest of an apply, as far as the webhooks of its writes depend on it. */
export interface WebhookContext {
  readonly removals?: readonly Removal[];
  /** What the apply and the units before it change. */
  readonly changed: readonly JsonObject[];
  readonly user?: User | undefined;
}

/** Reads what any write of these objects may need, so that a snapshot records it. */
export async function captureWebhooks(subjects: readonly Subject[], source: LiveSource): Promise<void> {
  const { webhooks } = await readWebhooks(source, []);
  if (webhooks.length === 0) return;
  await Promise.all([viewFor(subjects, source, { changed: [] }), readOutages(webhooks, source)]);
}

async function readWebhooks(
  source: LiveSource,
  changed: readonly JsonObject[],
): Promise<{ webhooks: Webhook[]; warnings: string[] }> {
  const lists = await Promise.all(
    WEBHOOK_CONFIGURATIONS.map((kind) => source.list(builtinResource(kind) as ApiResource)),
  );
  const own = changed.filter((object) => WEBHOOK_CONFIGURATIONS.some((kind) => sameKind(kind, refOf(object))));
  const replaced = new Set(own.map((object) => objectKey(refOf(object))));
  const stored = lists.flatMap((list) => (list.state === "found" ? list.value : []));
  const lasting = stored.filter((object) => !replaced.has(objectKey(refOf(object))));
  const webhooks = [
    ...lasting.flatMap((one) => webhooksOf(one, false)),
    ...own.flatMap((one) => webhooksOf(one, true)),
  ];
  const unread = WEBHOOK_CONFIGURATIONS.flatMap(({ kind }, index) => {
    const list = lists[index];
    return list?.state === "unreadable" ? { isMutating: kind.startsWith("Mutating"), reason: list.reason } : [];
  });
  const doubts = unread.map(({ isMutating }) =>
    isMutating ? "a mutating webhook would change" : "a validating webhook would refuse",
  );
  const reasons = [...new Set(unread.map(({ reason }) => reason))].join(", and ");
  const warnings = unread.length > 0 ? [`Whether ${doubts.join(" or ")} these objects is not known: ${reasons}.`] : [];
  return { webhooks, warnings };
}

/** It holds the namespaces that selectors look at. */
async function viewFor(
  targets: readonly { readonly ref: ObjectRef }[],
  source: LiveSource,
  { changed, user }: WebhookContext,
): Promise<ClusterView> {
  const needs = targets.flatMap(({ ref }) => (ref.namespace ? { ...NAMESPACE_KIND, name: ref.namespace } : []));
  const lists = await gatherLists(needs, source);
  for (const object of changed) {
    if (sameKind(refOf(object), NAMESPACE_KIND)) lists.set(needKey(refOf(object)), found([object]));
  }
  const list = (request: ListRequest) => lists.get(needKey(request)) ?? unreadable(`${request.kind} was not read`);
  return { serverVersion: source.info.serverVersion, user, list };
}

/**
 * Names the webhooks that each write and deletion passes through, and rejects those that a webhook fails.
 * Gives the removals as they then are.
 */
export async function passWebhooks(
  entries: Map<Subject, Entry>,
  source: LiveSource,
  context: WebhookContext,
): Promise<{ removals: readonly Removal[]; warnings: readonly string[] }> {
  const { removals = [], changed } = context;
  const writes = [...entries].filter(([, entry]) => isWrite(entry) && !entry.resource.dryRun);
  const deletions = removals.filter((removal) => removal.fate === "deleted");
  if (writes.length + deletions.length === 0) return { removals, warnings: [] };
  const { webhooks, warnings } = await readWebhooks(source, changed);
  if (webhooks.length === 0) return { removals, warnings };

  const restated = [...entries].filter(([, entry]) => isRestated(entry));
  const sent = [...writes, ...restated];
  const clusterView = await viewFor([...sent.map(([subject]) => subject), ...deletions], source, context);
  const hasConditions = webhooks.some(({ spec }) => digList(spec, "matchConditions").length > 0);
  const cel = hasConditions ? await import("../apiserver/admission/policy/expressions.js") : undefined;
  const settings = { matchConditions: cel?.matchConditions, secretValuesWithheld: source.info.secretValuesWithheld };
  const calls = new Map<Subject | Removal, Call[]>();
  for (const [subject, entry] of sent) {
    const attributes = attributesOf(subject, entry, clusterView);
    calls.set(subject, attributes ? callsFor(attributes, webhooks, settings) : []);
  }
  for (const removal of deletions) {
    const attributes = { type: removal.resource, object: undefined, live: removal.live, clusterView };
    calls.set(removal, callsFor(attributes, webhooks, settings));
  }
  const called = new Set([...calls.values()].flat().map(({ webhook }) => webhook));
  const outages = await readOutages(
    [...called].filter(({ isChanging }) => !isChanging),
    source,
  );
  const mended = mendedNamespaces(changed);

  for (const [subject, entry] of writes) {
    const { notes, refusals } = verdictOf(calls.get(subject) ?? [], "the object", outages, mended);
    const noted = { ...entry, resource: { ...entry.resource, notes: [...entry.resource.notes, ...notes] } };
    entries.set(subject, refusals.reduce(rejectedEntry, noted));
  }
  const judged = removals.map((removal): Removal => {
    if (removal.fate !== "deleted") return removal;
    const { notes, refusals } = verdictOf(calls.get(removal) ?? [], "its deletion", outages, mended);
    if (refusals.length > 0)
      return { ref: removal.ref, owner: removal.owner, fate: "refused", reason: refusals.join(", and ") };
    return { ...removal, notes: [...(removal.notes ?? []), ...notes] };
  });
  const failures = restated.flatMap(([subject]) => verdictOf(calls.get(subject) ?? [], "", outages, mended).refusals);
  const ofRestated = [...new Set(failures)].map(
    (failure) => `A server-side apply of the whole input fails on objects that do not change: ${failure}.`,
  );
  return { removals: judged, warnings: [...warnings, ...outages.warnings, ...ofRestated] };
}

/** A server-side apply calls the webhooks even where it changes nothing. Not every tool sends one. */
function isRestated({ resource, comparison, staysAs }: Entry): boolean {
  const isSent = comparison !== undefined || staysAs !== undefined;
  return isSent && resource.action === "unchanged" && resource.applier?.mode === "server-side";
}

function attributesOf(subject: Subject, entry: Entry, view: ClusterView): Attributes | undefined {
  const predicted = predictedWriteOf(subject, entry);
  if (!predicted) return undefined;
  const { type, object, before } = predicted;
  const { unknown = [], recreation } = entry.comparison ?? {};
  const clusterView = { ...view, standIns: unknown.map(({ path }) => path) };
  return { type, object, live: recreation ? undefined : before, clusterView };
}

/** Those in which the apply may bring a webhook's server up. */
function mendedNamespaces(changed: readonly JsonObject[]): Set<string | undefined> {
  const refs = changed.map(refOf).filter((ref) => SERVING_KINDS.some((kind) => sameKind(kind, ref)));
  return new Set(refs.map(({ namespace }) => namespace));
}

function verdictOf(
  calls: readonly Call[],
  subject: string,
  outages: Outages,
  mended: ReadonlySet<string | undefined>,
): { notes: Note[]; refusals: string[] } {
  const notes: Note[] = [];
  const refusals: string[] = [];
  for (const call of calls) {
    const { webhook, doubt, error } = call;
    const failure = failureOf(call, outages.reasons.get(webhook));
    const mayRecover = error === undefined && mended.has(webhook.service?.namespace);
    if (failure && !doubt && !mayRecover && !webhook.isChanging) refusals.push(failure);
    else notes.push(noteOfCall(call, subject, failure));
  }
  return { notes, refusals };
}
