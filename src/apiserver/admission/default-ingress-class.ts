// Matches the DefaultIngressClass plugin: Admit in k8s.io/kubernetes/plugin/pkg/admission/network/defaultingressclass.

import { INGRESS_CLASS_ANNOTATION } from "../kinds/network.js";
import { defaultClassPlugin } from "./default-class.js";

export const defaultIngressClass = defaultClassPlugin({
  list: { apiVersion: "networking.k8s.io/v1", kind: "IngressClass" },
  field: "ingressClassName",
  annotation: INGRESS_CLASS_ANNOTATION,
  marks: ["ingressclass.kubernetes.io/is-default-class"],
});
