import pLimit from "p-limit";
import { groupBy, uniqueBy } from "../../object/collections.js";
import { CRD_KIND, type ObjectName, refOf, sameKind } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type Lookup, unreadable } from "../../object/live-source.js";
import { type ApiClient, MAX_IN_FLIGHT } from "./api-client.js";
import { FEW_NAMESPACES, FEW_OBJECTS, OBJECTS_PER_GET, queryFor } from "./list-cost.js";
import { listPages, type Page } from "./list-pages.js";
import { collectionPath, isPathSegment } from "./paths.js";
import { whyUnread } from "./read-failure.js";
import { failedWith, RequestFailure } from "./request-failure.js";

/** After this many gets in a row have spent their retries, the rest of the kind is not asked for. */
const MAX_FAILURES_IN_A_ROW = 2 * MAX_IN_FLIGHT;

/** The reading of one kind. */
interface Reading {
  readonly client: ApiClient;
  readonly resource: ApiResource;
  readonly answers: Map<string, Lookup<JsonObject>>;
  /** Namespaces in which listing is forbidden. */
  readonly unlistable: Set<string | undefined>;
  readonly listener: ReadListener;
}

interface ReadListener extends SharedLists {
  onAnswer(): void;
}

export interface SharedLists {
  /** The pages of a list that is under way already. */
  started?(namespace: string | undefined): AsyncIterable<Page> | undefined;
  /** A list ran to its end, and at least half of it was asked for, so keeping it costs little. */
  onWholeList?(namespace: string | undefined, objects: readonly JsonObject[]): void;
}

/** Reads named objects by the cheapest way that is permitted: one list, a list for each namespace, or single gets. */
export async function readObjects(
  client: ApiClient,
  resource: ApiResource,
  names: readonly ObjectName[],
  listener: ReadListener,
): Promise<Lookup<JsonObject>[]> {
  const reading: Reading = { client, resource, answers: new Map(), unlistable: new Set(), listener };
  const scoped = resource.namespaced ? names : names.map(({ name }) => ({ name }));
  const wanted = uniqueBy(scoped.filter(canExist), keyOf);
  const unanswered = (): ObjectName[] => wanted.filter((name) => !reading.answers.has(keyOf(name)));

  // A single CRD can be a megabyte, so reading those that nobody asked for never pays.
  if (!sameKind(resource, CRD_KIND)) {
    if (byNamespace(wanted).size > FEW_NAMESPACES) await readByList(reading, undefined, wanted);
    const groups = [...byNamespace(unanswered())];
    await Promise.all(groups.map(([namespace, group]) => readByList(reading, namespace, group)));
  }
  await readSingly(reading, unanswered());
  return scoped.map((name) => reading.answers.get(keyOf(name)) ?? ABSENT);
}

/** Answers as many names as it is worth. Whatever a failed or abandoned list leaves open is tried another way. */
async function readByList(reading: Reading, namespace: string | undefined, names: ObjectName[]): Promise<void> {
  if (names.length <= FEW_OBJECTS) return;
  const open = new Set(names.map(keyOf));
  const { client, resource, listener } = reading;
  const pages = listener.started?.(namespace) ?? listPages(client, resource, queryFor(namespace, names.length));
  const kept: JsonObject[] = [];
  let listed = 0;
  try {
    for await (const { objects, remaining } of pages) {
      answerFrom(objects, open, reading);
      listed += objects.length;
      if (listed <= 2 * names.length) kept.push(...objects);
      // Where the server gives no count, guess that as many objects follow as have come.
      if ((remaining ?? listed) > OBJECTS_PER_GET * open.size) return;
    }
    for (const key of open) answer(reading, key, ABSENT);
    if (kept.length === listed) listener.onWholeList?.(namespace, kept);
  } catch (error) {
    if (failedWith(error, 403)) reading.unlistable.add(namespace);
  }
}

function answerFrom(objects: readonly JsonObject[], open: Set<string>, reading: Reading): void {
  for (const object of objects) {
    const key = keyOf(refOf(object));
    if (open.delete(key)) answer(reading, key, found(object));
  }
}

async function readSingly(reading: Reading, names: readonly ObjectName[]): Promise<void> {
  const limit = pLimit(MAX_IN_FLIGHT);
  let failuresInARow = 0;
  let lastFailure: unknown;
  async function read(name: ObjectName): Promise<Lookup<JsonObject>> {
    const failed = (error: unknown): Lookup<never> =>
      unreadable(whyUnread(error, "get", reading.resource, name.namespace));
    if (failuresInARow >= MAX_FAILURES_IN_A_ROW) return failed(lastFailure);
    try {
      const lookup = await getOne(reading, name);
      failuresInARow = 0;
      return lookup;
    } catch (error) {
      // A role may allow some names and not others, so a refusal says nothing about the next name.
      if (failedWith(error, 403)) return (await listOne(reading, name)) ?? failed(error);
      failuresInARow++;
      lastFailure = error;
      return failed(error);
    }
  }
  await limit.map(names, async (name) => {
    const lookup = await read(name);
    answer(reading, keyOf(name), lookup);
  });
}

async function getOne({ client, resource }: Reading, { namespace, name }: ObjectName): Promise<Lookup<JsonObject>> {
  try {
    const { body } = await client.get(`${collectionPath(resource, namespace)}/${encodeURIComponent(name)}`);
    if (refOf(body).name !== name) throw new RequestFailure("the answer is not the object that was asked for");
    return found({ apiVersion: resource.apiVersion, kind: resource.kind, ...body });
  } catch (error) {
    // A proxy, or a resource that is no longer served, answers 404 too, but without naming the object.
    if (failedWith(error, 404) && digString(error.status, "details", "name") === name) return ABSENT;
    throw error;
  }
}

/** Stands in for a get, for a user who may only list. */
async function listOne(reading: Reading, name: ObjectName): Promise<Lookup<JsonObject> | undefined> {
  if (reading.unlistable.has(name.namespace)) return undefined;
  try {
    for await (const { objects } of listPages(reading.client, reading.resource, name)) {
      const object = objects.find((candidate) => keyOf(refOf(candidate)) === keyOf(name));
      if (object) return found(object);
    }
    return ABSENT;
  } catch {
    reading.unlistable.add(name.namespace);
    return undefined;
  }
}

function answer(reading: Reading, key: string, lookup: Lookup<JsonObject>): void {
  reading.answers.set(key, lookup);
  reading.listener.onAnswer();
}

function canExist({ namespace, name }: ObjectName): boolean {
  return isPathSegment(name) && (namespace === undefined || isPathSegment(namespace));
}

function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace ?? ""}/${name}`;
}

function byNamespace(names: readonly ObjectName[]): Map<string | undefined, ObjectName[]> {
  return groupBy(names, ({ namespace }) => namespace);
}
