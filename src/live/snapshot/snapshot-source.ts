import { kindKey, NAMESPACE_KIND, type ObjectName, objectKey, refOf } from "../../object/identity.js";
import { digObject, digString, entriesOf, type JsonObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import {
  ABSENT,
  type ApiResource,
  collectPages,
  found,
  type LiveSource,
  type Lookup,
  type SecretDigests,
  type ServedKinds,
  SNAPSHOT_KEY_VARIABLE,
  servedKinds,
  unreadable,
} from "../../object/live-source.js";
import { latestMemoized } from "../../object/memoized.js";
import { isInFile, type KeptLine, type LineStore } from "./line-store.js";
import { type ListOutcome, listKey, partKey, resourceKey, type Snapshot } from "./read-snapshot.js";
import { secretDigests } from "./snapshot-digests.js";
import { type Missing, UNCONTROLLED } from "./snapshot-format.js";
import { savedSnapshotKey } from "./snapshot-key.js";

const PAGE_OBJECTS = 100;

/**
 * Answers as the cluster did. What was not looked for is `unreadable`, never absent.
 * @throws KubedeltaError when the snapshot has digests, and the key is not theirs.
 */
export function snapshotSource(snapshot: Snapshot, file: string, store: LineStore, snapshotKey?: string): LiveSource {
  const { header, objects } = snapshot;

  function fieldOf(line: KeptLine, field: string): JsonObject {
    const record = "record" in line ? line.record : parseJson(store.text(line).trim());
    return digObject(record, field) ?? {};
  }

  const objectAt = latestMemoized((line: KeptLine) => fieldOf(line, "object"));

  function openDigests(): Lookup<SecretDigests> | undefined {
    if (!header.key) return undefined;
    const key = savedSnapshotKey(snapshotKey, header.key, file);
    if (!key)
      return unreadable(`${file} holds only digests (set ${SNAPSHOT_KEY_VARIABLE} to the key that it was taken with)`);
    const load = (live: JsonObject): JsonObject | undefined => {
      const line = snapshot.digests.get(objectKey(refOf(live)));
      return line && fieldOf(line, "digests");
    };
    return found(secretDigests(load, key));
  }

  function replay(record: Missing | undefined, what: string): Lookup<never> {
    if (record?.state === "absent") return ABSENT;
    return unreadable(`not captured in ${file}: ${record?.reason ?? `the snapshot did not look for ${what}`}`);
  }

  /** The record of a list that covers the namespace: one that succeeded, if there is one. */
  function covering(resource: ApiResource, namespace: string | undefined): ListOutcome | undefined {
    const lists = [namespace, undefined].map((scope) => snapshot.lists.get(listKey(resource, scope)));
    return lists.find((list) => list?.state === "found") ?? lists.find(Boolean);
  }

  function getOne(resource: ApiResource, name: ObjectName): Lookup<JsonObject> {
    const line = objects.get(resource, name);
    if (line) return isInFile(line) ? new InFile(line, objectAt) : found(objectAt(line));
    const namespace = resource.namespaced ? name.namespace : undefined;
    const list = covering(resource, namespace);
    if (list?.state === "found") return ABSENT;
    const record = snapshot.gets.get(objectKey({ ...resource, namespace, name: name.name }));
    if (!record && holdsUncontrolled(snapshot, resource)) return ABSENT;
    return replay(record ?? list, `this ${resource.kind}`);
  }

  const stream: LiveSource["stream"] = async (resource, anyNamespace, onPage, { part } = {}) => {
    const namespace = resource.namespaced ? anyNamespace : undefined;
    const lines = objects.list(resource, namespace);
    for (let start = 0; start < lines.length; start += PAGE_OBJECTS) {
      const page = lines.slice(start, start + PAGE_OBJECTS);
      await onPage(page.map((line) => fieldOf(line, "object")));
    }
    const partIn = (scope: string | undefined) => part && snapshot.parts.get(partKey(resource, scope, part.name));
    const ofPart = partIn(namespace) ?? partIn(undefined);
    const list = ofPart?.state === "found" ? ofPart : (covering(resource, namespace) ?? ofPart);
    if (list?.state === "found") return found(lines.length);
    return replay(list, `all ${resource.plural}${namespace ? ` in namespace ${namespace}` : ""}`);
  };

  return {
    info: {
      type: "snapshot",
      name: file,
      serverVersion: header.serverVersion,
      capturedAt: header.capturedAt,
      defaultNamespace: header.defaultNamespace,
      secretValuesWithheld: header.secretValues !== "included",
      secretDigests: openDigests(),
      managedFieldsStripped: false,
      registeredClusters: header.registeredClusters,
    },
    async resource(kind) {
      const record = snapshot.resources.get(resourceKey(kind));
      if (record?.state === "found") return record;
      const what = `the kind ${kind.kind} in ${kind.apiVersion}`;
      if (record || !snapshot.undiscovered) return replay(record, what);
      const reason = digString(snapshot.undiscovered, kind.apiVersion);
      return reason === undefined ? ABSENT : replay({ state: "unreadable", reason }, what);
    },
    kinds: async () => ({ ...capturedKinds(snapshot, file), discovered: snapshot.discovered }),
    get: async (resource, names) => names.map((name) => getOne(resource, name)),
    stream,
    list: (resource, namespace) => collectPages((onPage) => stream(resource, namespace, onPage)),
    async openApi(apiVersion) {
      const record = snapshot.openApi.get(apiVersion);
      if (record?.state === "found") return found(fieldOf(record.value, "document"));
      return replay(record, `the OpenAPI document of ${apiVersion}`);
    },
    close: store.close,
  };
}

/** An object of a large snapshot, which is read from the file whenever it is wanted. */
class InFile {
  readonly state = "found";

  constructor(
    private readonly line: KeptLine,
    private readonly read: (line: KeptLine) => JsonObject,
  ) {}

  get value(): JsonObject {
    return this.read(this.line);
  }
}

function holdsUncontrolled({ parts }: Snapshot, resource: ApiResource): boolean {
  return parts.get(partKey(resource, undefined, UNCONTROLLED))?.state === "found";
}

function capturedKinds(snapshot: Snapshot, file: string): ServedKinds {
  const { resources: records, lists, undiscovered } = snapshot;
  const resources = [...records.values()].flatMap((record) => (record.state === "found" ? record.value : []));
  if (!undiscovered) {
    const reason = `${file} holds only what a diff of some manifests needs: take a snapshot with -n or -A`;
    return {
      ...servedKinds(resources, [], true),
      unlisted: [{ what: "other kinds", reason }],
      whyUnknown: () => reason,
    };
  }
  // Events, and kinds that cannot be listed, are never captured.
  const listed = new Set([...lists.keys()].map((key) => key.slice(0, key.indexOf("/"))));
  const isWholeCluster = lists.has(listKey(NAMESPACE_KIND, undefined));
  const isListed = (resource: ApiResource): boolean =>
    listed.has(kindKey(resource)) || holdsUncontrolled(snapshot, resource);
  const captured = resources.filter((resource) => isListed(resource) || (!isWholeCluster && !resource.namespaced));
  const failures = entriesOf(undiscovered).map(([apiVersion, reason]) => [apiVersion, String(reason)] as const);
  return servedKinds(captured, failures, isWholeCluster);
}
