// Matches ValidatePersistentVolume and ValidatePersistentVolumeUpdate in k8s.io/kubernetes/pkg/apis/core/validation,
// and k8s.io/kubernetes/pkg/apis/storage/validation/validation.go.

import {
  checkExactlyOne,
  checkLabelSelector,
  checkOneOf,
  checkRequirementValues,
  checkUnique,
  forbidField,
  requireField,
} from "./checks.js";
import { CLAIM, checkAccessModes, checkStorageAmount } from "./claim.js";
import { checkImmutable, checkImmutableOnceSet } from "./compare.js";
import type { Field } from "./field.js";
import type { RulesByKind } from "./rules.js";

/** Every other field of a volume's spec is a source. */
const VOLUME_SETTINGS =
  /^(?:accessModes|capacity|claimRef|mountOptions|nodeAffinity|persistentVolumeReclaimPolicy|storageClassName|volumeAttributesClassName|volumeMode)$/;

export const STORAGE_RULES: RulesByKind = {
  PersistentVolumeClaim: CLAIM,
  PersistentVolume: {
    validate: (volume) => checkVolumeSpec(volume.at("spec")),
    validateUpdate(volume, live) {
      for (const steps of [["nodeAffinity"], ["csi", "controllerExpandSecretRef"]]) {
        checkImmutableOnceSet(volume.at("spec", ...steps), live.at("spec", ...steps));
      }
      const attributes = volume.at("spec", "volumeAttributesClassName");
      if (!attributes.exists && live.at(...attributes.path).exists) attributes.refuse("cannot be removed", "immutable");
    },
  },
  "StorageClass.storage.k8s.io": {
    validate(storageClass) {
      checkOneOf(storageClass.at("reclaimPolicy"), ["Delete", "Retain"]);
      for (const term of storageClass.at("allowedTopologies").children) {
        checkUnique(term.at("matchLabelExpressions").children, "key");
      }
    },
  },
  "VolumeAttributesClass.storage.k8s.io": { validate: (object) => requireField(object.at("parameters")) },
  "CSIStorageCapacity.storage.k8s.io": { validate: (object) => checkLabelSelector(object.at("nodeTopology")) },
  "CSIDriver.storage.k8s.io": {
    validate(driver) {
      const requests = driver.at("spec", "tokenRequests").children;
      checkUnique(requests, "audience");
      for (const lifetime of requests.map((request) => request.at("expirationSeconds"))) {
        if (lifetime.exists && lifetime.number < 600) lifetime.refuse("must be at least 600");
      }
    },
  },
  "VolumeAttachment.storage.k8s.io": {
    validate: (object) => checkExactlyOne(object.at("spec", "source"), ["persistentVolumeName", "inlineVolumeSpec"]),
  },
  "CSINode.storage.k8s.io": {
    validate: (node) => checkUnique(node.at("spec", "drivers").children, "name"),
    validateUpdate(node, live) {
      for (const driver of node.at("spec", "drivers").children) {
        const old = live.at("spec", "drivers").children.find((one) => one.at("name").text === driver.at("name").text);
        if (old) checkImmutable(driver, old);
      }
    },
  },
};

function checkVolumeSpec(spec: Field): void {
  checkAccessModes(spec.at("accessModes"));
  checkStorageAmount(spec.at("capacity", "storage"));
  for (const other of spec.at("capacity").children.filter(({ step }) => step !== "storage")) {
    forbidField(other, "on a volume, whose only capacity is storage");
  }
  const [source, ...others] = spec.children.filter(({ step }) => !VOLUME_SETTINGS.test(String(step)));
  if (!source) spec.refuse("must have a volume source");
  for (const other of others) forbidField(other, `together with ${source?.step}: a volume has one source`);
  if (!spec.at("csi").exists) forbidField(spec.at("volumeAttributesClassName"), "without a csi source");
  for (const term of spec.at("nodeAffinity", "required", "nodeSelectorTerms").children) {
    for (const expression of term.at("matchExpressions").children) checkRequirementValues(expression);
  }
  if (spec.at("local").exists || spec.at("nodeAffinity").exists) requireField(spec.at("nodeAffinity", "required"));
}
