import { KubedeltaError } from "../../object/errors.js";
import type { Discovery } from "../discovery.js";
import { prepareApplicationSet } from "./application-set/prepare.js";

export const argocdDiscovery: Discovery = {
  ownerKinds: ["Application.argoproj.io", "ApplicationSet.argoproj.io"],
  mark: /argoproj\.io\/v1alpha1/,
  async prepare(owner, context) {
    if (owner.object.kind === "ApplicationSet") return prepareApplicationSet(owner, context);
    throw new KubedeltaError(`a ${owner.object.kind} cannot be rendered`);
  },
};
