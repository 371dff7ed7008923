import { KubedeltaError } from "../../object/errors.js";
import type { Discovery } from "../discovery.js";

export const argocdDiscovery: Discovery = {
  ownerKinds: ["Application.argoproj.io", "ApplicationSet.argoproj.io"],
  mark: /argoproj\.io\/v1alpha1/,
  async prepare(owner) {
    throw new KubedeltaError(`a ${owner.object.kind} cannot be rendered`);
  },
};
