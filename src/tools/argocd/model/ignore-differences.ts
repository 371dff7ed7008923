import type { IgnoreRule } from "../../../apply/rollout.js";
import { messageOf } from "../../../object/errors.js";
import { groupOf, type ObjectRef } from "../../../object/identity.js";
import { digList, digString, type Json } from "../../../object/json.js";
import { hides, type Picker, pointerPicker } from "../../common/model/places.js";
import { type Application, syncOptionsOf } from "./application.js";
import { fitsGlob } from "./glob.js";
import { jqPicker } from "./jq-path.js";

export interface IgnoredDifferences {
  readonly rules: readonly IgnoreRule[];
  /** The places whose live values a sync keeps. Absent without RespectIgnoreDifferences. */
  readonly kept: ((ref: ObjectRef) => Picker) | undefined;
  readonly warnings: readonly string[];
}

/** The `ignoreDifferences` of an Application and of argocd-cm. */
export function ignoredDifferences(application: Application): IgnoredDifferences {
  const respected = syncOptionsOf(application).includes("RespectIgnoreDifferences=true");
  const caveat = respected ? "" : ", though any sync overwrites it without RespectIgnoreDifferences=true";
  const rules: IgnoreRule[] = [];
  const warnings: string[] = [];
  const pickers: { entry: Json; pick: Picker }[] = [];
  const entries = [
    ...digList(application.object, "spec", "ignoreDifferences").map((entry) => ({ entry, by: application.title })),
    ...application.systemIgnores.map((entry) => ({ entry, by: "argocd-cm" })),
  ];
  for (const { entry, by } of entries) {
    const texts = (field: string): string[] => digList(entry, field).map(String);
    const add = (text: string, compile: (text: string) => Picker): void => {
      try {
        const pick = compile(text);
        pickers.push({ entry, pick });
        const reason = `${by} ignores ${text}${caveat}`;
        rules.push({ reason, ignores: (change) => targets(entry, change.ref) && hides(pick, change) });
      } catch (error) {
        warnings.push(
          `${by} ignores ${text}, which kubedelta cannot follow (${messageOf(error)}): changes there are shown.`,
        );
      }
    };
    for (const pointer of texts("jsonPointers")) add(pointer, checkedPointer);
    for (const expression of texts("jqPathExpressions")) add(expression, jqPicker);
    for (const manager of texts("managedFieldsManagers")) {
      rules.push({
        reason: `${by} ignores the fields of ${manager}${caveat}`,
        ignores: ({ ref, managers }) => targets(entry, ref) && managers.includes(manager),
      });
    }
  }
  const kept =
    (ref: ObjectRef): Picker =>
    (object) =>
      pickers.flatMap(({ entry, pick }) => (targets(entry, ref) ? pick(object) : []));
  return { rules, kept: respected ? kept : undefined, warnings };
}

function checkedPointer(pointer: string): Picker {
  const pick = pointer === "" ? undefined : pointerPicker(pointer);
  if (!pick) throw new SyntaxError("a JSON pointer starts with /");
  return pick;
}

/** A rule without a group is for the core group alone. */
function targets(entry: Json, { apiVersion, kind, namespace, name }: ObjectRef): boolean {
  const stated = (field: string): string => digString(entry, field) ?? "";
  return (
    fitsGlob(groupOf(apiVersion), stated("group")) &&
    fitsGlob(kind, stated("kind")) &&
    ["", name].includes(stated("name")) &&
    ["", namespace].includes(stated("namespace"))
  );
}
