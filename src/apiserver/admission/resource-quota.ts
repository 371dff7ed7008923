// Says when CheckRequest in k8s.io/apiserver/pkg/admission/plugin/resourcequota may refuse an object. Usage is not
// modelled.

import type { Field } from "../kinds/field.js";
import { changesSize } from "./limit-ranger.js";
import { inNamespaceOf, listOrNoteUnknown, nameOf, type Plugin } from "./plugin.js";

/** `resources` are the names under which a quota counts the kind; `usesMore` says whether a write may add to them. */
function quotaOn(resources: RegExp, usesMore: (object: Field, live: Field | undefined) => boolean): Plugin {
  return {
    needs: (object, live) => (usesMore(object, live) ? [inNamespaceOf(object, "ResourceQuota")] : []),
    admit(draft) {
      if (!usesMore(draft.at(), draft.live)) return;
      const field = draft.at("metadata", "namespace");
      const need = inNamespaceOf(draft.at(), "ResourceQuota");
      for (const quota of listOrNoteUnknown(draft, need, field, "may have a ResourceQuota that refuses the object") ??
        []) {
        if (quota.at("spec", "hard").children.some(({ step }) => resources.test(String(step)))) {
          draft.note("unknown", field, `has ResourceQuota ${nameOf(quota)}, which may refuse the object`);
        }
      }
    },
  };
}

export const podQuota = quotaOn(
  /^(?:(?:count\/)?pods|cpu|memory|ephemeral-storage|hugepages-.*|(?:requests|limits)\.(?!storage$).*)$/,
  (_, live) => !live,
);

export const claimQuota = quotaOn(/(?:^|\/)(?:persistentvolumeclaims|requests\.storage)$/, changesSize);

export const serviceQuota = quotaOn(/^(?:count\/)?services(?:\.|$)/, (service, live) => {
  const type = service.at("spec", "type").text;
  return !live || (/^(?:NodePort|LoadBalancer)$/.test(type) && type !== live.at("spec", "type").text);
});
