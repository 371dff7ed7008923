import type { Effect, Refusal } from "../apiserver/outcome.js";
import type { ClusterView } from "../apiserver/request.js";
import { kindKey, NAMESPACE_KIND, objectKey, refOf } from "../object/identity.js";
import { dig, type JsonObject } from "../object/json.js";
import { found, unreadable } from "../object/live-source.js";
import { type LiveState, needKey } from "./live-state.js";

/** The cluster as the apply goes along: the live state, plus what earlier objects of the input have become. */
export interface Progress extends ClusterView {
  applied(object: JsonObject): void;
  /** What stands against creating an object in a namespace. */
  namespaceObjections(name: string): { readonly refusals: Refusal[]; readonly effects: Effect[] };
}

export function startProgress({ info, lists, namespaces, rules }: LiveState): Progress {
  const consulted = new Set([
    kindKey(NAMESPACE_KIND),
    ...[...lists.keys()].map((key) => key.slice(0, key.indexOf("/"))),
  ]);
  const applied = new Map<string, JsonObject>();
  return {
    serverVersion: info.serverVersion,
    rules,
    applied(object) {
      const ref = refOf(object);
      if (consulted.has(kindKey(ref))) applied.set(objectKey(ref), object);
    },
    list(need) {
      const live = lists.get(needKey(need)) ?? unreadable(`${kindKey(need)} was not read`);
      if (live.state === "unreadable") return live;
      const stored = live.state === "found" ? live.value : [];
      const earlier = [...applied.values()].filter((object) => {
        const ref = refOf(object);
        return kindKey(ref) === kindKey(need) && (need.namespace === undefined || ref.namespace === need.namespace);
      });
      return found([...stored.filter((object) => !applied.has(objectKey(refOf(object)))), ...earlier]);
    },
    namespaceObjections(name) {
      const inInput = applied.get(objectKey({ ...NAMESPACE_KIND, name }));
      const namespace = inInput ? found(inInput) : namespaces.get(name);
      const path = ["metadata", "namespace"];
      if (namespace?.state === "unreadable") {
        const reason = `is ${name}, which may not exist: ${namespace.reason}`;
        return { refusals: [], effects: [{ kind: "unknown", step: "admission", path, reason }] };
      }
      const missing = namespace?.state === "absent" && info.type !== "list";
      const terminating = namespace?.state === "found" && dig(namespace.value, "metadata", "deletionTimestamp");
      const reason = `is ${name}, which ${missing ? "does not exist and is not in the input" : "is being deleted"}`;
      return { refusals: missing || terminating ? [{ cause: "forbidden", path, reason }] : [], effects: [] };
    },
  };
}
