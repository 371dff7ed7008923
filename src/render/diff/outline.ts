import type { Action, DiffReport, Note, ResourceDiff } from "../../report/diff-report.js";

/** One line about an object that is not a change. */
export interface Remark {
  readonly label: Action | Note["kind"] | "ignored" | "goes with it" | "dry run";
  readonly message: string;
  readonly line?: number;
}

export function remarksOf({ action, reasons, notes, deletion, dryRun }: ResourceDiff): Remark[] {
  return [
    ...(deletion ? [{ label: action, message: `${deletion.owner} holds it, and the source no longer does` }] : []),
    ...(deletion?.takesAlong ?? []).map((message) => ({ label: "goes with it" as const, message })),
    ...reasons.map((reason) => ({ ...reason, label: action })),
    ...(dryRun?.disagreements ?? []).map(({ message }) => ({ label: "dry run" as const, message })),
    ...notes.map((note) => ({ ...note, label: note.kind })),
  ];
}

export function ignoredRemarks({ ignored = [] }: ResourceDiff): Remark[] {
  return ignored.map(({ path, reason }) => ({ label: "ignored", message: `${path}: ${reason}` }));
}

export interface Section {
  readonly title?: string;
  readonly resources: readonly ResourceDiff[];
}

/** With a base revision, what this change does comes apart from drift. An object with both is in both, with its share. */
export function sectionsOf({ resources, base }: DiffReport): Section[] {
  const isDrift = ({ origin }: { readonly origin?: string }): boolean => origin === "drift";
  if (!resources.some((resource) => isDrift(resource) || resource.changes.some(isDrift))) return [{ resources }];
  const ours = resources.filter((resource) => !isDrift(resource));
  const drifted = resources.flatMap((resource): ResourceDiff | [] => {
    if (isDrift(resource)) return resource;
    const { upgrade: _, ...rest } = resource;
    const changes = resource.changes.filter(isDrift);
    return changes.length > 0 ? { ...rest, action: "update", changes, notes: [], reasons: [] } : [];
  });
  return [
    {
      title: "This change:",
      resources: ours.map((resource) => ({
        ...resource,
        changes: resource.changes.filter((change) => !isDrift(change)),
      })),
    },
    { title: `Drift, which ${base} would undo too:`, resources: drifted },
  ];
}
