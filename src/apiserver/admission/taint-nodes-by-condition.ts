// Matches the TaintNodesByCondition plugin: Admit in k8s.io/kubernetes/plugin/pkg/admission/nodetaint.

import type { Plugin } from "./plugin.js";

const NOT_READY = { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" };

export const taintNodesByCondition: Plugin = {
  admit(draft) {
    const taints = draft.at("spec", "taints");
    const isTainted = taints.children.some(
      (taint) => taint.at("key").text === NOT_READY.key && taint.at("effect").text === NOT_READY.effect,
    );
    if (!draft.live && !isTainted) draft.append(taints, [NOT_READY], "gains the taint that every new node starts with");
  },
};
