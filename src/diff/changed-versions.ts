import { kindKey, objectKey, refOf } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { kindDefinedBy } from "../schema/from-crd.js";
import type { Entry } from "./entry.js";
import type { Subject } from "./live-state.js";

type Entries = ReadonlyMap<Subject, Entry>;

/** A stand-in CRD serves whatever version it is asked for, so to the model a new apiVersion changes nothing. */
export function withChangedVersions(
  before: Entries,
  after: Entries,
  standIns: readonly JsonObject[],
): Map<Subject, Entry> {
  const kinds = new Set(standIns.map(kindDefinedBy));
  const versions = new Map([...before.keys()].map((subject) => [objectKey(subject.ref), versionIn(subject)]));
  return new Map(
    [...after].map(([subject, entry]) => {
      const earlier = kinds.has(kindKey(subject.ref)) ? versions.get(objectKey(subject.ref)) : undefined;
      const isChanged = earlier !== undefined && earlier !== versionIn(subject);
      return [subject, isChanged ? withVersionChange(entry, earlier, versionIn(subject)) : entry];
    }),
  );
}

function versionIn({ manifest }: Subject): string {
  return refOf(manifest.object).apiVersion;
}

function withVersionChange(entry: Entry, before: string, after: string): Entry {
  const { resource } = entry;
  const path = "apiVersion";
  const message = `without the CRD of ${resource.kind}, it is not known whether the cluster serves apiVersion ${after}`;
  return {
    ...entry,
    resource: {
      ...resource,
      action: resource.action === "unchanged" ? "update" : resource.action,
      changes: [{ path, op: "change", before, after }, ...resource.changes],
      notes: [{ kind: "unknown", path, message }, ...resource.notes],
    },
  };
}
