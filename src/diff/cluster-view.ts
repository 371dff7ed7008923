import type { Effect, Refusal } from "../apiserver/outcome.js";
import type { ClusterView, ListRequest } from "../apiserver/request.js";
import { CRD_KIND, type KindRef, kindKey, NAMESPACE_KIND, objectKey, refOf, sameKind } from "../object/identity.js";
import { dig, type JsonObject } from "../object/json.js";
import { found, type Lookup, unreadable } from "../object/live-source.js";
import { kindDefinedBy } from "../schema/from-crd.js";
import { type Applied, type LiveState, needKey } from "./live-state.js";

/** The cluster as the apply goes along: the live state, plus what earlier units and objects have left in it. */
export interface GrowingView extends ClusterView {
  add(applied: Applied): void;
  /** The CRD of a kind, if one has been applied. */
  crdOf(kind: KindRef): Applied | undefined;
  /** What stands against creating an object in a namespace. */
  namespaceObjections(name: string): Objections;
}

interface Objections {
  readonly refusals: Refusal[];
  readonly effects: Effect[];
}

const NAMESPACE_PATH = ["metadata", "namespace"];

export function startView({ info, lists, namespaces, rules, earlier }: LiveState): GrowingView {
  const listedKinds = [...lists.keys()].map((key) => key.slice(0, key.indexOf("/")));
  const consulted = new Set([kindKey(NAMESPACE_KIND), ...listedKinds]);
  const objects = new Map<string, JsonObject>();
  const crds = new Map<string, Applied>();

  function add(applied: Applied): void {
    const ref = refOf(applied.object);
    if (sameKind(ref, CRD_KIND)) crds.set(kindDefinedBy(applied.object), applied);
    if (consulted.has(kindKey(ref))) objects.set(objectKey(ref), applied.object);
  }

  function list(request: ListRequest): Lookup<readonly JsonObject[]> {
    const live = lists.get(needKey(request)) ?? unreadable(`${kindKey(request)} was not read`);
    if (live.state === "unreadable") return live;
    const stored = live.state === "found" ? live.value : [];
    const untouched = stored.filter((object) => !objects.has(objectKey(refOf(object))));
    return found([...untouched, ...[...objects.values()].filter((object) => isListed(object, request))]);
  }

  function namespaceObjections(name: string): Objections {
    const applied = objects.get(objectKey({ ...NAMESPACE_KIND, name }));
    const namespace = applied ? found(applied) : namespaces.get(name);
    if (namespace?.state === "unreadable") {
      const reason = `is ${name}, which may not exist: ${namespace.reason}`;
      return { refusals: [], effects: [{ kind: "unknown", step: "admission", path: NAMESPACE_PATH, reason }] };
    }
    if (namespace?.state === "absent" && info.type !== "list")
      return forbidden(`is ${name}, which does not exist and is not in the input`);
    if (namespace?.state === "found" && dig(namespace.value, "metadata", "deletionTimestamp"))
      return forbidden(`is ${name}, which is being deleted`);
    return { refusals: [], effects: [] };
  }

  for (const applied of earlier) add(applied);
  const crdOf = (kind: KindRef): Applied | undefined => crds.get(kindKey(kind));
  return { serverVersion: info.serverVersion, rules, add, crdOf, list, namespaceObjections };
}

function isListed(object: JsonObject, request: ListRequest): boolean {
  const ref = refOf(object);
  return sameKind(ref, request) && (request.namespace === undefined || ref.namespace === request.namespace);
}

function forbidden(reason: string): Objections {
  return { refusals: [{ cause: "forbidden", path: NAMESPACE_PATH, reason }], effects: [] };
}
