import { liveNeighbours } from "../consequences/neighbours.js";
import type { Webhook } from "../diff/webhooks.js";
import { describeRef, type ObjectRef } from "../object/identity.js";
import { dig, digList, digString, type Json, type JsonObject } from "../object/json.js";
import { SERVICE } from "../object/kinds.js";
import type { LiveSource, Lookup } from "../object/live-source.js";

const ENDPOINT_SLICE = { apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice" };

export interface Outages {
  /** Why nothing answers for a webhook, as a clause. */
  readonly reasons: ReadonlyMap<Webhook, string>;
  readonly warnings: readonly string[];
}

/** Looks at the Service of each webhook that fails closed. */
export async function readOutages(webhooks: readonly Webhook[], source: LiveSource): Promise<Outages> {
  const neighbours = liveNeighbours(source);
  const reasons = new Map<Webhook, string>();
  const warnings: string[] = [];
  const reading = webhooks.map(async (webhook) => {
    if (!webhook.service || !webhook.failsClosed) return;
    const ref = { ...SERVICE, ...webhook.service };
    const [[service], slices] = await Promise.all([
      neighbours.get([ref]),
      neighbours.list(ENDPOINT_SLICE, ref.namespace),
    ]);
    const failure = [service, slices].find((lookup) => lookup?.state === "unreadable");
    if (failure?.state === "unreadable") {
      warnings.push(`Whether the ${webhook.title} has endpoints is not known: ${failure.reason}.`);
      return;
    }
    const reason = service && outageOf(ref, service, slices.state === "found" ? slices.value : [], source);
    if (reason) reasons.set(webhook, reason);
  });
  await Promise.all(reading);
  return { reasons, warnings: warnings.sort() };
}

function outageOf(
  ref: ObjectRef,
  service: Lookup<JsonObject>,
  slices: readonly JsonObject[],
  { info }: LiveSource,
): string | undefined {
  // A list that a user made by hand seldom holds another namespace's Services, or any EndpointSlice.
  const isPartial = info.type === "list";
  if (service.state !== "found") return isPartial ? undefined : `its ${describeRef(ref)} does not exist`;
  if (dig(service.value, "spec", "type") === "ExternalName") return undefined;
  const own = slices.filter(
    (slice) => digString(slice, "metadata", "labels", "kubernetes.io/service-name") === ref.name,
  );
  if (isPartial && own.length === 0) return undefined;
  const endpoints = own.flatMap((slice) => digList(slice, "endpoints"));
  return endpoints.some(takesTraffic) ? undefined : `its ${describeRef(ref)} has no ready endpoints`;
}

/** Where none is ready, kube-proxy falls back on those that still serve as they terminate. */
function takesTraffic(endpoint: Json): boolean {
  return dig(endpoint, "conditions", "ready") !== false || dig(endpoint, "conditions", "serving") === true;
}
