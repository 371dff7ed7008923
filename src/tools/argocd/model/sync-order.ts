// Matches `syncTasks.Less` of gitops-engine, as far as the order decides what admission sees.
import { isPolicyKind } from "../../../apiserver/admission/policy/kinds.js";
import { annotationOf, refOf } from "../../../object/identity.js";
import type { JsonObject } from "../../../object/json.js";

const EARLY_KINDS = ["ResourceQuota", "LimitRange", "ServiceAccount", "Secret", "ConfigMap", "StorageClass"];

export function inSyncOrder(a: JsonObject, b: JsonObject): number {
  return waveOf(a) - waveOf(b) || rankOf(a) - rankOf(b);
}

function waveOf(manifest: JsonObject): number {
  const wave = annotationOf(manifest, "argocd.argoproj.io/sync-wave") ?? "";
  return /^[+-]?\d+$/.test(wave) ? Number(wave) : 0;
}

/** Argo CD has no place for admission policies, so they follow the kinds that have one. */
function rankOf(manifest: JsonObject): number {
  const ref = refOf(manifest);
  if (EARLY_KINDS.includes(ref.kind)) return EARLY_KINDS.indexOf(ref.kind) - EARLY_KINDS.length;
  return isPolicyKind(ref) ? 1 : 0;
}
