import { mergeTypeOf } from "../apiserver/merge/merge-type.js";
import { messageOf } from "../object/errors.js";
import { CRD_KIND, groupOf, type KindRef, refOf, versionOf } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { LimitError } from "../object/limits.js";
import type { UncheckedObject } from "../report/lint-report.js";
import { builtinKinds, builtinType, FACTS_VERSION } from "../schema/builtin/index.js";
import { crdDefines, typeFromCrd } from "../schema/from-crd.js";
import type { ResourceType } from "../schema/schema.js";
import { duplicateKeys } from "./duplicates.js";
import { settleFixes } from "./fixes.js";
import type { Flaw } from "./flaw.js";
import { gapFlaws } from "./gaps.js";
import { created } from "./stored.js";

export interface Examined {
  readonly type: ResourceType;
  readonly flaws: readonly Flaw[];
}

export type NotChecked = Pick<UncheckedObject, "cause" | "message">;

/** Examines one object of the input, whose CRDs describe its custom resources. A fault costs that object alone. */
export function examinerOf(input: readonly JsonObject[]): (manifest: JsonObject) => Examined | NotChecked {
  const crds = input.filter(({ apiVersion, kind }) => apiVersion === CRD_KIND.apiVersion && kind === CRD_KIND.kind);
  const types = new Map<string, ResourceType | NotChecked>();
  return (manifest) => {
    try {
      const ref = refOf(manifest);
      const key = `${ref.apiVersion}/${ref.kind}`;
      const type = types.get(key) ?? typeOf(ref, crds);
      types.set(key, type);
      return "cause" in type ? type : { type, flaws: flawsOf(manifest, type) };
    } catch (error) {
      const message = error instanceof LimitError ? error.message : `kubedelta failed on it: ${messageOf(error)}`;
      return { cause: "failed", message };
    }
  };
}

function flawsOf(manifest: JsonObject, type: ResourceType): Flaw[] {
  const outcome = created(manifest, type);
  const duplicates = [...duplicateKeys(manifest, mergeTypeOf(type))].filter(
    ({ at }) => !(at[0] === "status" && type.hasStatusSubresource),
  );
  return settleFixes([...gapFlaws(manifest, type, outcome), ...duplicates], manifest, type, outcome);
}

function typeOf(ref: KindRef, crds: readonly JsonObject[]): ResourceType | NotChecked {
  const missing = (message: string): NotChecked => ({ cause: "no-schema", message });
  const builtin = builtinType(ref);
  if (builtin) return builtin;
  // Of two definitions, an apply leaves the later one.
  const crd = crds.findLast((candidate) => crdDefines(candidate, ref));
  if (crd) {
    const stored = created(crd, builtinType(CRD_KIND) as ResourceType).object;
    const type = typeFromCrd(stored, ref.apiVersion);
    return type ?? missing(`its CRD has no version ${versionOf(ref.apiVersion)}`);
  }
  const group = groupOf(ref.apiVersion);
  const isBuiltinGroup = !group.includes(".") || builtinKinds().some(({ apiVersion }) => groupOf(apiVersion) === group);
  return missing(
    isBuiltinGroup
      ? `Kubernetes ${FACTS_VERSION} stores no ${ref.kind} at ${ref.apiVersion}`
      : `the input holds no CRD for ${ref.kind}.${group}`,
  );
}
