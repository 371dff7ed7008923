import type { Entry } from "../diff/entry.js";
import type { Subject } from "../diff/live-state.js";
import type { Findings } from "../diff/report.js";
import { lastWriterAt } from "../diff/writers.js";
import { objectKey } from "../object/identity.js";
import { type JsonObject, jsonEqual } from "../object/json.js";
import { followPath, type Path, parsePath, startsWith } from "../object/path.js";
import type { Change, Moved } from "../report/diff-report.js";

/** One object at one comparison. */
interface Sighting {
  readonly manifest: JsonObject;
  readonly live: JsonObject | undefined;
  /** As the diff gave it, and with the sides that moved. */
  readonly plain: Entry;
  readonly marked: Entry;
}

/** Tells which side of a difference moved by holding each comparison against the last. managedFields cannot tell. */
export class Sides {
  private sightings = new Map<string, Sighting>();

  mark(findings: Findings): Findings {
    const sightings = new Map<string, Sighting>();
    const entries = new Map(findings.entries);
    for (const [subject, entry] of findings.entries) {
      const key = objectKey(subject.ref);
      const before = this.sightings.get(key);
      const wasCompared = subject.live.state !== "unreadable";
      const now = wasCompared ? sight(subject, entry, before) : before;
      if (now) sightings.set(key, now);
      if (now && wasCompared) entries.set(subject, now.marked);
    }
    this.sightings = sightings;
    return { ...findings, entries };
  }
}

function sight(subject: Subject, plain: Entry, before: Sighting | undefined): Sighting {
  if (before?.plain === plain) return before;
  const live = subject.live.state === "found" ? subject.live.value : undefined;
  const now = { manifest: subject.manifest.object, live, plain, marked: plain };
  return before && plain.resource.action !== "unchanged" ? { ...now, marked: marked(now, before) } : now;
}

function marked(now: Sighting, before: Sighting): Entry {
  const { resource } = now.plain;
  if (!now.live) {
    const wasDeleted = before.live !== undefined || before.marked.resource.moved === "cluster";
    return wasDeleted ? { ...now.plain, resource: { ...resource, moved: "cluster" } } : now.plain;
  }
  const sourceMoved = !jsonEqual(now.manifest, before.manifest);
  // A difference that a rule hid until now is not new.
  const { changes: shown, ignored = [] } = before.marked.resource;
  const earlier = [...shown, ...ignored].map(({ path, moved }) => ({ path: parsePath(path), moved }));

  /** Undefined where both moved, or the difference is older than the watcher. */
  function sideAt(path: Path): Moved | undefined {
    const known = earlier.find((one) => startsWith(path, one.path) || startsWith(one.path, path));
    const [old, current] = [before, now].map(({ live }) => live && followPath(live, path).value);
    if (jsonEqual(old, current)) return known?.moved ?? (!known && sourceMoved ? "source" : undefined);
    // A deployment that lags behind the source moves the cluster too, and is no drift.
    const mayBeDeployment = sourceMoved || (known ? known.moved !== "cluster" : isAwaitingCreation(before));
    return mayBeDeployment ? undefined : "cluster";
  }

  const changes = resource.changes.map((change) => withSide(change, sideAt(parsePath(change.path)), now.plain));
  return { ...now.plain, resource: { ...resource, changes } };
}

function isAwaitingCreation({ live, marked }: Sighting): boolean {
  return live === undefined && marked.resource.moved === undefined;
}

function withSide(change: Change, moved: Moved | undefined, { comparison }: Entry): Change {
  if (!moved) return change;
  const { drift, ...unblamed } = change;
  if (moved === "source") return { ...unblamed, moved };
  // Nothing records who removed a field, or who reordered a list.
  const hasWriter = change.op === "change" || change.op === "remove";
  const writer = drift ?? (hasWriter && comparison && lastWriterAt(parsePath(change.path), comparison));
  return { ...unblamed, ...(writer && { drift: writer }), moved };
}
