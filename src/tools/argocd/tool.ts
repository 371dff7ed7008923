import { annotationOf, groupOf, labelOf, refOf } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import type { Tool } from "../tool.js";
import { TRACKING_ID, whyNotSynced } from "./model/application.js";

export const argocd: Tool = {
  name: "argocd",
  fieldManager: { names: /^argocd(?:-(?:application-)?controller)?$/, adoptsFromKubectl: true },
  recognises: (live) => annotationOf(live, TRACKING_ID) !== undefined,
  ownerOf,
  mayPruneFirst(live, { name, manifest }) {
    const application = withoutNamespace(manifest ? refOf(manifest).name : name);
    return application !== undefined && application === withoutNamespace(ownerOf(live, true));
  },
  async open(context) {
    const { openArgocd } = await import("./read.js");
    return openArgocd(context);
  },
  offline: () => ({ whyHook: whyNotSynced }),
  async discovery() {
    const { argocdDiscovery } = await import("./discover.js");
    return argocdDiscovery;
  },
  async registeredClusters(source) {
    const { readRegisteredClusters } = await import("./read-clusters.js");
    return readRegisteredClusters(source);
  },
  sync: {
    whyOwnerIsNeeded: "Argo CD keeps it: name its owner with --argocd-app",
    async controller() {
      const { argocdController } = await import("./sync-request.js");
      return argocdController;
    },
  },
};

function ownerOf(live: JsonObject, isManaged: boolean): string | undefined {
  // Charts set that label too, so alone it proves nothing.
  const labelled = isManaged ? labelOf(live, "app.kubernetes.io/instance") : undefined;
  return (trackingApplication(live) ?? labelled)?.replace("_", "/");
}

function withoutNamespace(application: string | undefined): string | undefined {
  return application?.split("/").at(-1);
}

/** The annotation names the object too, so that a copy which an operator made of it does not count. */
function trackingApplication(live: JsonObject): string | undefined {
  const { apiVersion, kind, name } = refOf(live);
  const [, application, type, objectName] =
    /^([^:]+):([^:]*):[^/]*\/(.*)$/.exec(annotationOf(live, TRACKING_ID) ?? "") ?? [];
  return type === `${groupOf(apiVersion)}/${kind}` && objectName === name ? application : undefined;
}
