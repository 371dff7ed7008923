import type { Comparison } from "../../diff/comparison.js";
import type { Recreation } from "../../diff/recreation.js";
import { withEdits } from "../../object/edit.js";
import type { JsonObject } from "../../object/json.js";
import { followPath, parsePath } from "../../object/path.js";
import type { ResourceDiff } from "../../report/diff-report.js";

/** The same apply, but stating the live value wherever a rule ignores the change. Undefined where that cannot be stated. */
export function sparingIgnored(comparison: Comparison, { ignored = [] }: ResourceDiff): Comparison | undefined {
  const { manifest, prediction, baseline, recreation } = comparison;
  if (ignored.length === 0 || !baseline || !prediction.object) return comparison;
  const paths = ignored.map(({ path }) => parsePath(path));
  const isStatable = ignored.every(({ op }, index) => {
    const path = paths[index] ?? [];
    return (
      followPath(manifest, path).value !== undefined &&
      (op === "change" || (op === "add" && typeof path.at(-1) === "string"))
    );
  });
  if (!isStatable) return undefined;
  const spare = (object: JsonObject): JsonObject =>
    withEdits(
      object,
      paths.map((path) => ({ at: followPath(object, path).walked, value: followPath(baseline.before, path).value })),
    );
  const sparedApply = (apply: Recreation): Recreation => {
    const { sent, object } = apply.prediction;
    return {
      manifest: spare(apply.manifest),
      prediction: { ...apply.prediction, ...(sent && { sent: spare(sent) }), object: object && spare(object) },
    };
  };
  return { ...comparison, ...sparedApply(comparison), recreation: recreation && sparedApply(recreation) };
}
