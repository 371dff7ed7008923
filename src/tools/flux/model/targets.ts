import { compilePattern } from "../../../apiserver/validation/pattern.js";
import type { IgnoreRule } from "../../../apply/rollout.js";
import { groupOf, refOf, versionOf } from "../../../object/identity.js";
import {
  dig,
  digList,
  digObject,
  digString,
  isList,
  isObject,
  type Json,
  type JsonObject,
} from "../../../object/json.js";
import { matchesSelector, parseSelector } from "../../../object/selector.js";
import { hides, type Picker, pointerPicker } from "../../common/model/places.js";

/** Whether Kustomize's `target` picks an object. Undefined when the target is malformed. */
function isTargeted(object: JsonObject, target: Json | undefined): boolean | undefined {
  const { apiVersion, kind, namespace = "", name } = refOf(object);
  const identity = { group: groupOf(apiVersion), version: versionOf(apiVersion), kind, namespace, name };
  const verdicts = Object.entries(identity).map(([field, value]) => {
    const pattern = digString(target, field);
    return pattern ? compilePattern(`^(?:${pattern})$`)?.test(value) : true;
  });
  for (const map of ["label", "annotation"]) {
    try {
      const selector = parseSelector(digString(target, `${map}Selector`) ?? "");
      verdicts.push(matchesSelector(selector, digObject(object, "metadata", `${map}s`)));
    } catch {
      verdicts.push(undefined);
    }
  }
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}

/** Kustomize's `patches` and `images`, which kubedelta does not apply. A patch's own text must already be parsed. */
export function whyTransformed(object: JsonObject, kustomize: Json | undefined, title: string): string | undefined {
  const advice = "which kubedelta does not apply";
  const patched = digList(kustomize, "patches").some((patch) => {
    // Without a target, a patch names its object itself.
    const named = {
      kind: digString(patch, "patch", "kind") ?? "",
      name: digString(patch, "patch", "metadata", "name") ?? "",
    };
    return isTargeted(object, dig(patch, "target") ?? named) !== false;
  });
  if (patched) return `${title} has a patch for it, ${advice}`;
  const overridden = digList(kustomize, "images").map((image) => digString(image, "name"));
  const image = overridden.length > 0 && imageNames(object).find((name) => overridden.includes(name));
  return image ? `${title} has an override for the image ${image}, ${advice}` : undefined;
}

function imageNames(value: Json): string[] {
  if (isList(value)) return value.flatMap(imageNames);
  if (!isObject(value)) return [];
  const own = typeof value.image === "string" ? [value.image.replace(/@.*/, "").replace(/:[^/]*$/, "")] : [];
  return [...own, ...Object.values(value).flatMap(imageNames)];
}

/** The places that rules with `paths` and a `target` ignore in an object. */
export function ignoredPlaces(rules: readonly Json[]): Picker {
  return (object) =>
    rules.flatMap((rule) =>
      isTargeted(object, dig(rule, "target"))
        ? digList(rule, "paths").flatMap((pointer) => pointerPicker(String(pointer))?.(object) ?? [])
        : [],
    );
}

export function ignoreRulesOf(rules: readonly Json[], describe: (pointer: string) => string): IgnoreRule[] {
  return rules.flatMap((rule) =>
    digList(rule, "paths").flatMap((pointer): IgnoreRule[] => {
      const pick = pointerPicker(String(pointer));
      if (!pick) return [];
      const reason = describe(String(pointer));
      return [
        {
          reason,
          ignores: (change) => isTargeted(change.predicted, dig(rule, "target")) === true && hides(pick, change),
        },
      ];
    }),
  );
}
