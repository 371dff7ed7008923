import { annotationOf } from "./identity.js";
import { dig, digString, type JsonObject, withValue } from "./json.js";

/** Argo CD's own annotation wins over Helm's. */
function hookAnnotationOf(object: JsonObject): string | undefined {
  return annotationOf(object, "argocd.argoproj.io/hook") ?? annotationOf(object, "helm.sh/hook");
}

/** When a hook runs, in its tool's words. Empty for an object that is no hook, or that Argo CD skips. */
export function phasesOf(object: JsonObject): string[] {
  const phases = (hookAnnotationOf(object) ?? "").split(",").map((phase) => phase.trim());
  return phases.filter((phase) => phase !== "" && phase !== "Skip");
}

/** A hook may leave its name to the server. It then goes by its `generateName`, as every manifest needs a name. */
export function withHookNamed(object: JsonObject): JsonObject {
  const prefix = digString(object, "metadata", "generateName");
  if (!prefix || dig(object, "metadata", "name") || hookAnnotationOf(object) === undefined) return object;
  return withValue(object, ["metadata", "name"], prefix);
}

/** Whether the name is only the one that `withHookNamed` gives. */
export function hasGeneratedName(object: JsonObject): boolean {
  const prefix = digString(object, "metadata", "generateName");
  return prefix !== undefined && prefix === dig(object, "metadata", "name") && hookAnnotationOf(object) !== undefined;
}
