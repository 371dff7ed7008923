import { FREE_FORM } from "../../src/apiserver/merge/merge-type.js";
import { differences } from "../../src/diff/changes.js";
import { withoutBookkeeping } from "../../src/object/bookkeeping.js";
import { jsonEqual, withValue } from "../../src/object/json.js";
import { stringifyJson } from "../../src/object/json-text.js";
import { followPath, formatPath, parsePath, startsWith } from "../../src/object/path.js";

export const isRefused = ({ action }) => action === "rejected" || action === "recreate";

/**
 * Holds one entry of a report against a real apply: `stored` is the object afterwards, or `refusal` the server's error.
 * Built-in validation is incomplete by design, so its unpredicted refusals are counted apart. Any other is a miss.
 */
export function judge(resource, { live, stored, refusal, builtin, hasStatus }) {
  const predictedRefusal = isRefused(resource);
  const miss = (detail) => ({ verdict: "miss", detail });
  if (resource.action === "unchecked") return miss(`unchecked: ${resource.reasons[0].message}`);
  if (refusal !== undefined) {
    if (predictedRefusal) return { verdict: "refused" };
    const isValidation =
      /is invalid|is forbidden|not in the valid range/.test(refusal) && !/"patch"| patch: /.test(refusal);
    return builtin && isValidation
      ? { verdict: "unpredicted-refusal", detail: refusal }
      : miss(`the server refuses: ${refusal}`);
  }
  if (predictedRefusal) return miss(`the server accepts, but: ${resource.reasons[0].message}`);

  const content = (object) => withoutBookkeeping(hasStatus ? withValue(object, ["status"], undefined) : object);
  // A value that the server allocates is left out of the prediction, and must have its note.
  const allocated = resource.notes
    .filter(
      ({ kind, path }) =>
        kind === "unknown" && path && followPath(resource.predicted, parsePath(path)).value === undefined,
    )
    .map(({ path }) => followPath(stored, parsePath(path)))
    .filter(({ value }) => value !== undefined)
    .map(({ walked }) => walked);
  const wrong = differences(content(resource.predicted), content(stored), FREE_FORM).find(
    ({ path }) => !allocated.some((known) => startsWith(path, known) || startsWith(known, path)),
  );
  if (wrong)
    return miss(
      `${formatPath(wrong.path)}: predicted ${stringifyJson(wrong.before)}, stored ${stringifyJson(wrong.after)}`,
    );
  const action = !live ? "create" : jsonEqual(content(live), content(stored)) ? "unchanged" : "update";
  if (resource.action !== action) return miss(`action ${resource.action}, really ${action}`);
  for (const { path } of [...resource.changes, ...resource.notes]) parsePath(path);
  return { verdict: action };
}
