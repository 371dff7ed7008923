import { createHash } from "node:crypto";
import { groupBy } from "../../object/collections.js";
import { objectKey } from "../../object/identity.js";
import { canonicalJson } from "../../object/json-text.js";
import type { ResourceDiff } from "../../report/diff-report.js";

export const OUTCOMES = ["done", "requested", "left", "blocked", "failed"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const HOLDS = ["contested", "left", "blocked", "failed"] as const;
export type Hold = (typeof HOLDS)[number];

interface Past {
  /** Writes in a row that set a value which an earlier one had set. */
  writes: number;
  /** Tries in a row that wrote nothing. */
  misses: number;
  /** Hashes of what those writes set. */
  written: Set<string>;
  /** Hashes of what the last try wanted to set. */
  tried: string;
  notBefore: number;
  hold: Hold | undefined;
  /** The pause for the latest undoing has been imposed. */
  paused: boolean;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** For the watch to bring the result of a write. */
const SETTLE_MS = 2 * SECOND;
/** For Argo CD or Flux to act. */
const OWNER_MS = MINUTE;
const WRITES_BEFORE_PAUSE = 3;
const FORGET_MS = 10 * MINUTE;
const REMEMBERED_AIMS = 100;

/** What healing did to each object, and so when it may try again. Times are milliseconds on a monotonic clock. */
export class History {
  private readonly pasts = new Map<string, Past>();

  /** Takes in all present drift. Gives the objects that another writer has now undone too often, with their pause. */
  observe(drifted: readonly ResourceDiff[], now: number): { entry: ResourceDiff; writes: number; pauseMs: number }[] {
    const entries = groupBy(drifted, objectKey);
    return [...this.pasts].flatMap(([key, past]) => {
      const [entry] = entries.get(key) ?? [];
      if (now > past.notBefore + FORGET_MS) {
        this.pasts.delete(key);
        return [];
      }
      // What failed says nothing about the next drift, or about a source that was corrected.
      if (past.misses > 0 && (!entry || aimsOf(entry).join() !== past.tried))
        Object.assign(past, { misses: 0, hold: undefined, notBefore: Math.min(past.notBefore, now) });
      if (!entry || now < past.notBefore || past.paused || past.writes < WRITES_BEFORE_PAUSE) return [];
      if (!aimsOf(entry).some((aim) => past.written.has(aim))) return [];
      const pauseMs = Math.min(MINUTE * 2 ** (past.writes - WRITES_BEFORE_PAUSE), 60 * MINUTE);
      Object.assign(past, { paused: true, misses: 0, hold: "contested", notBefore: now + pauseMs });
      return { entry, writes: past.writes, pauseMs };
    });
  }

  dueAt(entry: ResourceDiff): number {
    return this.pasts.get(objectKey(entry))?.notBefore ?? 0;
  }

  holdOf(entry: ResourceDiff): Hold | undefined {
    return this.pasts.get(objectKey(entry))?.hold;
  }

  /** Without an outcome, sync found nothing to do. */
  record(entry: ResourceDiff, outcome: Outcome | undefined, now: number): void {
    const aims = aimsOf(entry);
    const past: Past = this.pasts.get(objectKey(entry)) ?? {
      writes: 0,
      misses: 0,
      written: new Set(),
      tried: "",
      notBefore: 0,
      hold: undefined,
      paused: false,
    };
    this.pasts.set(objectKey(entry), past);
    past.tried = aims.join();
    if (outcome !== "done" && outcome !== "requested") {
      past.notBefore = now + Math.min(SETTLE_MS * 2 ** past.misses++, 5 * MINUTE);
      past.hold = outcome;
      return;
    }
    // A new value from the source is no sign of a fight.
    const repeats = aims.some((aim) => past.written.has(aim));
    past.writes = repeats ? past.writes + 1 : 1;
    past.written = new Set([...past.written, ...aims].slice(-Math.max(aims.length, REMEMBERED_AIMS)));
    past.hold = past.writes > WRITES_BEFORE_PAUSE ? "contested" : undefined;
    past.notBefore = now + (outcome === "done" ? SETTLE_MS : OWNER_MS);
    Object.assign(past, { misses: 0, paused: false });
  }
}

function aimsOf({ action, changes }: ResourceDiff): string[] {
  const aims = action === "create" ? [action] : changes.map(({ path, after = null }) => canonicalJson([path, after]));
  return aims.map((aim) => createHash("sha256").update(aim).digest("base64"));
}
