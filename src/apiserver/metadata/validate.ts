// Matches ValidateObjectMetaAccessor in k8s.io/apimachinery/pkg/api/validation.

import { LAST_APPLIED } from "../../object/identity.js";
import { dig, digList, digObject, digString, entriesOf, type Json, type JsonObject } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import type { Refusal } from "../outcome.js";
import { isLabelValue, isQualifiedName } from "./syntax.js";

const ANNOTATION_BYTES_LIMIT = 262_144;
const KEY_SYNTAX = "is not a valid key: up to 63 letters, digits, '-', '_' or '.', after an optional DNS name and '/'";
const VALUE_SYNTAX = "must be up to 63 letters, digits, '-', '_' or '.', starting and ending with a letter or digit";

/** The rules for decoded metadata that hold for every kind. The syntax of the name depends on the kind. */
export function validateMetadata(metadata: Json | undefined, path: Path): Refusal[] {
  const refusals: Refusal[] = [];
  const refuse = (below: Path, reason: string, value?: Json): void => {
    refusals.push({ cause: "invalid", path: [...path, ...below], reason, value });
  };
  for (const [key, value] of entriesOf(digObject(metadata, "labels") ?? {})) {
    if (!isQualifiedName(key)) refuse(["labels", key], KEY_SYNTAX);
    if (typeof value === "string" && !isLabelValue(value)) refuse(["labels", key], VALUE_SYNTAX, value);
  }
  const annotations = digObject(metadata, "annotations") ?? {};
  for (const key in annotations) {
    if (!isQualifiedName(key.toLowerCase())) refuse(["annotations", key], KEY_SYNTAX);
  }
  if (annotationsTooLarge(annotations)) refuse(["annotations"], describeExcess(annotations));

  const owners = digList(metadata, "ownerReferences");
  owners.forEach((owner, index) => {
    for (const field of ["apiVersion", "kind", "name", "uid"]) {
      if (!digString(owner, field)) refuse(["ownerReferences", index, field], "must not be empty");
    }
  });
  if (owners.filter((owner) => dig(owner, "controller") === true).length > 1) {
    refuse(["ownerReferences"], "may name only one controller");
  }
  const finalizers = digList(metadata, "finalizers");
  finalizers.forEach((finalizer, index) => {
    if (!isQualifiedName(String(finalizer))) refuse(["finalizers", index], "must be a qualified name", finalizer);
  });
  if (finalizers.includes("orphan") && finalizers.includes("foregroundDeletion")) {
    refuse(["finalizers"], "may not hold both orphan and foregroundDeletion");
  }
  return refusals;
}

export function annotationsTooLarge(annotations: JsonObject): boolean {
  let units = 0;
  for (const key in annotations) units += key.length + String(annotations[key]).length;
  // A UTF-16 unit takes at most three bytes, which spares most objects the encoding.
  return units * 3 > ANNOTATION_BYTES_LIMIT && annotationBytes(annotations) > ANNOTATION_BYTES_LIMIT;
}

function annotationBytes(annotations: JsonObject): number {
  return new TextEncoder().encode(entriesOf(annotations).flat().join("")).length;
}

function describeExcess(annotations: JsonObject): string {
  const excess = `would hold ${annotationBytes(annotations)} bytes, over the limit of ${ANNOTATION_BYTES_LIMIT}`;
  const { [LAST_APPLIED]: _, ...stated } = annotations;
  return annotationsTooLarge(stated)
    ? excess
    : `${excess}, because client-side apply copies the manifest into its last-applied annotation: use --server-side`;
}
