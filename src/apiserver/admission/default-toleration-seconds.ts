// Matches the DefaultTolerationSeconds plugin: Admit in
// k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds.

import type { Plugin } from "./plugin.js";

const TAINTS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
/** The default of the server's `--default-not-ready-toleration-seconds` and its twin for unreachable nodes. */
const DEFAULT_SECONDS = 300;

export const defaultTolerationSeconds: Plugin = {
  admit(draft) {
    const tolerations = draft.at("spec", "tolerations");
    const evicting = tolerations.children.filter((one) => ["", "NoExecute"].includes(one.at("effect").text));
    const missing = TAINTS.filter((taint) => !evicting.some((one) => ["", taint].includes(one.at("key").text)));
    const added = missing.map((key) => ({
      key,
      operator: "Exists",
      effect: "NoExecute",
      tolerationSeconds: DEFAULT_SECONDS,
    }));
    draft.append(tolerations, added, "gains the default tolerations for nodes that are not ready or unreachable");
  },
};
