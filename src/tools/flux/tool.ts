import { labelOf } from "../../object/identity.js";
import { dig } from "../../object/json.js";
import { whyHook, whyKept } from "../helm/model/release.js";
import type { Tool } from "../tool.js";
import { applyAsFlux } from "./model/apply.js";
import { HELM_GROUP, KUSTOMIZE_GROUP, labelledOwner } from "./model/owner.js";

export const flux: Tool = {
  name: "flux",
  fieldManager: { names: /^(?:kustomize|helm)-controller$/, ownClient: true },
  recognises: (live) => [KUSTOMIZE_GROUP, HELM_GROUP].some((group) => labelOf(live, `${group}/name`) !== undefined),
  ownerOf(live) {
    const kustomization = labelledOwner(live, KUSTOMIZE_GROUP);
    if (kustomization) return `Kustomization/${kustomization}`;
    const helmRelease = labelledOwner(live, HELM_GROUP);
    return helmRelease && `HelmRelease/${helmRelease}`;
  },
  async open(context) {
    const { openFlux } = await import("./read.js");
    return openFlux(context);
  },
  offline({ name = "", manifest }) {
    if (manifest?.kind === "Kustomization" || /^(?:ks|kustomizations?)\//i.test(name)) {
      const force = manifest && dig(manifest, "spec", "force") === true;
      return { apply: (input) => applyAsFlux(input, force) };
    }
    // A Kustomization applies a chart's hooks as it does any object.
    const isHelmRelease = /^(?:hr|helmreleases?)\//i.test(name);
    return isHelmRelease ? { whyHook, spares: whyKept } : {};
  },
  async discovery() {
    const { fluxDiscovery } = await import("./discover.js");
    return fluxDiscovery;
  },
  sync: {
    whyOwnerIsNeeded: "Flux keeps it: name its owner with --flux",
    async controller() {
      const { fluxController } = await import("./reconcile-request.js");
      return fluxController;
    },
  },
};
