import { type ClusterOptions, type ClusterSource, openCluster } from "../../live/cluster/cluster-source.js";
import { failedWith } from "../../live/cluster/request-failure.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import type { JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";

/** One Lease object. */
export interface LeaseStore {
  read(): Promise<JsonObject | undefined>;
  /** Replaces `current`, or creates the Lease. False when another replica wrote first. */
  write(current: JsonObject | undefined, spec: JsonObject): Promise<boolean>;
  close(): void;
}

const LEASES: ApiResource = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", plural: "leases", namespaced: true };
const REQUEST_TIMEOUT_MS = 4000;

/** It has a connection of its own, so that a renewal never queues behind a long list. */
export function leaseStore(connection: ClusterOptions, name: string, statedNamespace: string | undefined): LeaseStore {
  let cluster: ClusterSource | undefined;

  async function open() {
    cluster ??= await openCluster({ ...connection, requestTimeoutMs: REQUEST_TIMEOUT_MS, onProgress: undefined });
    return { cluster, place: { name, namespace: statedNamespace ?? cluster.info.defaultNamespace } };
  }

  return {
    async read() {
      const { cluster, place } = await open();
      const [answer] = await cluster.get(LEASES, [place]);
      if (answer?.state === "unreadable") throw new KubedeltaError(answer.reason);
      return answer?.state === "found" ? answer.value : undefined;
    },
    async write(current, spec) {
      const { cluster, place } = await open();
      const body = { apiVersion: LEASES.apiVersion, kind: LEASES.kind, metadata: place, ...current, spec };
      try {
        await cluster.write(LEASES, place, { method: current ? "PUT" : "POST", body });
        return true;
      } catch (error) {
        if (failedWith(error, 409)) return false;
        const verb = current ? "update" : "create";
        throw new KubedeltaError(`cannot ${verb} the Lease ${place.namespace}/${name}: ${messageOf(error)}`);
      }
    },
    close: () => cluster?.close(),
  };
}
