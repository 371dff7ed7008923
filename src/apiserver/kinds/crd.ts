// Matches ValidateCustomResourceDefinition and ValidateCustomResourceDefinitionUpdate in
// k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation.

import { checkOneOf, checkUnique, forbidField, requireField } from "./checks.js";
import { checkImmutable } from "./compare.js";
import { checkRootSchema } from "./crd-schema.js";
import type { Draft } from "./draft.js";
import { checkClientConfig } from "./extensions.js";
import type { Field } from "./field.js";
import type { RulesByKind } from "./rules.js";

const APPROVAL = ["metadata", "annotations", "api-approved.kubernetes.io"];

export const CRD_RULES: RulesByKind = {
  "CustomResourceDefinition.apiextensions.k8s.io": {
    prepare: recordStorageVersion,
    validate(crd) {
      checkNames(crd);
      checkVersions(crd);
      checkConversion(crd.at("spec", "conversion"));
      const preserves = crd.at("spec", "preserveUnknownFields");
      if (preserves.value) preserves.refuse("may not be true: use x-kubernetes-preserve-unknown-fields in the schema");
    },
    validateUpdate(crd, live) {
      const isEstablished = live
        .at("status", "conditions")
        .children.some((one) => one.at("type").text === "Established" && one.at("status").text === "True");
      const immutable = [["group"], ["names", "plural"], ...(isEstablished ? [["scope"], ["names", "kind"]] : [])];
      for (const steps of immutable) checkImmutable(crd.at("spec", ...steps), live.at("spec", ...steps));
    },
  },
};

function storageVersionsOf(spec: Field): Field[] {
  return spec.at("versions").children.filter((version) => version.at("storage").value);
}

function recordStorageVersion(draft: Draft): void {
  const name = storageVersionsOf(draft.at("spec"))[0]?.at("name").text;
  const field = draft.at("status", "storedVersions");
  const stored = field.children.map(({ text }) => text);
  if (name !== undefined && !stored.includes(name)) draft.set(field, [...stored, name]);
}

function checkNames(crd: Field): void {
  const group = crd.at("spec", "group");
  const names = crd.at("spec", "names");
  const name = `${names.at("plural").text}.${group.text}`;
  checkOneOf(crd.at("metadata", "name"), [name], "to match spec.names.plural and spec.group");
  if (group.text && !group.text.includes(".")) group.refuse("must be a domain with at least one dot");
  if (/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group.text)) {
    requireField(crd.at(...APPROVAL), "in a group that Kubernetes owns");
  }
  for (const kind of [names.at("kind"), names.at("listKind")]) {
    if (kind.text && !/^[a-z](?:[a-z\d-]{0,61}[a-z\d])?$/i.test(kind.text)) {
      kind.refuse("must be at most 63 letters, digits and inner hyphens, and start with a letter");
    }
  }
  if (names.at("kind").text === names.at("listKind").text) {
    forbidField(names.at("listKind"), "to the same name as kind");
  }
}

function checkVersions(crd: Field): void {
  const list = crd.at("spec", "versions");
  const versions = list.children;
  checkUnique(versions, "name");
  if (storageVersionsOf(crd.at("spec")).length !== 1) list.refuse("must have exactly one version with storage: true");
  for (const { text } of crd.at("status", "storedVersions").children) {
    if (!versions.some((version) => version.at("name").text === text)) {
      list.refuse(`must keep ${text} until its objects are migrated and it is removed from status.storedVersions`);
    }
  }
  const isLegacy = crd.at("spec", "preserveUnknownFields").value === true;
  for (const version of versions) checkVersion(version, isLegacy);
}

function checkVersion(version: Field, isLegacy: boolean): void {
  const root = version.at("schema", "openAPIV3Schema");
  checkRootSchema(root, isLegacy);
  if (version.at("subresources", "status").exists) {
    for (const keyword of ["allOf", "anyOf", "oneOf", "not", "enum", "default"]) {
      forbidField(root.at(keyword), "at the root of a version with a status subresource");
    }
  }
  if (!version.at("deprecated").value) {
    forbidField(version.at("deprecationWarning"), "on a version that is not deprecated");
  }
  for (const column of version.at("additionalPrinterColumns").children) {
    checkOneOf(column.at("type"), ["integer", "number", "string", "boolean", "date"]);
    checkPrefix(column.at("jsonPath"), ".");
  }
  checkPrefix(version.at("subresources", "scale", "specReplicasPath"), ".spec.");
  checkPrefix(version.at("subresources", "scale", "statusReplicasPath"), ".status.");
}

function checkPrefix(path: Field, prefix: string): void {
  if (path.text && !path.text.startsWith(prefix)) path.refuse(`must start with "${prefix}"`);
}

function checkConversion(conversion: Field): void {
  const isWebhook = conversion.at("strategy").text === "Webhook";
  for (const name of ["clientConfig", "conversionReviewVersions"]) {
    const field = conversion.at("webhook", name);
    if (isWebhook) requireField(field, "when strategy is Webhook");
    else if (!field.isEmpty) forbidField(field, "unless strategy is Webhook");
  }
  if (isWebhook) checkClientConfig(conversion.at("webhook", "clientConfig"));
}
