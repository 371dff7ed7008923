import { uniqueBy } from "../../object/collections.js";
import { messageOf } from "../../object/errors.js";
import { bareRef, objectKey } from "../../object/identity.js";
import type { ResourceDiff } from "../../report/diff-report.js";
import type { Healed, HealTarget, Held } from "../../report/healing.js";
import { timeText } from "../../status/diagnose.js";
import type { Log } from "../log.js";
import type { StateFile } from "../state/state-file.js";
import type { Result } from "./attempt.js";
import type { History } from "./history.js";

const KEPT_WRITES = 100;
const SHOWN_PATHS = 10;
const REASONS: Readonly<Record<Held["hold"], string>> = {
  contested: "another writer keeps undoing the healing",
  left: "sync leaves it alone",
  blocked: "sync is blocked",
  failed: "the write failed",
  "rate-limit": "this minute's writes, which --heal-rate sets, are used up",
};

export type JournalFile = StateFile<{ readonly history: readonly Healed[] }>;

/** The latest writes, newest first. */
export class Journal {
  writes: readonly Healed[] = [];

  constructor(
    private file: JournalFile | undefined,
    private readonly log: Log,
  ) {
    this.catchUp();
  }

  /** Takes in the writes of an earlier run, or of another replica that has the same file. */
  catchUp(): void {
    const all = [...this.writes, ...this.saved()];
    const distinct = uniqueBy(all, (write) => `${write.time} ${write.source} ${objectKey(write)}`);
    this.writes = distinct.sort((a, b) => Date.parse(b.time) - Date.parse(a.time)).slice(0, KEPT_WRITES);
  }

  /** Only a write is kept. */
  add({ entry, outcome }: Result, source: string): void {
    if (outcome !== "done" && outcome !== "requested") return;
    const write = { ...targetOf(entry, source), outcome, time: timeText(Date.now()) };
    this.writes = [write, ...this.writes].slice(0, KEPT_WRITES);
    this.file?.save(() => ({ history: this.writes }));
  }

  async close(): Promise<void> {
    await this.file?.close();
  }

  private saved(): readonly Healed[] {
    try {
      return this.file?.read()?.history ?? [];
    } catch (error) {
      this.log("error", "the history of healing is not saved any more", { reason: messageOf(error) });
      // A write would replace what could not be read.
      this.file = undefined;
      return [];
    }
  }
}

/** Undefined for an object that merely waits for its turn. */
export function heldOf(entry: ResourceDiff, source: string, history: History, isLimited: boolean): Held | undefined {
  const hold = history.holdOf(entry);
  if (!hold && !isLimited) return undefined;
  const target = targetOf(entry, source);
  if (!hold) return { ...target, hold: "rate-limit", reason: REASONS["rate-limit"] };
  const reason = (hold === "contested" ? undefined : history.reasonOf(entry)) ?? REASONS[hold];
  const retryAt = timeText(performance.timeOrigin + history.dueAt(entry));
  return { ...target, hold, reason, ...(hold !== "blocked" && { retryAt }) };
}

function targetOf(entry: ResourceDiff, source: string): HealTarget {
  const { action, changes, moved } = entry;
  const writers = changes.flatMap(({ drift }) => drift ?? []);
  return {
    ...bareRef(entry),
    action,
    source,
    paths: changes.slice(0, SHOWN_PATHS).map(({ path }) => path),
    changes: changes.length,
    writers: uniqueBy(writers, ({ manager }) => manager),
    isDrift: writers.length > 0 || moved === "cluster" || changes.some((change) => change.moved === "cluster"),
  };
}
