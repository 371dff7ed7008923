import type { Entry } from "../diff/entry.js";
import type { Subject } from "../diff/live-state.js";
import type { Findings } from "../diff/report.js";
import { lastWriterAt } from "../diff/writers.js";
import { objectKey, uidOf } from "../object/identity.js";
import { dig, digString, type JsonObject, jsonEqual } from "../object/json.js";
import { followPath, type Path, parsePath, pathsOverlap } from "../object/path.js";
import type { Change, Moved } from "../report/diff-report.js";
import type { SavedSides } from "./state/format.js";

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
  /** From the last run, for the objects that have not been compared since. */
  private saved: Map<string, SavedSides>;

  constructor(saved: Readonly<Record<string, SavedSides>> = {}) {
    this.saved = new Map(Object.entries(saved));
  }

  mark(findings: Findings): Findings {
    const sightings = new Map<string, Sighting>();
    const stillSaved = new Map<string, SavedSides>();
    const entries = new Map(findings.entries);
    for (const [subject, entry] of findings.entries) {
      const key = objectKey(subject.ref);
      const before = this.sightings.get(key);
      const wasCompared = subject.live.state !== "unreadable";
      const saved = this.saved.get(key);
      const now = wasCompared ? restored(sight(subject, entry, before), saved) : before;
      if (saved && !wasCompared) stillSaved.set(key, saved);
      if (now) sightings.set(key, now);
      if (now && wasCompared) entries.set(subject, now.marked);
    }
    this.sightings = sightings;
    this.saved = stillSaved;
    // The subjects go with these entries, while the next comparison replaces some.
    return { ...findings, entries, state: { ...findings.state, subjects: [...findings.state.subjects] } };
  }

  toSave(): Record<string, SavedSides> {
    const known = new Map(this.saved);
    for (const [key, { live, marked }] of this.sightings) {
      const { moved } = marked.resource;
      const changes = marked.resource.changes.flatMap(({ path, moved }) => (moved ? { path, moved } : []));
      if (moved || changes.length > 0) known.set(key, { ...versionsOf(live), moved, changes });
    }
    return Object.fromEntries(known);
  }
}

function versionsOf(live: JsonObject | undefined): Pick<SavedSides, "uid" | "resourceVersion" | "generation"> {
  const generation = dig(live, "metadata", "generation");
  return {
    uid: uidOf(live),
    resourceVersion: digString(live, "metadata", "resourceVersion"),
    generation: typeof generation === "number" ? generation : undefined,
  };
}

/** As while `serve` runs, a side holds until the live value changes. No values are saved, so the versions must tell. */
function restored(now: Sighting, saved: SavedSides | undefined): Sighting {
  const { uid, resourceVersion, generation } = versionsOf(now.live);
  if (saved?.uid !== uid) return now;
  const isUntouched = resourceVersion === saved.resourceVersion;
  const hasSameSpec = generation !== undefined && generation === saved.generation;
  const sides = new Map(saved.changes.map(({ path, moved }) => [path, moved]));
  const sideAt = (path: string): Moved | undefined =>
    isUntouched || (hasSameSpec && parsePath(path)[0] === "spec") ? sides.get(path) : undefined;
  const { resource } = now.plain;
  const changes = resource.changes.map((change) => withSide(change, sideAt(change.path), now.plain));
  const marked = { ...now.plain, resource: { ...resource, changes, ...(saved.moved && { moved: saved.moved }) } };
  return { ...now, marked };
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
    const known = earlier.find((one) => pathsOverlap(path, one.path));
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
