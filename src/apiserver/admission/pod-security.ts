// Says when Validate in k8s.io/kubernetes/plugin/pkg/admission/security/podsecurity may refuse a Pod. The standards
// themselves are not modelled.

import { NAMESPACE_KIND } from "../../object/identity.js";
import type { Field } from "../kinds/field.js";
import { containersOf } from "../kinds/pod-spec.js";
import { listOrNoteUnknown, named, type Plugin } from "./plugin.js";

/** Of the edits that a Pod allows, only a new image has it checked again. */
function isChecked(pod: Field, live: Field | undefined): boolean {
  const imagesOf = (object: Field): string[] => containersOf(object.at("spec")).map((one) => one.at("image").text);
  return !live || imagesOf(pod).some((image) => !imagesOf(live).includes(image));
}

export const podSecurity: Plugin = {
  needs: (pod, live) => (isChecked(pod, live) ? [NAMESPACE_KIND] : []),
  admit(draft) {
    if (!isChecked(draft.at(), draft.live)) return;
    const field = draft.at("metadata", "namespace");
    const namespaces = listOrNoteUnknown(draft, NAMESPACE_KIND, field, "may enforce a Pod Security Standard") ?? [];
    const level = named(namespaces, field.text)?.at("metadata", "labels", "pod-security.kubernetes.io/enforce").text;
    if (level && level !== "privileged") {
      draft.note("unknown", field, `enforces the ${level} Pod Security Standard, which may refuse the Pod`);
    }
  },
};
