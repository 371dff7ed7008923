import { uniqueBy } from "./collections.js";
import { groupOf, type KindRef, kindKey, type ObjectName } from "./identity.js";
import type { Json, JsonObject } from "./json.js";

/** `unreadable` keeps "we could not look" apart from "it is not there". Its reason is a clause for the user. */
export type Lookup<T> =
  | { readonly state: "found"; readonly value: T }
  | { readonly state: "absent" }
  | { readonly state: "unreadable"; readonly reason: string };

export const ABSENT: Lookup<never> = { state: "absent" };

export function found<T>(value: T): Lookup<T> {
  return { state: "found", value };
}

export function unreadable(reason: string): Lookup<never> {
  return { state: "unreadable", reason };
}

/** A kind at one version, as discovery describes it. */
export interface ApiResource extends KindRef {
  readonly plural: string;
  readonly namespaced: boolean;
}

/** What kinds there are. */
export interface ServedKinds {
  /** Each kind that can be listed, at its preferred version. */
  readonly resources: readonly (ApiResource & { readonly shortNames?: readonly string[] })[];
  /** The same kinds, at each version that is served. */
  readonly everyVersion: readonly KindRef[];
  /** Every kind that discovery names, such as `Scale` of a subresource. Absent where discovery was not seen. */
  readonly discovered?: readonly KindRef[] | undefined;
  /** The APIs whose kinds are missing from `resources`. */
  readonly unlisted: readonly { readonly what: string; readonly reason: string }[];
  /** For a kind that is not among `resources`: why it may exist all the same. */
  whyUnknown(kind: KindRef): string | undefined;
  /** A file holds the objects of all namespaces. */
  readonly holdsAllNamespaces: boolean;
}

/** `failures` gives the reason for each group version that could not be discovered. */
export function servedKinds(
  resources: ServedKinds["resources"],
  failures: readonly (readonly [string, string])[],
  holdsAllNamespaces: boolean,
): ServedKinds {
  return {
    resources: uniqueBy(resources, kindKey),
    everyVersion: resources,
    unlisted: failures.map(([apiVersion, reason]) => ({ what: `the kinds of ${apiVersion}`, reason })),
    whyUnknown: (kind) => failures.find(([apiVersion]) => groupOf(apiVersion) === groupOf(kind.apiVersion))?.[1],
    holdsAllNamespaces,
  };
}

export interface LiveSourceInfo {
  /** `list` is plain `kubectl get` output: it is taken as complete, and namespaces that it does not show as existing. */
  readonly type: "cluster" | "snapshot" | "list";
  /** The context, or the file. */
  readonly name: string;
  /** Such as `v1.34.3`. */
  readonly serverVersion?: string | undefined;
  /** Present where `serverVersion` is the one that `--kube-version` gives, and not the server's own. */
  readonly assumed?: { readonly realVersion: string | undefined } | undefined;
  /** When a snapshot was taken, in RFC 3339. */
  readonly capturedAt?: string | undefined;
  /** The namespace of a manifest that states none. */
  readonly defaultNamespace: string;
  /** Secrets have their keys, and `""` for each value, in `data` and in the last-applied annotation alike. */
  readonly secretValuesWithheld: boolean;
  /** Of the values that are withheld. `unreadable` when the snapshot has some, and the key is not at hand. */
  readonly secretDigests?: Lookup<SecretDigests> | undefined;
  /** No object in a plain list has managedFields, which `kubectl get` hides by default. */
  readonly managedFieldsStripped: boolean;
  /** In a snapshot for a plan, whose Secrets no longer tell. */
  readonly registeredClusters?: readonly RegisteredCluster[] | undefined;
}

/** What one of Argo CD's cluster Secrets says, apart from the credentials. */
export type RegisteredCluster = {
  readonly name: string;
  readonly server: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
};

/** A snapshot's keyed digests of what it withholds. */
export interface SecretDigests {
  of(live: JsonObject): ObjectDigests;
}

