import type { Findings } from "../diff/report.js";
import { groupBy } from "../object/collections.js";
import { bareRef, type ObjectRef, objectKey, uidOf } from "../object/identity.js";
import type { LiveSource } from "../object/live-source.js";
import { getIfServed } from "../object/live-source.js";
import type { View } from "./mirror/view.js";
import type { SavedObject } from "./state/format.js";
import type { Tracking } from "./tracking.js";

/** Watches the objects that have left a source, until they leave the cluster too. Plain files keep no inventory. */
export class OrphanTracker {
  private readonly orphans = new Map<string, SavedObject>();
  /** The keys of those that only the last run has seen. They may be gone, so they are not shown. */
  private readonly unconfirmed = new Set<string>();
  private last: Findings | undefined;
  private view: View | undefined;

  constructor(
    private readonly mirror: Tracking["mirror"],
    private readonly onChange: () => void,
  ) {}

  async follow(findings: Findings): Promise<ObjectRef[]> {
    this.noteDepartures(findings);
    const before = this.view;
    const view = this.mirror.view({ listsWhole: true, onChange: this.onChange });
    this.view = view;
    const byKind = groupBy(this.orphans.values(), ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
    const lookups = [...byKind.values()].map((orphans) => this.forgetThoseGone(orphans, view.source));
    await Promise.all(lookups).finally(() => before?.source.close());
    // The diff itself says what a tool with an inventory does with these.
    const inventoried = new Set(findings.removals.map(({ ref }) => objectKey(ref)));
    const isShown = (key: string): boolean => !inventoried.has(key) && !this.unconfirmed.has(key);
    return [...this.orphans].flatMap(([key, orphan]) => (isShown(key) ? bareRef(orphan) : []));
  }

  /** With the objects that the source holds, since a commit may remove one while `serve` does not run. */
  toSave(): SavedObject[] {
    return [...(this.last ? liveObjectsOf(this.last) : []), ...this.orphans.values()];
  }

  /** The next `follow` keeps those that the source lacks. */
  restore(objects: readonly SavedObject[]): void {
    for (const object of objects) {
      this.orphans.set(objectKey(object), object);
      this.unconfirmed.add(objectKey(object));
    }
  }

  close(): void {
    this.view?.source.close();
  }

  private noteDepartures(findings: Findings): void {
    const { last } = this;
    this.last = findings;
    if (last?.selected === findings.selected) return;
    for (const object of last ? liveObjectsOf(last) : []) this.orphans.set(objectKey(object), object);
    for (const { ref } of findings.state.subjects) this.forget(objectKey(ref));
  }

  private async forgetThoseGone(orphans: [SavedObject, ...SavedObject[]], source: LiveSource): Promise<void> {
    const resource = await source.resource(orphans[0]);
    const answers = await getIfServed(source, resource, orphans);
    for (const [index, orphan] of orphans.entries()) {
      const live = answers[index];
      if (live?.state === "unreadable") continue;
      if (live?.state === "found" && uidOf(live.value) === orphan.uid) this.unconfirmed.delete(objectKey(orphan));
      else this.forget(objectKey(orphan));
    }
  }

  private forget(key: string): void {
    this.orphans.delete(key);
    this.unconfirmed.delete(key);
  }
}

/** In the order of the source, which an edit in the cluster does not change. */
function liveObjectsOf({ state, entries }: Findings): SavedObject[] {
  return state.subjects.flatMap((subject) => {
    const { ref, live } = subject;
    const entry = entries.get(subject);
    if (!entry || entry.skipped !== undefined || live.state !== "found") return [];
    return { ...bareRef(ref), uid: uidOf(live.value) };
  });
}
