import type { Subject } from "../../diff/live-state.js";
import { KubedeltaError } from "../../object/errors.js";
import { describeRef, type ObjectName, refOf } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { ABSENT, type ApiResource, type LiveSource, type Lookup } from "../../object/live-source.js";
import { suggest } from "../../object/suggest.js";

/** A kind that describes a deployment, such as Argo CD's Application. */
export interface OwnerKind {
  readonly group: string;
  readonly kind: string;
  /** The newest first. */
  readonly versions: readonly string[];
}

export async function ownerResource(source: LiveSource, owner: OwnerKind): Promise<Lookup<ApiResource>> {
  let failure: Lookup<ApiResource> = ABSENT;
  for (const version of owner.versions) {
    const resource = await source.resource({ apiVersion: `${owner.group}/${version}`, kind: owner.kind });
    if (resource.state === "found") return resource;
    if (failure.state === "absent") failure = resource;
  }
  return failure;
}

/** `NAME` or `NAMESPACE/NAME`. Undefined for anything else. */
export function parseOwnerName(text: string): ObjectName | undefined {
  const [, namespace, name] = /^(?:([a-z0-9][a-z0-9-]*)\/)?([a-z0-9][a-z0-9.-]*)$/.exec(text) ?? [];
  return name === undefined ? undefined : { namespace, name };
}

/**
 * Without a namespace, it looks in the likely ones, which takes few rights, and then in all.
 * @throws KubedeltaError unless there is exactly one such object.
 */
export async function findOwner(
  source: LiveSource,
  owner: OwnerKind,
  { namespace, name }: ObjectName,
  likely: readonly (string | undefined)[],
): Promise<JsonObject> {
  const what = describeRef({ kind: owner.kind, namespace, name });
  const resource = await ownerResource(source, owner);
  if (resource.state === "unreadable") throw new KubedeltaError(`${what} cannot be read: ${resource.reason}`);
  if (resource.state === "absent") {
    throw new KubedeltaError(`${what} does not exist: ${source.info.name} has no kind ${owner.kind}.${owner.group}`);
  }
  const namespaces = namespace ? [namespace] : [...new Set([...likely, source.info.defaultNamespace])].filter(Boolean);
  const lookups = await source.get(
    resource.value,
    namespaces.map((candidate) => ({ namespace: candidate, name })),
  );
  const near = lookups.flatMap((lookup) => (lookup.state === "found" ? [lookup.value] : []));
  const all = near.length === 0 && !namespace ? await source.list(resource.value) : undefined;
  const matches = all?.state === "found" ? all.value.filter((object) => refOf(object).name === name) : near;
  const [match] = matches;
  if (match && matches.length === 1) return match;
  if (match) {
    const places = matches.map((object) => refOf(object).namespace).join(", ");
    throw new KubedeltaError(`${what} exists in several namespaces (${places}): name one, as NAMESPACE/${name}`);
  }
  const last = all ?? lookups[0];
  if (last?.state === "unreadable") {
    const advice = namespace ? "" : `. Give its namespace, as NAMESPACE/${name}`;
    throw new KubedeltaError(`${what} cannot be read: ${last.reason}${advice}`);
  }
  const others = all?.state === "found" ? all.value.map((object) => refOf(object).name) : [];
  const meant = suggest(name, others);
  throw new KubedeltaError(`${what} does not exist in ${source.info.name}${meant ? `. Did you mean ${meant}?` : ""}`);
}

export function livesOf(subjects: readonly Subject[]): JsonObject[] {
  return subjects.flatMap(({ live }) => (live.state === "found" ? [live.value] : []));
}

/** One object of the core group. */
export async function getCore(source: LiveSource, kind: string, name: ObjectName): Promise<Lookup<JsonObject>> {
  const resource = await source.resource({ apiVersion: "v1", kind });
  return resource.state === "found" ? ((await source.get(resource.value, [name]))[0] ?? ABSENT) : resource;
}
