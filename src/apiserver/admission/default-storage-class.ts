import { CLASS_ANNOTATION } from "../kinds/claim.js";
import type { Field } from "../kinds/field.js";
import type { Need } from "../request.js";
import { consult, defaultClass, nameOf, type Plugin } from "./plugin.js";

export const STORAGE_CLASSES: Need = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass" };

const MARKS = ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];

function wantsDefault(claim: Field, live: Field | undefined): boolean {
  return !live && !claim.at("spec", "storageClassName").exists && !claim.at(...CLASS_ANNOTATION).exists;
}

export const defaultStorageClass: Plugin = {
  needs: (claim, live) => (wantsDefault(claim, live) ? [STORAGE_CLASSES] : []),
  admit(draft) {
    if (!wantsDefault(draft.at(), draft.live)) return;
    const field = draft.at("spec", "storageClassName");
    const chosen = defaultClass(consult(draft, STORAGE_CLASSES, field, "may be set to a default class") ?? [], MARKS);
    if (chosen) draft.fill(field, nameOf(chosen), "is set to the cluster's default StorageClass");
  },
};
