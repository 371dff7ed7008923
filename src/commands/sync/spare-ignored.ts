import type { Comparison } from "../../diff/comparison.js";
import { sourcePath } from "../../diff/describe-change.js";
import type { Recreation } from "../../diff/recreation.js";
import { withEdits } from "../../object/edit.js";
import { dig, type JsonObject, withValue } from "../../object/json.js";
import { followPath, type Path, parsePath, pathsOverlap } from "../../object/path.js";
import type { IgnoredChange, ResourceDiff } from "../../report/diff-report.js";

/** The same apply, but stating the live value wherever a rule ignores the change. A string says why there is none. */
export function sparingIgnored(comparison: Comparison, entry: ResourceDiff): Comparison | string {
  const { prediction, baseline, recreation } = comparison;
  const { ignored = [] } = entry;
  if (ignored.length === 0 || !baseline || !prediction.object) return comparison;
  if (!ignored.every((change) => isStatable(change, comparison)))
    return "the apply would also change a field that a rule ignores";
  if (recreation && !needsRecreateAnyway(comparison, entry))
    return "the immutable fields that differ are ones that a rule ignores";
  const paths = ignored.map(({ path }) => parsePath(path));
  const spare = (object: JsonObject): JsonObject =>
    paths.reduce((spared, path) => withLiveValue(spared, path, baseline.before), object);
  const sparedApply = (apply: Recreation): Recreation => {
    const { sent, object } = apply.prediction;
    return {
      manifest: spare(apply.manifest),
      prediction: { ...apply.prediction, ...(sent && { sent: spare(sent) }), object: object && spare(object) },
    };
  };
  return { ...comparison, ...sparedApply(comparison), recreation: recreation && sparedApply(recreation) };
}

function isStatable({ op, path: text }: IgnoredChange, comparison: Comparison): boolean {
  const path = sourcePath(parsePath(text), comparison);
  if (followPath(comparison.manifest, path).value === undefined) return false;
  return op === "change" || (op === "add" && typeof path.at(-1) === "string");
}

/** Otherwise each run would delete the object, only to create it with the same immutable values. */
function needsRecreateAnyway({ prediction }: Comparison, { changes }: ResourceDiff): boolean {
  const changed = changes.map(({ path }) => parsePath(path));
  return prediction.refusals.some(({ path }) => changed.some((at) => pathsOverlap(at, path)));
}

function withLiveValue(object: JsonObject, path: Path, live: JsonObject): JsonObject {
  const { value } = followPath(live, path);
  const [field, key] = path;
  if (field === "data" && typeof key === "string" && dig(object, "stringData", key) !== undefined) {
    const withoutAlias = withValue(object, ["stringData", key], undefined);
    return withValue(withoutAlias, ["data", key], value);
  }
  return withEdits(object, [{ at: followPath(object, path).walked, value }]);
}
