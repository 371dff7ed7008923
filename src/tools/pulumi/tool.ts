import type { Tool } from "../tool.js";

export const pulumi: Tool = {
  name: "pulumi",
  fieldManager: { names: /^pulumi-kubernetes(?:-.+)?$/, ownClient: true },
  recognises: () => false,
  ownerOf: () => undefined,
  async open({ unit }) {
    const { pulumiRollout } = await import("./model/rollout.js");
    return { rollout: async () => pulumiRollout(unit.owner.apply) };
  },
  sync: { whyLeft: () => ({ reason: "Pulumi keeps it", command: "pulumi up --refresh" }) },
};
