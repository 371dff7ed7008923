// Matches `resourceTracking.SetAppInstance` of Argo CD: the label or annotation that ties an object to its Application.
import { below } from "../../../apiserver/merge/field-set.js";
import { ownersOf } from "../../../apiserver/merge/owners.js";
import { fieldToken } from "../../../apiserver/merge/parts.js";
import { lastAppliedOf } from "../../../apply/last-applied.js";
import type { Candidate } from "../../../apply/rollout.js";
import { annotationOf, CRD_KIND, groupOf, labelOf, refOf, sameKind } from "../../../object/identity.js";
import { digString, type JsonObject } from "../../../object/json.js";
import { type Marks, marksOf } from "../../common/model/marks.js";
import { type Application, destinationNamespaceOf, instanceNameOf, TRACKING_ID } from "./application.js";

const INSTALLATION_ID = "argocd.argoproj.io/installation-id";
const DEFAULT_LABEL = "app.kubernetes.io/instance";
/** The default, and the key that Argo CD's Helm chart sets. */
const USUAL_LABELS = [DEFAULT_LABEL, "argocd.argoproj.io/instance"];
const LONGEST_LABEL = 63;

/** How an Application marks its objects. */
export interface Tracking {
  readonly instance: string;
  readonly annotated: boolean;
  readonly label: string | undefined;
  readonly installation: string | undefined;
  readonly namespace: string;
}

export const APPLY_MANAGER = "argocd-controller";
/** A replace and `auth reconcile` name no manager, so the server takes the name of the program. This is its image's. */
export const PROGRAM_MANAGER = "argocd-application-controller";
export const ARGOCD_MANAGERS = [APPLY_MANAGER, PROGRAM_MANAGER, "argocd"];

export function isArgocdManager(manager: string): boolean {
  return ARGOCD_MANAGERS.includes(manager);
}

/** What argocd-cm does not say is read from the live objects, since the default changed with Argo CD 3. */
export function trackingOf(application: Application, lives: readonly JsonObject[]): Tracking {
  const instance = instanceNameOf(application);
  const setting = (key: string): string | undefined => digString(application.settings, key) || undefined;
  const method = setting("application.resourceTrackingMethod");
  const statedLabel = setting("application.instanceLabelKey");
  const annotatedLive = lives.find((live) => annotationOf(live, TRACKING_ID)?.startsWith(`${instance}:`));
  const possibleLabels = statedLabel ? [statedLabel] : USUAL_LABELS.toReversed();
  const labelInUse = possibleLabels.find((key) =>
    lives.some((live) => labelOf(live, key) === instance && wroteLabel(live, key)),
  );
  const showsOnlyLabel = labelInUse !== undefined && annotatedLive === undefined;
  const annotated = method ? method !== "label" : !showsOnlyLabel;
  const labelled = !annotated || method === "annotation+label";
  const label = statedLabel ?? labelInUse ?? DEFAULT_LABEL;
  return {
    instance,
    annotated,
    label: labelled ? label : undefined,
    installation: setting("installationID") ?? annotationOf(annotatedLive, INSTALLATION_ID),
    namespace: destinationNamespaceOf(application) ?? "",
  };
}

export function trackingMarks({ manifest, live }: Candidate, tracking: Tracking): Marks {
  const ref = refOf(manifest);
  // Argo CD adds no marks to a CRD. Those that one has all the same are left alone.
  if (sameKind(ref, CRD_KIND)) return carriedMarks(manifest, live);
  const { instance, annotated, label, installation } = tracking;
  const namespace = ref.namespace ?? tracking.namespace;
  const id = `${instance}:${groupOf(ref.apiVersion)}/${ref.kind}:${namespace}/${ref.name}`;
  const fits = !annotated || instance.length <= LONGEST_LABEL;
  const value = fits ? instance : instance.slice(0, LONGEST_LABEL).replace(/[^A-Za-z0-9]+$/, "");
  return {
    labels: label ? { [label]: value } : undefined,
    annotations: annotated ? { [TRACKING_ID]: id, ...(installation && { [INSTALLATION_ID]: installation }) } : {},
  };
}

/** The marks of the live object, which the same Application would set again. */
export function carriedMarks(manifest: JsonObject, live: JsonObject | undefined): Marks {
  if (!live) return {};
  const instance = annotationOf(live, TRACKING_ID)?.split(":")[0];
  // Charts set the default label too. Beside the annotation, it is Argo CD's only where it names the Application.
  const labels = USUAL_LABELS.filter((key) => {
    if (!wroteLabel(live, key)) return false;
    if (instance === undefined) return true;
    return labelOf(live, key) === instance && labelOf(manifest, key) === undefined;
  });
  return marksOf(live, { labels, annotations: [TRACKING_ID, INSTALLATION_ID] });
}

/** A tracking id that names another object was copied there by a controller, and does not count. */
export function isTracked(live: JsonObject, { instance, annotated, label }: Tracking): boolean {
  if (!annotated) return label !== undefined && labelOf(live, label) === instance;
  const { apiVersion, kind, namespace, name } = refOf(live);
  const id = annotationOf(live, TRACKING_ID) ?? "";
  const start = `${instance}:${groupOf(apiVersion)}/${kind}:`;
  return namespace ? id === `${start}${namespace}/${name}` : id.startsWith(start) && id.endsWith(`/${name}`);
}

function wroteLabel(live: JsonObject, key: string): boolean {
  const owners = ownersOf(live);
  const tokens = ["metadata", "labels", key].map(fieldToken);
  if (owners.some(({ manager, fields }) => isArgocdManager(manager) && below(fields, ...tokens).member)) return true;
  const previous = lastAppliedOf(live);
  const byArgocd = owners.length === 0 || owners.some(({ manager }) => isArgocdManager(manager));
  return byArgocd && typeof previous === "object" && labelOf(previous, key) !== undefined;
}
