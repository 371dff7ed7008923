import { createHash } from "node:crypto";
import type { Inventory, Rollout } from "../../apply/rollout.js";
import { namesKind } from "../../diff/kind-names.js";
import type { Subject } from "../../diff/live-state.js";
import { KubedeltaError } from "../../object/errors.js";
import {
  annotationOf,
  describeRef,
  groupOf,
  type KindRef,
  kindKey,
  LAST_APPLIED_PATH,
  type ObjectRef,
  objectKey,
  refOf,
  SECRET_KIND,
} from "../../object/identity.js";
import { dig, digObject, digString, type JsonObject, withValue } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup, unreadable } from "../../object/live-source.js";
import { matchesSelector, parseSelector } from "../../object/selector.js";
import { WITHHELD } from "../../report/withhold-secrets.js";
import { builtinKinds, builtinResource } from "../../schema/builtin/index.js";
import type { OpenedTool, ToolContext } from "../tool.js";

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

/** `kubectl apply --prune`, with a selector or an ApplySet. */
export function openKubectl(context: ToolContext): OpenedTool {
  const { name } = context.unit.owner;
  return {
    rollout: (subjects) => (name === undefined ? pruneByLabel(context, subjects) : applySet(name, context, subjects)),
  };
}

async function pruneByLabel({ source, unit }: ToolContext, subjects: readonly Subject[]): Promise<Rollout> {
  const { selector } = unit.selection;
  const requirements = parseSelector(selector);
  const resources = PRUNED_KINDS.flatMap(
    (name) => builtinResource(builtinKinds().find(({ kind }) => kind === name) as KindRef) ?? [],
  );
  const namespaces = subjects.flatMap(({ ref }) => ref.namespace ?? []);
  const inInput = new Set(subjects.map(({ ref }) => objectKey(ref)));
  let doubt: Lookup<never> | undefined;
  function isMember(live: JsonObject): boolean {
    // It spares whatever a client-side apply did not create.
    if (dig(live, ...LAST_APPLIED_PATH) === undefined) return false;
    const labels = digObject(live, "metadata", "labels");
    const known = requirements.filter(({ key }) => dig(labels, key) !== WITHHELD);
    if (!matchesSelector(known, labels)) return false;
    if (known.length < requirements.length && !inInput.has(objectKey(refOf(live))))
      doubt ??= unreadable(`the snapshot withholds a selected label of ${describeRef(refOf(live))}`);
    return true;
  }
  const listed = await inventoryOf(`kubectl apply --prune -l ${selector}`, resources, namespaces, isMember, source);
  const inventory = { ...listed, objects: doubt ?? listed.objects };
  return { plan: ({ manifest, detected }) => ({ does: "apply", manifest, applier: detected }), inventory };
}

async function applySet(
  applyset: string,
  { source, unit }: ToolContext,
  subjects: readonly Subject[],
): Promise<Rollout> {
  const namespace = unit.namespace ?? source.info.defaultNamespace;
  const [name = "", kind] = applyset.split("/").reverse();
  const served = await source.kinds();
  const resource =
    kind === undefined ? builtinResource(SECRET_KIND) : served.resources.find((one) => namesKind(kind, one));
  if (!resource) throw new KubedeltaError(`--applyset ${applyset}: there is no kind ${kind}`);
  const home = resource.namespaced ? namespace : undefined;
  const [parent = ABSENT] = await source.get(resource, [{ namespace: home, name }]);
  const identity = [name, home ?? "", resource.kind, groupOf(resource.apiVersion)].join(".");
  const id = `applyset-${createHash("sha256").update(identity).digest("base64url")}-v1`;
  const annotations = parent.state === "found" ? digObject(parent.value, "metadata", "annotations") : undefined;
  function listed(key: string): string[] {
    const text = digString(annotations, `${APPLYSET}/${key}`) ?? "";
    return text.split(",").filter(Boolean);
  }

  const owner = `ApplySet ${applyset}`;
  const parentRef = { ...resource, namespace: home, name };
  const fault = parentFault(parent, parentRef, subjects, unit.owner.apply.writes === true);
  if (fault) throw new KubedeltaError(`--applyset ${applyset}: ${describeRef(parentRef)} ${fault}`);
  const kinds = listed("contains-group-kinds");
  const resources = served.resources.filter((one) =>
    kinds.includes([one.kind, groupOf(one.apiVersion)].filter(Boolean).join(".")),
  );
  const isMember = (live: JsonObject): boolean => digString(live, "metadata", "labels", `${APPLYSET}/part-of`) === id;
  const namespaces = [...(home ? [home] : []), ...listed("additional-namespaces")];
  const inventory =
    parent.state === "unreadable"
      ? { owner, objects: parent, spares: () => undefined }
      : await inventoryOf(owner, resources, namespaces, isMember, source);
  return {
    plan: ({ manifest, detected }) => ({
      does: "apply",
      manifest: withValue(manifest, ["metadata", "labels", `${APPLYSET}/part-of`], id),
      applier: detected,
    }),
    warnings: parent.state === "absent" ? [`${owner} does not exist yet, so it has nothing to prune.`] : [],
    inventory,
  };
}

/** A mistyped name would otherwise read as a set with nothing to prune. */
function parentFault(
  parent: Lookup<JsonObject>,
  ref: ObjectRef,
  subjects: readonly Subject[],
  writes: boolean,
): string | undefined {
  const labelOf = (object: Lookup<JsonObject>, key: string): string | undefined =>
    object.state === "found" ? digString(object.value, "metadata", "labels", `${APPLYSET}/${key}`) : undefined;
  if (parent.state === "unreadable") return undefined;
  if (parent.state === "found") {
    if (labelOf(parent, "id") === undefined) return `is no ApplySet: it lacks the label ${APPLYSET}/id`;
    const [tooling] = (annotationOf(parent.value, `${APPLYSET}/tooling`) ?? "").split("/");
    return tooling === "kubectl" ? undefined : `is managed by ${tooling || "an unnamed tool"}, so kubectl refuses it`;
  }
  const member = subjects.find(({ live }) => labelOf(live, "part-of") !== undefined);
  if (member) return `does not exist, and ${describeRef(member.ref)} is in another ApplySet. Check the name and -n`;
  // The first kubectl apply creates the parent, if that is a Secret or a ConfigMap.
  const willBeCreated = !writes && ["Secret", "ConfigMap"].includes(kindKey(ref));
  return willBeCreated ? undefined : "does not exist. Check the name and -n";
}

async function inventoryOf(
  owner: string,
  resources: readonly ApiResource[],
  namespaces: readonly string[],
  isMember: (live: JsonObject) => boolean,
  source: LiveSource,
): Promise<Inventory> {
  const members: ObjectRef[] = [];
  const onPage = (page: readonly JsonObject[]): void => {
    members.push(...page.filter(isMember).map(refOf));
  };
  const options = { metadataOnly: true, part: { name: `members of ${owner}`, holds: isMember } };
  const listings = resources.flatMap((resource) => {
    const places = resource.namespaced ? [...new Set(namespaces)] : [undefined];
    return places.map((namespace) => source.stream(resource, namespace, onPage, options));
  });
  const outcomes = await Promise.all(listings);
  const failure = outcomes.find((outcome) => outcome.state === "unreadable");
  members.sort((a, b) => `${a.kind} ${a.namespace} ${a.name}`.localeCompare(`${b.kind} ${b.namespace} ${b.name}`));
  return { owner, objects: failure ?? found(members), spares: () => undefined };
}
