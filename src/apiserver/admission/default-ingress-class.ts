import type { Field } from "../kinds/field.js";
import { INGRESS_CLASS_ANNOTATION } from "../kinds/network.js";
import type { Need } from "../request.js";
import { consult, defaultClass, nameOf, type Plugin } from "./plugin.js";

const INGRESS_CLASSES: Need = { apiVersion: "networking.k8s.io/v1", kind: "IngressClass" };
const MARKS = ["ingressclass.kubernetes.io/is-default-class"];

function wantsDefault(ingress: Field, live: Field | undefined): boolean {
  return !live && !ingress.at("spec", "ingressClassName").exists && !ingress.at(...INGRESS_CLASS_ANNOTATION).exists;
}

export const defaultIngressClass: Plugin = {
  needs: (ingress, live) => (wantsDefault(ingress, live) ? [INGRESS_CLASSES] : []),
  admit(draft) {
    if (!wantsDefault(draft.at(), draft.live)) return;
    const field = draft.at("spec", "ingressClassName");
    const chosen = defaultClass(consult(draft, INGRESS_CLASSES, field, "may be set to a default class") ?? [], MARKS);
    if (chosen) draft.fill(field, nameOf(chosen), "is set to the cluster's default IngressClass");
  },
};
