import { jsonEqual } from "../object/json.js";
import type { Manifest } from "../object/manifest.js";
import { followPath, parsePath } from "../object/path.js";
import type { Change, Origin, ResourceDiff } from "../report/diff-report.js";
import type { Entry } from "./entry.js";
import { isWithinAny } from "./unknown-values.js";

/** Marks what the base revision would do to the live object too as drift. The rest is this change's doing. */
export function withOrigins({ resource, comparison }: Entry, base: Entry | undefined): ResourceDiff {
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

/** A stand-in always differs from the live value. Where the base has the same one, that shows neither a change nor drift. */
export function withoutStandInDrift(resource: ResourceDiff, { object, unknown = [] }: Manifest): ResourceDiff {
  const places = unknown.map(({ path }) => path);
  const isStandIn = ({ path, origin }: Change): boolean =>
    origin === "drift" && isWithinAny(parsePath(path), places, object);
  if (places.length === 0 || !resource.changes.some(isStandIn)) return resource;
  const changes = resource.changes.filter((change) => !isStandIn(change));
  if (changes.length > 0 || resource.action !== "update") return { ...resource, changes };
  const { origin: _origin, ...rest } = resource;
  return { ...rest, action: "unchanged", changes };
}

function changeKey({ op, path }: Change): string {
  return `${op} ${path}`;
}

function originOf(isDrift: boolean | undefined): Origin {
  return isDrift ? "drift" : "change";
}
