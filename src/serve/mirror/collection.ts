import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { type ObjectName, type ObjectRef, refOf } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import { ABSENT, found, type Lookup, unreadable } from "../../object/live-source.js";
import { follow, type Pace, type WatchFailure, type WatchTarget } from "./follow.js";

/** What one reader has read of a collection. */
export interface Interest {
  /** By `nameKey`. */
  readonly names: Set<string>;
  /** The namespaces that it listed, with undefined for all. */
  readonly listed: Set<string | undefined>;
  /** Its lists need whole objects, and not only what `status` keeps of them. */
  readonly listsWhole: boolean;
  /** `named` is the object, where the reader knows it by name alone. */
  onChange(named: ObjectRef | undefined): void;
}

export interface CollectionHost {
  readonly cluster: ClusterSource;
  readonly pace: Pace;
  /** What is kept of an object that nobody needs whole. */
  slim(object: JsonObject): JsonObject;
  isServerReachable(): boolean;
  /** `failure` is undefined once the collection is current. */
  onState(collection: Collection, failure: WatchFailure | undefined): void;
}

/** A server that has just started refuses for a moment, which must not cost the objects. */
const REFUSALS_TO_GIVE_UP = 5;

export function nameKey({ namespace, name }: ObjectName): string {
  return `${namespace ?? ""}/${name}`;
}

/** The objects of one kind, kept current. Those that nobody needs whole are cut down to their names. */
export class Collection {
  readonly interests = new Set<Interest>();
  /** `stale`: the objects are the last that were seen. `unreadable`: the server refuses them. */
  state: "starting" | "current" | "stale" | "unreadable" = "starting";
  reason = "";
  private objects: Map<string, JsonObject> | undefined;
  private readonly cutDown = new WeakSet<JsonObject>();
  private following = new AbortController();
  /** Settles when the list under way has succeeded or failed. */
  private listed: Promise<void> = Promise.resolve();
  private settle: (() => void) | undefined;

  constructor(
    readonly target: WatchTarget,
    private readonly host: CollectionHost,
  ) {
    this.restart();
  }

  get size(): number {
    return this.objects?.size ?? 0;
  }

  async get(names: readonly ObjectName[]): Promise<Lookup<JsonObject>[]> {
    await this.listed;
    const lacking = names.filter((name) => this.isCutDown(this.objects?.get(nameKey(name))));
    const fetched = await this.host.cluster.get(this.target.resource, lacking);
    const answers = new Map(lacking.map((name, index) => [nameKey(name), fetched[index]]));
    return names.map(nameKey).map((key) => {
      if (!this.objects) return unreadable(this.reason);
      const held = this.objects.get(key);
      if (!this.isCutDown(held)) return held ? found(held) : ABSENT;
      const answer = answers.get(key) ?? unreadable("it changed while it was being read");
      if (answer.state === "found") this.objects.set(key, answer.value);
      // The new list keeps it whole, and tells the readers.
      else if (answer.state === "unreadable" && !this.settle) this.restart();
      return answer;
    });
  }

  async list(namespace: string | undefined, whole: boolean): Promise<Lookup<readonly JsonObject[]>> {
    const held = (): JsonObject[] =>
      [...(this.objects?.values() ?? [])].filter(
        (object) => namespace === undefined || digString(object, "metadata", "namespace") === namespace,
      );
    const lacks = (): boolean => whole && held().some((object) => this.isCutDown(object));
    await this.listed;
    if (lacks()) {
      if (!this.settle) this.restart();
      await this.listed;
    }
    if (this.objects && !lacks()) return found(held());
    return unreadable(this.reason || "it changed while it was being read");
  }

  /** Gives up a connection that may be dead. The objects are stale until a new one is open. */
  reconnect(reason: string): void {
    this.fail({ reason, refused: false, code: undefined, refusals: 0 });
    this.listAgain();
  }

  /** Has readers wait for a new list. */
  private restart(): void {
    if (this.following.signal.aborted) return;
    if (!this.settle) {
      this.listed = new Promise((resolve) => {
        this.settle = resolve;
      });
    }
    this.listAgain();
  }

