import type { Withholding } from "../../object/live-source.js";
import { formatPath, type Path } from "../../object/path.js";
import type { Note, Reason, ResourceDiff } from "../../report/diff-report.js";
import { type Comparison, sentence } from "../comparison.js";

/** A part of an object that could not be compared, since a snapshot withholds what that takes. */
interface Gap {
  readonly path: Path;
  readonly clause: string;
  readonly withholding: Withholding;
}

/** Makes an entry `unchecked` if a change may hide in what a snapshot withholds. One that changes anyway gets a note. */
export function withWithheldParts(
  resource: ResourceDiff,
  comparison: Comparison,
  isIgnored: (path: Path) => boolean,
): ResourceDiff {
  const gaps = gapsOf(comparison, isIgnored);
  if (gaps.length === 0) return resource;
  if (resource.action === "unchanged") return { ...resource, action: "unchecked", reasons: gaps.map(reasonOf) };
  const notes = gaps.map(reasonOf).map(({ path, message }): Note => ({ kind: "unknown", path, message }));
  return { ...resource, notes: [...resource.notes, ...notes] };
}

function gapsOf({ baseline, prediction }: Comparison, isIgnored: (path: Path) => boolean): Gap[] {
  const gaps: Gap[] = [];
  const withholding = baseline?.unconfirmed;
  if (withholding) {
    const paths = withholding.paths.filter((path) => !isIgnored(path));
    if (paths.some(([field]) => field === "data"))
      gaps.push({ path: ["data"], clause: "was compared by its keys alone", withholding });
    for (const path of paths.filter(([field]) => field !== "data"))
      gaps.push({ path, clause: "could give a value away, and was not compared", withholding });
  }
  if (prediction.withheldManifest) {
    const clause = "was not compared with the old manifest in Helm's record, which decides what Helm removes";
    gaps.push({ path: [], clause, withholding: prediction.withheldManifest });
  }
  return gaps;
}

function reasonOf({ path, clause, withholding }: Gap): Reason {
  const message = sentence(path, `${clause}: ${withholding.reason}`);
  return { cause: "unchecked", path: formatPath(path), message, ...(withholding.isChosen && { withheld: true }) };
}
