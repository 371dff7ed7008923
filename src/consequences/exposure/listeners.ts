import { dig, digList, digString, type JsonObject } from "../../object/json.js";
import { GATEWAY } from "../../object/kinds.js";
import type { ObjectChange } from "../change.js";
import type { Cluster } from "../cluster.js";
import type { Finding } from "../rule.js";
import { someOf } from "../some-of.js";
import { mayBeAmongUnknown } from "../unknowns.js";

interface Listener {
  /** `HTTPS port 443`. */
  readonly port: string;
  /** Empty for any. */
  readonly host: string;
}

export function listenerExposure(cluster: Cluster): Finding[] {
  return cluster.changesOf(GATEWAY).flatMap((change) => {
    const before = listenersOf(change.before);
    const after = listenersOf(change.after);
    const gone = beyond(before, after);
    const places = after.map(({ port, host }) => `${port} ${host}`);
    if (mayBeAmongUnknown(gone, places)) return [];
    return [
      ...findingOf(change, "danger", "stops listening on", gone),
      ...findingOf(change, "caution", "starts to listen on", beyond(after, before)),
    ];
  });
}

function listenersOf(gateway: JsonObject | undefined): Listener[] {
  return digList(gateway, "spec", "listeners").map((listener) => ({
    port: `${digString(listener, "protocol")} port ${dig(listener, "port")}`,
    host: digString(listener, "hostname") ?? "",
  }));
}

function takes({ port, host }: Listener, other: Listener): boolean {
  if (port !== other.port) return false;
  return host === "" || host === other.host || (host.startsWith("*.") && other.host.endsWith(host.slice(1)));
}

function beyond(ours: readonly Listener[], theirs: readonly Listener[]): string[] {
  const only = ours.filter((listener) => !theirs.some((other) => takes(other, listener)));
  return only.map(({ port, host }) => (host ? `${port} for ${host}` : port));
}

function findingOf(change: ObjectChange, severity: Finding["severity"], verb: string, listeners: string[]): Finding[] {
  if (listeners.length === 0) return [];
  const causes = [{ change, paths: [["spec", "listeners"]] }];
  const identity = listeners.toSorted();
  return [{ ref: change.ref, severity, clause: `${verb} ${someOf(listeners)}`, causes, identity }];
}
