import { groupOf, type KindRef } from "../object/identity.js";
import { builtinResource } from "../schema/builtin/index.js";

/** What `kubectl api-resources` lists for the built-in kinds that manifests hold, by plural. */
const SHORT_NAMES: Readonly<Record<string, readonly string[]>> = {
  certificatesigningrequests: ["csr"],
  configmaps: ["cm"],
  cronjobs: ["cj"],
  customresourcedefinitions: ["crd", "crds"],
  daemonsets: ["ds"],
  deployments: ["deploy"],
  endpoints: ["ep"],
  events: ["ev"],
  horizontalpodautoscalers: ["hpa"],
  ingresses: ["ing"],
  ipaddresses: ["ip"],
  limitranges: ["limits"],
  namespaces: ["ns"],
  networkpolicies: ["netpol"],
  nodes: ["no"],
  persistentvolumeclaims: ["pvc"],
  persistentvolumes: ["pv"],
  poddisruptionbudgets: ["pdb"],
  pods: ["po"],
  priorityclasses: ["pc"],
  replicasets: ["rs"],
  replicationcontrollers: ["rc"],
  resourcequotas: ["quota"],
  serviceaccounts: ["sa"],
  services: ["svc"],
  statefulsets: ["sts"],
  storageclasses: ["sc"],
  volumeattributesclasses: ["vac"],
};

/** A kind, its plural or its short name, in any letter case, with or without `.group`. */
export function namesKind(text: string, kind: KindRef): boolean {
  const [name = "", ...group] = text.toLowerCase().split(".");
  if (group.length > 0 && group.join(".") !== groupOf(kind.apiVersion)) return false;
  const singular = kind.kind.toLowerCase();
  const plural = builtinResource(kind)?.plural;
  const builtin = plural === undefined ? [] : [plural, ...(SHORT_NAMES[plural] ?? [])];
  return [singular, `${singular}s`, `${singular}es`, singular.replace(/y$/, "ies"), ...builtin].includes(name);
}