  private listAgain(): void {
    this.following.abort();
    this.following = new AbortController();
    const handler = {
      onList: () => {
        const next = new Map<string, JsonObject>();
        return { add: (object: JsonObject) => this.put(next, object), finish: () => this.replace(next) };
      },
      onEvent: (object: JsonObject, deleted: boolean) => this.apply(object, deleted),
      onFailure: (failure: WatchFailure) => this.fail(failure),
      isServerReachable: this.host.isServerReachable,
    };
    const { cluster, pace } = this.host;
    void follow({ client: cluster.client, target: this.target, handler, pace, signal: this.following.signal });
  }

  close(): void {
    this.following.abort();
    this.reason ||= "the watch has ended";
    this.settle?.();
  }

  private isCutDown(object: JsonObject | undefined): boolean {
    return object !== undefined && this.cutDown.has(object);
  }

  /** An object that is the same as the one that is held keeps its identity, so that nothing is recomputed for it. */
  private put(objects: Map<string, JsonObject>, object: JsonObject): void {
    const ref = refOf(object);
    const key = nameKey(ref);
    const isNeeded = [...this.interests].some((one) => one.names.has(key) || (one.listsWhole && lists(one, ref)));
    const kept = isNeeded ? object : this.host.slim(object);
    if (kept !== object) this.cutDown.add(kept);
    const held = this.objects?.get(key);
    const isSame = held && versionOf(held) === versionOf(kept) && this.isCutDown(held) === this.isCutDown(kept);
    objects.set(key, isSame ? held : kept);
  }

  private apply(object: JsonObject, deleted: boolean): void {
    if (!this.objects) return;
    const ref = refOf(object);
    const before = this.objects.get(nameKey(ref));
    if (deleted) this.objects.delete(nameKey(ref));
    else this.put(this.objects, object);
    if (this.objects.get(nameKey(ref)) !== before) this.notify(ref);
  }

  private replace(next: Map<string, JsonObject>): void {
    const before = this.objects;
    this.objects = next;
    if (before) this.notifyOfDifferences(before, next);
    else if (this.state !== "starting") this.notify(undefined);
    this.enter("current", undefined);
  }

  private notifyOfDifferences(before: Map<string, JsonObject>, after: Map<string, JsonObject>): void {
    for (const [key, object] of after) {
      if (before.get(key) !== object) this.notify(refOf(object));
    }
    for (const [key, object] of before) {
      if (!after.has(key)) this.notify(refOf(object));
    }
  }

  private fail(failure: WatchFailure): void {
    const givesUp = failure.refused && (!this.objects || failure.refusals >= REFUSALS_TO_GIVE_UP);
    if (givesUp && this.objects) {
      this.objects = undefined;
      this.notify(undefined);
    }
    // That a kind was refused is still the best that is known of it.
    if (!givesUp && this.state === "unreadable") this.enter("unreadable", { ...failure, reason: this.reason });
    else this.enter(givesUp ? "unreadable" : "stale", failure);
  }

  private enter(state: Collection["state"], failure: WatchFailure | undefined): void {
    // A server that is back and refuses the token must not go on reading as an outage.
    const hasNewCause = state === "stale" && failure?.reason !== this.reason;
    const isWorthReporting = state !== this.state || hasNewCause || failure?.code === 404;
    this.state = state;
    this.reason = failure?.reason ?? "";
    this.settle?.();
    this.settle = undefined;
    if (isWorthReporting) this.host.onState(this, failure);
  }

  /** Without `ref`, everything may have changed. */
  private notify(ref: ObjectRef | undefined): void {
    for (const interest of this.interests) {
      if (!ref || lists(interest, ref)) interest.onChange(undefined);
      else if (interest.names.has(nameKey(ref))) interest.onChange(ref);
    }
  }
}

function lists({ listed }: Interest, { namespace }: ObjectName): boolean {
  return listed.has(undefined) || listed.has(namespace);
}

/** An object that is cut down to its name has neither a uid nor a resourceVersion. */
function versionOf(object: JsonObject): string {
  return `${digString(object, "metadata", "uid")} ${digString(object, "metadata", "resourceVersion")}`;
}