export interface ObjectDigests {
  /** Whether the value withheld at `path` is `value`. Undefined where there is no digest. */
  matches(path: readonly string[], value: string): boolean | undefined;
  /** For a Helm release record: what is kept of it. */
  readonly release: Json | undefined;
  /** Gives a manifest of that record with those of its values that also occur in `sources`. */
  restore(manifest: JsonObject, sources: readonly JsonObject[]): JsonObject;
}

/** Why something that a snapshot withholds cannot be compared. */
export interface Withholding {
  /** A clause that names the remedy. */
  readonly reason: string;
  /** The snapshot was taken without a key, so nobody expects a comparison. */
  readonly isChosen: boolean;
}

export const SNAPSHOT_KEY_VARIABLE = "KUBEDELTA_SNAPSHOT_KEY";

export function withholdingOf({ name, secretDigests }: LiveSourceInfo): Withholding {
  if (secretDigests?.state === "unreadable") return { reason: secretDigests.reason, isChosen: false };
  if (secretDigests?.state === "found") return { reason: `${name} lacks a digest: take it again`, isChosen: false };
  const remedy = `take it with ${SNAPSHOT_KEY_VARIABLE} set, or with --include-secrets`;
  return { reason: `${name} holds no Secret values (${remedy})`, isChosen: true };
}

/** The objects of a list that the caller is after. A source may hand over others too, but a snapshot keeps no others. */
export interface ListPart {
  /** The same for the same objects in every run. */
  readonly name: string;
  holds(object: JsonObject): boolean;
}

/**
 * The state of a cluster, from the cluster or from a file. A lookup that fails is `unreadable`; none throws.
 * Every object has its `apiVersion` and `kind`. A file may hold it at another version than the one asked for.
 */
export interface LiveSource {
  readonly info: LiveSourceInfo;
  /** `absent` where the kind is not served at that version. A plain list knows the built-in kinds and its CRDs. */
  resource(kind: KindRef): Promise<Lookup<ApiResource>>;
  kinds(): Promise<ServedKinds>;
  /** One answer for each name, in order. */
  get(resource: ApiResource, names: readonly ObjectName[]): Promise<Lookup<JsonObject>[]>;
  /** Every object of a kind, in one namespace or in all. */
  list(resource: ApiResource, namespace?: string): Promise<Lookup<readonly JsonObject[]>>;
  /**
   * Like `list`, but hands over a page at a time and waits for it to be taken. Gives the number of objects.
   * It hands over what it has even when that is not all, and is then `unreadable`.
   */
  stream(
    resource: ApiResource,
    namespace: string | undefined,
    onPage: (objects: readonly JsonObject[]) => unknown,
    options?: { readonly metadataOnly?: boolean; readonly part?: ListPart },
  ): Promise<Lookup<number>>;
  /** The OpenAPI v3 document of a group version. */
  openApi(apiVersion: string): Promise<Lookup<JsonObject>>;
  /** Releases connections. */
  close(): void;
}

/** A list, out of the pages that a `stream` hands over. */
export async function collectPages(
  stream: (onPage: (objects: readonly JsonObject[]) => void) => Promise<Lookup<number>>,
): Promise<Lookup<readonly JsonObject[]>> {
  const pages: (readonly JsonObject[])[] = [];
  const outcome = await stream((page) => pages.push(page));
  return outcome.state === "found" ? found(pages.flat()) : outcome;
}

/** Where the kind is absent or unreadable, so is each of its objects. */
export async function getIfServed(
  source: LiveSource,
  resource: Lookup<ApiResource>,
  names: readonly ObjectName[],
): Promise<Lookup<JsonObject>[]> {
  return resource.state === "found" ? source.get(resource.value, names) : names.map(() => resource);
}

/** What a report says of where its live state came from. */
export function describeLiveSource(info: LiveSourceInfo): LiveSourceSummary {
  const { type, name, assumed, capturedAt } = info;
  const serverVersion = assumed ? assumed.realVersion : info.serverVersion;
  return { type, name, ...(serverVersion && { serverVersion }), ...(capturedAt && { capturedAt }) };
}

interface LiveSourceSummary extends Pick<LiveSourceInfo, "type" | "name"> {
  readonly serverVersion?: string;
  readonly capturedAt?: string;
}
