import type { Discovery } from "../discovery.js";
import { prepareHelmRelease } from "./discover/helm-release.js";
import { prepareKustomization } from "./discover/kustomization.js";
import { HELM_GROUP, KUSTOMIZE_GROUP } from "./model/owner.js";

export const fluxDiscovery: Discovery = {
  ownerKinds: [`Kustomization.${KUSTOMIZE_GROUP}`, `HelmRelease.${HELM_GROUP}`],
  mark: /\b(?:(?:kustomize|helm|source)\.toolkit|source\.extensions)\.fluxcd\.io\/v\d/,
  async prepare(owner, context) {
    const prepare = owner.object.kind === "HelmRelease" ? prepareHelmRelease : prepareKustomization;
    return prepare(owner, context);
  },
};
