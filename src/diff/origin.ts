import { jsonEqual } from "../object/json.js";
import { followPath, parsePath } from "../object/path.js";
import type { Change, Origin, ResourceDiff } from "../report/diff-report.js";
import type { Entry } from "./entry.js";
import { withUnknownsShown } from "./unknown-entry.js";

/** Marks what the base revision would do to the live object too as drift. The rest is this change's doing. */
export function withOrigins(entry: Entry, base: Entry | undefined): ResourceDiff {
  const marked = markOrigins(literalOf(entry), base && literalOf(base));
  return entry.comparison ? withUnknownsShown(marked, entry.comparison) : marked;
}

/** Only the stand-ins themselves tell whether the change gives a field another unknown value. */
function literalOf(entry: Entry): Entry {
  return entry.literal ? { ...entry, resource: entry.literal } : entry;
}

function markOrigins({ resource, comparison }: Entry, base: Entry | undefined): ResourceDiff {
  if (resource.action === "unchanged") return resource;
  const ours = comparison?.prediction.object;
  const theirs = base?.comparison?.prediction.object;
  const baseChanges = new Set(base?.resource.changes.map(changeKey));
  const changes = resource.changes.map((change) => {
    const path = parsePath(change.path);
    // The values of a change may be masked, so the predictions themselves are compared.
    const shared = baseChanges.has(changeKey(change));
    const same = shared && ours && theirs && jsonEqual(followPath(ours, path).value, followPath(theirs, path).value);
    return { ...change, origin: originOf(same) };
  });
  const reasonsOf = ({ reasons }: ResourceDiff): string[] => reasons.map(({ message }) => message);
  const asBefore =
    base?.resource.action === resource.action &&
    jsonEqual(reasonsOf(resource), reasonsOf(base.resource)) &&
    (resource.action === "update"
      ? changes.every(({ origin }) => origin === "drift")
      : jsonEqual(comparison?.manifest, base.comparison?.manifest));
  return { ...resource, changes, origin: originOf(asBefore && resource.action !== "unchecked") };
}

function changeKey({ op, path }: Change): string {
  return `${op} ${path}`;
}

function originOf(isDrift: boolean | undefined): Origin {
  return isDrift ? "drift" : "change";
}
