import type { Tool } from "../tool.js";

export const kubectl: Tool = {
  name: "kubectl",
  fieldManager: { names: /^kubectl(?:-client-side-apply)?$/ },
  recognises: () => false,
  ownerOf: () => undefined,
  async open(context) {
    const { tool, name, prunesByLabel } = context.unit.owner;
    // Only pruning makes it more than a plain apply.
    if (tool !== "kubectl" || (name === undefined && !prunesByLabel)) return undefined;
    const { openKubectl } = await import("./read.js");
    return openKubectl(context);
  },
};
