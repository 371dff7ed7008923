import type { Standing } from "../../apiserver/admission/quota/room.js";
import { isInScope } from "../../apiserver/admission/quota/scopes.js";
import { usageOf } from "../../apiserver/admission/quota/usage.js";
import { needKey } from "../../diff/live-state.js";
import { QuotaLedger } from "../../diff/quota-ledger.js";
import { minus } from "../../object/amounts.js";
import { refOf } from "../../object/identity.js";
import { dig, type JsonObject } from "../../object/json.js";
import { POD, RESOURCE_QUOTA } from "../../object/kinds.js";
import { type ApiResource, found } from "../../object/live-source.js";
import { builtinResource } from "../../schema/builtin/index.js";
import type { Cluster } from "../cluster.js";
import type { Side } from "./rules-in-force.js";

/** Where the quotas of a namespace stand before the apply, or once it is through and no controller has acted yet. */
export function standingsOf(
  quotas: readonly JsonObject[],
  pods: readonly JsonObject[],
  cluster: Cluster,
  side: Side,
): Map<JsonObject, Standing> {
  const { namespace } = refOf(quotas[0] ?? {});
  const lists = new Map([[needKey({ ...POD, namespace }), found(pods)]]);
  const ledger = new QuotaLedger({ lists, namespaces: new Map() });
  for (const quota of quotas) {
    const change = side === "after" ? cluster.changeOf(refOf(quota)) : undefined;
    const stored = change ? change.before : quota;
    // One without a status is counted as a new one is.
    const write = {
      resource: builtinResource(RESOURCE_QUOTA) as ApiResource,
      stored: isCounted(stored) ? stored : undefined,
    };
    ledger.add({ object: quota, changes: true, write });
  }
  const resource = builtinResource(POD) as ApiResource;
  const changes = side === "after" ? cluster.changesOf(POD).filter(({ ref }) => ref.namespace === namespace) : [];
  for (const { before, after } of changes) {
    if (after) ledger.add({ object: after, changes: true, write: { resource, stored: before } });
  }
  const deleted = changes.flatMap(({ before, after }) => (before && !after ? [before] : []));
  return new Map(
    quotas.map((quota) => {
      const standing = ledger.standingOf(quota);
      const freed = deleted.filter((pod) => isInScope(pod, quota)).map((pod) => usageOf(pod, resource));
      return [quota, { ...standing, used: freed.reduce(minus, standing.used) }];
    }),
  );
}

function isCounted(quota: JsonObject | undefined): boolean {
  return dig(quota, "status", "hard") !== undefined;
}
