// Matches the StorageObjectInUseProtection plugin: Admit in
// k8s.io/kubernetes/plugin/pkg/admission/storage/storageobjectinuseprotection.

import type { Plugin } from "./plugin.js";

export function storageObjectInUseProtection(finalizer: string): Plugin {
  return {
    admit(draft) {
      const finalizers = draft.at("metadata", "finalizers");
      if (draft.live || finalizers.children.some(({ text }) => text === finalizer)) return;
      draft.append(finalizers, [finalizer], `gains ${finalizer}, which holds back deletion while the object is in use`);
    },
  };
}
