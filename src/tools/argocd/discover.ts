import { labelOf } from "../../object/identity.js";
import type { Discovery } from "../discovery.js";
import { prepareApplication } from "./application/prepare.js";
import { prepareApplicationSet } from "./application-set/prepare.js";

export const argocdDiscovery: Discovery = {
  ownerKinds: ["Application.argoproj.io", "ApplicationSet.argoproj.io"],
  // The group alone would match Rollouts and Workflows too. A template may compute the kind.
  mark: /\bkind["']?\s*:\s*["']?App(?:lication(?:Set)?|Project)\b|argoproj\.io\/v1alpha1["']?\s+kind:\s*["']?\{\{|secret-type["']?:\s*["']?cluster/,
  isSetting: (object) =>
    object.kind === "AppProject" || labelOf(object, "argocd.argoproj.io/secret-type") === "cluster",
  async prepare(owner, context) {
    if (owner.object.kind === "ApplicationSet") return prepareApplicationSet(owner, context);
    return prepareApplication(owner, context);
  },
};
