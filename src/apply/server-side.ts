// Matches ApplyOptions.applyOneObject and migrateToSSAIfNecessary in k8s.io/kubectl/pkg/cmd/apply, and the server's
// lastAppliedManager.allowedConflictsFromLastApplied.
import { type ApplyRequest, type Conflict, checkApply, type Merged, mergeApply } from "../apiserver/merge/apply.js";
import { below, difference, isEmpty, membersOf, NO_FIELDS, singleton, union } from "../apiserver/merge/field-set.js";
import { fieldsOf, fieldsRemoved, fieldsWritten } from "../apiserver/merge/fields-of.js";
import { pathOfTokens } from "../apiserver/merge/keyed-path.js";
import { mergeTypeOf } from "../apiserver/merge/merge-type.js";
import { describeOwner, type FieldOwner, isApplyOf } from "../apiserver/merge/owners.js";
import { fieldToken } from "../apiserver/merge/parts.js";
import { typeCheck } from "../apiserver/merge/type-check.js";
import { annotationsTooLarge } from "../apiserver/metadata/validate.js";
import type { Refusal } from "../apiserver/outcome.js";
import { withKeyedPaths, write } from "../apiserver/write.js";
import { LAST_APPLIED_PATH } from "../object/identity.js";
import { digObject, digString, type JsonObject, withValue } from "../object/json.js";
import { weaklyMemoized } from "../object/memoized.js";
import { followPath } from "../object/path.js";
import { type ApplyInput, type Prediction, SERVER_SIDE_MANAGER } from "./applier.js";
import { lastAppliedOf, lastAppliedText } from "./last-applied.js";

const LAST_APPLIED_TOKENS = LAST_APPLIED_PATH.map(fieldToken);

/** `kubectl apply --server-side`. After client-side applies it takes over their fields and applies a second time. */
export function applyServerSide(input: ApplyInput): Prediction {
  const { object, effects, refusals, conflicts } = applyAndMigrate(input);
  return { object, effects, refusals, conflicts, request: input };
}

function applyAndMigrate(input: ApplyInput): Prediction {
  const first = applyOnce(input);
  // Without managedFields, the first apply gives the annotation to `before-first-apply`, which kubectl then takes over.
  const untracked = input.owners.length === 0 && digString(input.live, ...LAST_APPLIED_PATH) !== undefined;
  const migrating = input.applier.migrates && (untracked || clientSideManagers(input.owners).length > 0);
  const owners = first.object && migrating ? afterMigration(first.owners(), first.object, input) : undefined;
  if (!owners || first.refusals.length > 0) return first;
  const second = applyOnce({ ...input, live: first.object, owners });
  // kubectl only warns when the second apply fails.
  if (second.refusals.length > 0) return first;
  return { ...second, effects: [...first.effects, ...second.effects], conflicts: first.conflicts };
}

/** The managers whose entries kubectl takes for those of client-side apply. */
export const clientSideManagers = weaklyMemoized((owners: readonly FieldOwner[]): readonly string[] =>
  owners.filter((owner) => owner.operation === "Update" && ownsLastApplied(owner)).map(({ manager }) => manager),
);

function ownsLastApplied({ fields }: FieldOwner): boolean {
  return below(fields, ...LAST_APPLIED_TOKENS).member;
}

function applyOnce(input: ApplyInput): Prediction & Pick<Merged, "owners"> {
  const { type, manifest, live, owners, clusterView, applier, strict } = input;
  const request: ApplyRequest = { type, live, owners, applied: manifest, manager: applier.manager };
  const flaws = checkApply(request, clusterView.serverVersion);
  if (flaws.length > 0) {
    const keyed = withKeyedPaths({ object: manifest, effects: [], refusals: flaws }, manifest, type);
    return { ...keyed, object: undefined, conflicts: [], owners: () => owners };
  }
  const merged = mergeApply(request);
  const isKubectl = applier.manager === SERVER_SIDE_MANAGER;
  const conflicts = isKubectl && live ? unforgiven(merged.conflicts, live, input) : merged.conflicts;
  const object = isKubectl ? withFreshLastApplied(merged.object, manifest) : merged.object;
  const written = write({ type, object, live, clusterView }, { merged: true, strict });
  const refusals = written.refusals.map((refusal) => explainEmptied(refusal, manifest));
  const blocking = applier.forceConflicts ? [] : conflicts.flatMap((conflict) => asRefusals(conflict, object, input));
  const { effects } = written;
  return { object: written.object, effects, refusals: [...blocking, ...refusals], conflicts, owners: merged.owners };
}

