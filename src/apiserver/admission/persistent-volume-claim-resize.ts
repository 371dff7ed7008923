// Matches the PersistentVolumeClaimResize plugin: Validate in
// k8s.io/kubernetes/plugin/pkg/admission/storage/persistentvolume/resize.

import { CLASS_ANNOTATION, REQUESTED_STORAGE } from "../kinds/claim.js";
import type { Field } from "../kinds/field.js";
import { STORAGE_CLASSES } from "./default-storage-class.js";
import { listOrNoteUnknown, named, type Plugin } from "./plugin.js";

/** Validation refuses the growth of a claim that is not bound before this plugin sees it. */
function grows(claim: Field, live: Field | undefined): boolean {
  const isBound = live?.at("status", "phase").text === "Bound";
  return isBound && claim.at(...REQUESTED_STORAGE).amount > live.at(...REQUESTED_STORAGE).amount;
}

export const persistentVolumeClaimResize: Plugin = {
  needs: (claim, live) => (grows(claim, live) ? [STORAGE_CLASSES] : []),
  admit(draft) {
    if (!grows(draft.at(), draft.live)) return;
    const storage = draft.at(...REQUESTED_STORAGE);
    const classes = listOrNoteUnknown(
      draft,
      STORAGE_CLASSES,
      storage,
      "can grow only if its StorageClass allows expansion",
    );
    const annotation = draft.at(...CLASS_ANNOTATION);
    const { text: name } = annotation.exists ? annotation : draft.at("spec", "storageClassName");
    if (classes && !named(classes, name)?.at("allowVolumeExpansion").value) {
      storage.refuse("cannot grow without a StorageClass that has allowVolumeExpansion", "forbidden");
    }
  },
};
