import { FREE_FORM, mergeTypeOf } from "../apiserver/merge/merge-type.js";
import { refOf } from "../object/identity.js";
import type { Manifest } from "../object/manifest.js";
import { formatPath } from "../object/path.js";
import type { Change } from "../report/diff-report.js";
import { maskDigests } from "../report/mask-digests.js";
import { isSensitive, maskSecrets, touchesMasked } from "../report/mask-secrets.js";
import { builtinType } from "../schema/builtin/index.js";
import { differences } from "./changes.js";
import { maskedChange, sideOf } from "./unknown-masks.js";

/** The differences between two manifests for which no apply is predicted. `source` is the one that they point to. */
export function changesAsWritten(
  before: Manifest,
  after: Manifest,
  { object, location, lineOf }: Manifest,
  showSecrets: boolean | undefined,
): Change[] {
  const pair = { live: before.object, predicted: after.object };
  const secret = !showSecrets && [before.object, after.object].some(isSensitive) ? maskSecrets(pair) : undefined;
  const { live, predicted } = showSecrets ? pair : maskDigests(secret ?? pair);
  const type = builtinType(refOf(object));
  const mergeType = type ? mergeTypeOf(type) : FREE_FORM;
  const changes: Change[] = differences(live, predicted, mergeType).map(({ path, ...values }) => ({
    path: formatPath(path),
    ...values,
    ...(secret && touchesMasked(path, secret.paths) && { sensitive: true }),
    ...(location && { file: location.file, line: lineOf?.(path) ?? location.line }),
  }));
  if (!before.unknown && !after.unknown) return changes;
  const sides = { before: sideOf(before.object, before, mergeType), after: sideOf(after.object, after, mergeType) };
  return changes.map((change) => maskedChange(change, sides));
}
