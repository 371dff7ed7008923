import type { Judged } from "../../../apply/rollout.js";
import { bareRef } from "../../../object/identity.js";
import { isByHand } from "../../../object/managers.js";
import type { ResourceDiff, SecondOpinion } from "../../../report/diff-report.js";

export type Disagreement = SecondOpinion["disagreements"][number];

const VERBS: Readonly<Record<string, string>> = {
  create: "create",
  update: "change",
  recreate: "recreate",
  delete: "delete",
};

/**
 * For an object that the tool reports as in sync. An edit by a person is the one certain case: any other change
 * may come from an input that is newer than what the tool has seen. `afterDrift` says what becomes of such an edit.
 */
export function missed(resource: ResourceDiff, tool: string, afterDrift: string): Disagreement[] {
  const verb = VERBS[resource.action];
  if (!verb) return [];
  const edits = resource.changes.filter(
    ({ drift }) => drift && (isByHand(drift.manager) || drift.manager === "kubectl"),
  );
  if (edits.length === 0) {
    const message = `Applying the input would ${verb} it. Either the input is newer than the revision that ${tool} synced, or ${tool} misses the difference.`;
    return [disagreement(resource, "missed", message, resource.changes)];
  }
  const editors = [...new Set(edits.map(({ drift }) => drift?.manager))].join(" and ");
  const message = `It was edited by hand (${editors}), and applying the input would undo that. ${afterDrift}`;
  return [disagreement(resource, "missed", message, edits)];
}

/** For an object that the tool reports as out of sync. The usual cause is a value that the server stores differently. */
export function phantom({ resource, erasedPaths }: Judged, tool: string): Disagreement[] {
  if (resource.action !== "unchanged") return [];
  const dropped = resource.notes.filter(({ kind, path }) => kind === "ineffective" && path !== "");
  const blamed = [...erasedPaths.map((path) => ({ path })), ...dropped];
  const doubt = resource.notes.some(({ kind }) => kind === "unknown") ? ", as far as can be known" : "";
  const cause =
    blamed.length > 0
      ? `The server does not store these fields as the manifest states them, which ${tool} can take for a difference:`
      : `No field of the manifest explains that: the input may differ from the revision that ${tool} compared, or its status may be stale.`;
  const message = `${tool} sees a difference, but applying the input would change nothing${doubt}. ${cause}`;
  return [disagreement(resource, "phantom", message, blamed)];
}

function disagreement(
  resource: ResourceDiff,
  type: Disagreement["type"],
  message: string,
  fields: readonly { readonly path: string }[],
): Disagreement {
  const paths = [...new Set(fields.map(({ path }) => path))];
  return { ...bareRef(resource), type, message, paths };
}