/** The server's own complaint is about a null that the user never wrote. */
function explainEmptied(refusal: Refusal, manifest: JsonObject): Refusal {
  if (refusal.value !== null || followPath(manifest, refusal.path).value === null) return refusal;
  return {
    ...refusal,
    reason: `${refusal.reason}: server-side apply turns it into null when it removes all that it holds`,
  };
}

/** For the manager `kubectl`, the server forgives a conflict on a field that still has its last applied value. */
function unforgiven(conflicts: readonly Conflict[], live: JsonObject, { type }: ApplyInput): readonly Conflict[] {
  const previous = conflicts.length > 0 ? lastAppliedOf(live) : undefined;
  if (typeof previous !== "object" || previous.apiVersion !== type.apiVersion) return conflicts;
  const mergeType = mergeTypeOf(type);
  if (typeCheck(previous, mergeType).length > 0) return conflicts;
  const drifted = union(fieldsWritten(previous, live, mergeType), fieldsRemoved(previous, live, mergeType));
  const forgiven = difference(fieldsOf(previous, mergeType), drifted);
  return conflicts
    .map(({ owner, fields }) => ({ owner, fields: difference(fields, forgiven) }))
    .filter(({ fields }) => !isEmpty(fields));
}

/** For the manager `kubectl`, the server keeps an existing annotation current, or drops it when it no longer fits. */
function withFreshLastApplied(object: JsonObject, manifest: JsonObject): JsonObject {
  if (!digString(object, ...LAST_APPLIED_PATH)) return object;
  const fresh = withValue(object, LAST_APPLIED_PATH, lastAppliedText(manifest));
  const fits = !annotationsTooLarge(digObject(fresh, "metadata", "annotations") ?? {});
  return fits ? fresh : withValue(object, LAST_APPLIED_PATH, undefined);
}

function asRefusals({ owner, fields }: Conflict, object: JsonObject, { type }: ApplyInput): Refusal[] {
  return [...membersOf(fields)].map((tokens) => ({
    cause: "conflict",
    path: pathOfTokens(object, tokens, mergeTypeOf(type)),
    reason: `is owned by ${describeOwner(owner)}, and server-side apply takes it only with --force-conflicts`,
  }));
}

/** The owners once kubectl has folded the client-side entries into its own. Undefined when there are none. */
function afterMigration(
  owners: readonly FieldOwner[],
  object: JsonObject,
  { applier, type }: ApplyInput,
): FieldOwner[] | undefined {
  const managers = clientSideManagers(owners);
  if (managers.length === 0) return undefined;
  const isFolded = (owner: FieldOwner): boolean =>
    owner.operation === "Update" && !owner.subresource && managers.includes(owner.manager);
  const isOwn = (owner: FieldOwner): boolean => isApplyOf(owner, applier.manager);
  const fields = owners
    .filter((owner) => isOwn(owner) || (isFolded(owner) && owner.apiVersion === type.apiVersion))
    .reduce((all, owner) => union(all, owner.fields), NO_FIELDS);
  const entry = { operation: "Apply", apiVersion: type.apiVersion } as const;
  const migrated = [
    ...owners.filter((owner) => !isOwn(owner) && !isFolded(owner)),
    { ...entry, manager: applier.manager, fields },
  ];
  // Under its own name, kubectl first parks the annotation with another manager, so that it survives.
  const parks = applier.manager === SERVER_SIDE_MANAGER && digString(object, ...LAST_APPLIED_PATH) !== undefined;
  if (parks) migrated.push({ ...entry, manager: "kubectl-last-applied", fields: singleton(LAST_APPLIED_TOKENS) });
  return migrated;
}
