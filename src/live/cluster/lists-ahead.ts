import { CRD_KIND, type ObjectName, sameKind } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import { cached } from "../../object/memoized.js";
import type { ApiClient } from "./api-client.js";
import { FEW_NAMESPACES, FEW_OBJECTS, OBJECTS_PER_GET, queryFor } from "./list-cost.js";
import { listPages, type Page } from "./list-pages.js";
import { collectionPath, isPathSegment } from "./paths.js";

/** Starts the lists that `readObjects` would make for some names, before all the names are known. */
export class ListsAhead {
  /** How many objects are expected: by the path of their kind, and then by namespace. */
  private readonly counts = new Map<string, Map<string | undefined, number>>();
  private readonly lists = new Map<string, ListAhead>();
  /** The kinds that have been asked for, by path. A name that comes after that is too late. */
  private readonly asked = new Set<string>();

  constructor(private readonly client: ApiClient) {}

  expect(resource: ApiResource, names: readonly ObjectName[]): void {
    const kindPath = collectionPath(resource, undefined);
    if (sameKind(resource, CRD_KIND)) return;
    const counts = cached(this.counts, kindPath, () => new Map<string | undefined, number>());
    for (const name of names) {
      const namespace = resource.namespaced ? name.namespace : undefined;
      if (namespace === undefined || isPathSegment(namespace)) counts.set(namespace, (counts.get(namespace) ?? 0) + 1);
    }
    // Names that come in a burst are counted first, since their number sizes the first page.
    process.nextTick(() => this.listFor(resource, counts));
  }

  private listFor(resource: ApiResource, counts: ReadonlyMap<string | undefined, number>): void {
    if (this.isClosed(resource)) return;
    if (counts.size <= FEW_NAMESPACES) {
      for (const [namespace, count] of counts) this.widen(resource, namespace, count);
    } else {
      const total = [...counts.values()].reduce((sum, count) => sum + count);
      this.widen(resource, undefined, total);
    }
  }

  /** After `close`: the pages of a list from its first, if it was started. Each list is given once. */
  take(resource: ApiResource, namespace: string | undefined): AsyncIterable<Page> | undefined {
    const path = collectionPath(resource, namespace);
    const list = this.lists.get(path);
    this.lists.delete(path);
    return list?.allPages();
  }

  /** Ends the reading ahead for a kind. Its lists can still be taken. */
  close(resource: ApiResource): void {
    this.asked.add(collectionPath(resource, undefined));
  }

  private isClosed(resource: ApiResource): boolean {
    return this.asked.has(collectionPath(resource, undefined));
  }

  private widen(resource: ApiResource, namespace: string | undefined, expected: number): void {
    if (expected <= FEW_OBJECTS) return;
    const query = queryFor(namespace, expected);
    const start = (): ListAhead =>
      new ListAhead(listPages(this.client, resource, query), () => this.isClosed(resource));
    cached(this.lists, collectionPath(resource, namespace), start).widen(expected);
  }
}

/** A list that goes on by itself for as long as the objects expected of it are worth that. */
class ListAhead {
  private readonly requested: Promise<IteratorResult<Page>>[] = [];
  private listed = 0;
  private expected = 0;
  /** The size of the whole list, as far as it can be told. Undefined while no page may be asked for. */
  private size: number | undefined = 0;

  constructor(
    private readonly pages: AsyncGenerator<Page>,
    private readonly isClosed: () => boolean,
  ) {}

  widen(expected: number): void {
    this.expected = expected;
    this.goOn();
  }

  async *allPages(): AsyncGenerator<Page> {
    for (const request of this.requested) {
      const result = await request;
      if (!result.done) yield result.value;
    }
    yield* this.pages;
  }

  private goOn(): void {
    if (this.isClosed() || this.size === undefined || this.size > OBJECTS_PER_GET * this.expected) return;
    this.size = undefined;
    const request = this.pages.next();
    this.requested.push(request);
    // Whoever takes the list meets the failure.
    request.then(
      (result) => this.receive(result),
      () => {},
    );
  }

  private receive(result: IteratorResult<Page>): void {
    if (result.done) return;
    const { objects, remaining } = result.value;
    this.listed += objects.length;
    this.size = this.listed + (remaining ?? this.listed);
    this.goOn();
  }
}
