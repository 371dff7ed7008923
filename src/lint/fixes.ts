import type { Outcome } from "../apiserver/outcome.js";
import { type Edit, passingEdits } from "../object/edit.js";
import { dig, entriesOf, isList, isObject, type Json, type JsonObject } from "../object/json.js";
import { formatPath } from "../object/path.js";
import { LINT_RULES } from "../report/lint-report.js";
import { isSensitive, withoutInvalidKey } from "../report/mask-secrets.js";
import type { ResourceType } from "../schema/schema.js";
import type { Flaw } from "./flaw.js";
import { sameWhenStored } from "./stored.js";

const PATCH_DIRECTIVE = /^\$(?:patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;

/** Keeps the edits that the model shows to be harmless, and says of every other warning why it stays. */
export function settleFixes(
  flaws: readonly Flaw[],
  manifest: JsonObject,
  type: ResourceType,
  outcome: Outcome,
): Flaw[] {
  const objectReason = whyObjectIsNotEditable(manifest, outcome);
  const whyNotEditable = ({ at }: Edit): string | undefined => {
    const isReplicas = at.at(-1) === "replicas" || `.${at.join(".")}` === type.scale?.specReplicasPath;
    return isReplicas ? "stating replicas or not decides who scales the object" : objectReason;
  };
  const candidates = flaws.flatMap(({ edit }) => (edit && !whyNotEditable(edit) ? edit : []));
  const harmless = new Set(candidates.length > 0 ? passingEdits(candidates, sameWhenStored(manifest, type)) : []);
  return flaws.map((flaw) => {
    const { edit, rule } = flaw;
    if (LINT_RULES[rule].severity === "error" || (edit && harmless.has(edit))) return flaw;
    const whyNotFixable = (edit && whyNotEditable(edit)) ?? "an edit could change the stored object";
    return { ...flaw, edit: undefined, whyNotFixable };
  });
}

function whyObjectIsNotEditable(manifest: JsonObject, { refusals }: Outcome): string | undefined {
  if (dig(manifest, "sops", "mac") !== undefined) return "an edit would break the file's SOPS checksum";
  if (hasPatchDirective(manifest)) return "the object holds a directive such as $patch, so it is a patch";
  // It may be a patch, in which a null or a zero overrides the base.
  const refusal = refusals.find(({ cause }) => cause !== "unknown-field");
  if (!refusal) return undefined;
  const path = isSensitive(manifest) ? withoutInvalidKey(refusal.path) : refusal.path;
  return `the server would refuse the object: ${formatPath(path) || "it"} ${refusal.reason}`;
}

function hasPatchDirective(value: Json): boolean {
  if (isList(value)) return value.some(hasPatchDirective);
  return (
    isObject(value) && entriesOf(value).some(([key, child]) => PATCH_DIRECTIVE.test(key) || hasPatchDirective(child))
  );
}
