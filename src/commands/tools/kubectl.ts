import { createHash } from "node:crypto";
import type { Inventory, Rollout } from "../../appliers/rollout.js";
import { namesKind } from "../../diff/kind-names.js";
import type { Subject } from "../../diff/live-state.js";
import { KubedeltaError } from "../../object/errors.js";
import { groupOf, type KindRef, LAST_APPLIED_PATH, type ObjectRef, refOf, SECRET_KIND } from "../../object/identity.js";
import { dig, digObject, digString, type JsonObject, withValue } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup } from "../../object/live-source.js";
import { matchesSelector, parseSelector } from "../../object/selector.js";
import { builtinKinds, builtinResource } from "../../schema/builtin/index.js";
import type { OpenTool, ToolContext } from "../tool-support.js";

/** What `kubectl apply --prune -l` looks through. */
const PRUNED_KINDS = [
  "ConfigMap",
  "Endpoints",
  "Namespace",
  "PersistentVolumeClaim",
  "PersistentVolume",
  "Pod",
  "ReplicationController",
  "Secret",
  "Service",
  "Job",
  "CronJob",
  "Ingress",
  "DaemonSet",
  "Deployment",
  "ReplicaSet",
  "StatefulSet",
];
const APPLYSET = "applyset.kubernetes.io";

/** kubectl has a rollout of its own only when it prunes. */
export const openKubectl: OpenTool = async (context) => ({
  rollout: (subjects) => (context.options.applyset === undefined ? pruneByLabel(context, subjects) : applySet(context)),
});

async function pruneByLabel(
  { source, options: { selector = "" } }: ToolContext,
  subjects: readonly Subject[],
): Promise<Rollout> {
  const requirements = parseSelector(selector);
  const resources = PRUNED_KINDS.flatMap(
    (name) => builtinResource(builtinKinds().find(({ kind }) => kind === name) as KindRef) ?? [],
  );
  const namespaces = subjects.flatMap(({ ref }) => ref.namespace ?? []);
  // It spares whatever a client-side apply did not create.
  const isMember = (live: JsonObject): boolean =>
    dig(live, ...LAST_APPLIED_PATH) !== undefined &&
    matchesSelector(requirements, digObject(live, "metadata", "labels"));
  const inventory = await inventoryOf(`kubectl apply --prune -l ${selector}`, resources, namespaces, isMember, source);
  return { plan: ({ manifest, detected }) => ({ does: "apply", manifest, applier: detected }), inventory };
}

async function applySet({
  source,
  options: { applyset = "", namespace = source.info.defaultNamespace },
}: ToolContext): Promise<Rollout> {
  const [name = "", kind] = applyset.split("/").reverse();
  const served = await source.kinds();
  const resource =
    kind === undefined ? builtinResource(SECRET_KIND) : served.resources.find((one) => namesKind(kind, one));
  if (!resource) throw new KubedeltaError(`--applyset ${applyset}: there is no kind ${kind}`);
  const home = resource.namespaced ? namespace : undefined;
  const [parent = ABSENT] = await source.get(resource, [{ namespace: home, name }]);
  const identity = [name, home ?? "", resource.kind, groupOf(resource.apiVersion)].join(".");
  const id = `applyset-${createHash("sha256").update(identity).digest("base64url")}-v1`;
  const listed = (key: string): string[] =>
    parent.state === "found"
      ? (digString(parent.value, "metadata", "annotations", `${APPLYSET}/${key}`) ?? "").split(",").filter(Boolean)
      : [];

  const owner = `ApplySet ${applyset}`;
  const kinds = listed("contains-group-kinds");
  const resources = served.resources.filter((one) =>
    kinds.includes([one.kind, groupOf(one.apiVersion)].filter(Boolean).join(".")),
  );
  const isMember = (live: JsonObject): boolean => digString(live, "metadata", "labels", `${APPLYSET}/part-of`) === id;
  return {
    plan: ({ manifest, detected }) => ({
      does: "apply",
      manifest: withValue(manifest, ["metadata", "labels", `${APPLYSET}/part-of`], id),
      applier: detected,
    }),
    inventory:
      parent.state === "unreadable"
        ? { owner, objects: parent, spares: () => undefined }
        : await inventoryOf(
            owner,
            resources,
            [...(home ? [home] : []), ...listed("additional-namespaces")],
            isMember,
            source,
          ),
  };
}

async function inventoryOf(
  owner: string,
  resources: readonly ApiResource[],
  namespaces: readonly string[],
  isMember: (live: JsonObject) => boolean,
  source: LiveSource,
): Promise<Inventory> {
  const members: ObjectRef[] = [];
  const outcomes: Lookup<number>[] = await Promise.all(
    resources.flatMap((resource) =>
      (resource.namespaced ? [...new Set(namespaces)] : [undefined]).map((namespace) =>
        source.stream(resource, namespace, (page) => members.push(...page.filter(isMember).map(refOf)), {
          metadataOnly: true,
          part: { name: `members of ${owner}`, holds: isMember },
        }),
      ),
    ),
  );
  const failure = outcomes.find((outcome) => outcome.state === "unreadable");
  members.sort((a, b) => `${a.kind} ${a.namespace} ${a.name}`.localeCompare(`${b.kind} ${b.namespace} ${b.name}`));
  return { owner, objects: failure ?? found(members), spares: () => undefined };
}
