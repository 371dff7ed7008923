// Matches the DefaultStorageClass plugin: Admit in
// k8s.io/kubernetes/plugin/pkg/admission/storage/storageclass/setdefault.

import { CLASS_ANNOTATION } from "../kinds/claim.js";
import type { ListRequest } from "../request.js";
import { defaultClassPlugin } from "./default-class.js";

export const STORAGE_CLASSES: ListRequest = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass" };

export const defaultStorageClass = defaultClassPlugin({
  list: STORAGE_CLASSES,
  field: "storageClassName",
  annotation: CLASS_ANNOTATION,
  marks: ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"],
});
