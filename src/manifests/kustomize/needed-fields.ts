import type { Edit } from "../../object/edit.js";
import { digList, digString, type JsonObject } from "../../object/json.js";

/** A field of a base on which a kustomization's result depends. */
export interface NeededField {
  /** Keys only. Items are not told apart, since an earlier patch may move them. */
  readonly keys: readonly string[];
  /** `presence`: it must exist. `value`: all of it counts. `anywhere`: a key of that name, at any depth, must exist. */
  readonly need: "presence" | "value" | "anywhere";
  /** Absent when objects of any kind are meant. */
  readonly kind?: string | undefined;
}

const LIST_STEP = /^(?:\d+|-|\*|\[[^\]]*=.*\])$/;
/** A step of a replacement's or a var's path: `[a.b/c]`, or text up to a dot that is not escaped. */
const DOTTED_STEP = /\[[^\]]*\]|(?:\\.|[^.[])+/g;

/** Kustomize's own transformers, as fields of a kustomization or as kinds, which fill in a key only where it exists. */
const FILLED_IN = new Map([
  ["commonLabels", "matchLabels"],
  ["includeSelectors", "matchLabels"],
  ["namespace", "namespace"],
  ["NamespaceTransformer", "namespace"],
]);

export function isNeeded({ keys, need, kind }: NeededField, edit: Edit, object: JsonObject): boolean {
  if (kind !== undefined && kind !== object.kind) return false;
  if (need !== "value" && edit.value !== undefined) return false;
  const edited = withoutListSteps(edit.at.map(String));
  if (need === "anywhere") return edited.at(-1) === keys[0];
  return startsWith(keys, edited) || (need === "value" && startsWith(edited, keys));
}

/** What the transformer of this name needs. */
export function filledInBy(transformer: string): NeededField[] {
  const key = FILLED_IN.get(transformer);
  return key === undefined ? [] : [{ keys: [key], need: "anywhere" }];
}

/** What an operation of a JSON patch needs. */
export function neededByOperation(operation: JsonObject, kind: string | undefined): NeededField[] {
  const path = pointerSteps(digString(operation, "path") ?? "");
  const from = digString(operation, "from");
  if (operation.op === "test") return [{ keys: withoutListSteps(path), need: "value", kind }];
  const mustExist = operation.op === "replace" || operation.op === "remove" ? path : path.slice(0, -1);
  const needed: NeededField[] = [{ keys: withoutListSteps(mustExist), need: "presence", kind }];
  if (from !== undefined) needed.push({ keys: withoutListSteps(pointerSteps(from)), need: "value", kind });
  return needed;
}

/** What the source or a target of a replacement, or the field reference of a var, needs. */
export function neededByReference(reference: JsonObject, kind: string | undefined): NeededField[] {
  const paths = [reference.fieldPath, reference.fieldpath, ...digList(reference, "fieldPaths")];
  return paths.flatMap((path): NeededField[] => {
    if (typeof path !== "string") return [];
    const steps = withoutListSteps(path.match(DOTTED_STEP) ?? []);
    const keys = steps.map((step) => step.replace(/^\[['"]?|['"]?\]$/g, "").replaceAll("\\.", "."));
    return [{ keys: withoutListSteps(keys), need: "value", kind }];
  });
}

/** What a transformer's field spec needs, unless it creates the field. */
export function neededByFieldSpec(spec: JsonObject): NeededField[] {
  const path = digString(spec, "path");
  if (path === undefined || spec.create === true) return [];
  const keys = path.split(/(?<!\\)\//).map((step) => step.replace(/\[\]$/, "").replaceAll("\\/", "/"));
  return [{ keys: keys.filter(Boolean), need: "presence", kind: digString(spec, "kind") }];
}

function pointerSteps(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function withoutListSteps(steps: readonly string[]): string[] {
  return steps.filter((step) => !LIST_STEP.test(step));
}

function startsWith(keys: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((key, index) => key === keys[index]);
}
