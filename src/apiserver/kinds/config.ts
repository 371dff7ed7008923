// Matches ValidateConfigMap, ValidateConfigMapUpdate, ValidateSecret and ValidateSecretUpdate in
// k8s.io/kubernetes/pkg/apis/core/validation.

import { requireField } from "./checks.js";
import { checkImmutable } from "./compare.js";
import type { Field } from "./field.js";
import type { RulesByKind } from "./rules.js";

const MAX_BYTES = 1024 * 1024;

const REQUIRED_KEYS = new Map([
  ["kubernetes.io/tls", ["tls.crt", "tls.key"]],
  ["kubernetes.io/dockercfg", [".dockercfg"]],
  ["kubernetes.io/dockerconfigjson", [".dockerconfigjson"]],
  ["kubernetes.io/ssh-auth", ["ssh-privatekey"]],
]);

export const CONFIG_RULES: RulesByKind = {
  ConfigMap: {
    validate(map) {
      const texts = map.at("data").children;
      const binaries = map.at("binaryData").children;
      for (const binary of binaries) {
        if (map.at("data", binary.step).exists) binary.refuse("has the same key as an entry of data");
      }
      checkSize(map.at("data"), texts, binaries);
    },
    validateUpdate: (map, live) => checkMarkedImmutable(map, live, ["data", "binaryData"]),
  },
  Secret: {
    validate(secret) {
      checkSize(secret.at("data"), [], secret.at("data").children);
      checkSecretType(secret);
    },
    validateUpdate: (secret, live) => checkMarkedImmutable(secret, live, ["data"]),
  },
};

function checkSize(data: Field, texts: readonly Field[], binaries: readonly Field[]): void {
  const sum = (fields: readonly Field[], sizeOf: (text: string) => number): number =>
    fields.reduce((total, { text }) => total + sizeOf(text), 0);
  // No UTF-16 unit takes more than three bytes, so most objects need no exact count.
  if (3 * sum([...texts, ...binaries], (text) => text.length) <= MAX_BYTES) return;
  const bytes =
    sum(texts, (text) => new TextEncoder().encode(text).length) +
    sum(binaries, (text) => Math.floor((text.replaceAll("=", "").length * 3) / 4));
  if (bytes > MAX_BYTES) data.refuse(`holds ${bytes} bytes, and may hold at most ${MAX_BYTES}`);
}

function checkSecretType(secret: Field): void {
  const type = secret.at("type").text;
  const data = secret.at("data");
  const condition = `in a Secret of type ${type}`;
  for (const key of REQUIRED_KEYS.get(type) ?? []) {
    const field = data.at(key);
    if (!field.exists) requireField(field, condition);
    else if (key === "ssh-privatekey" && field.text === "") field.refuse(`must not be empty ${condition}`);
    else if (key.startsWith(".docker") && !holdsJsonObject(field.text)) {
      field.refuse(`must be a JSON object ${condition}`);
    }
  }
  if (type === "kubernetes.io/basic-auth" && !data.at("username").exists && !data.at("password").exists) {
    data.refuse(`must have a username or a password ${condition}`);
  }
  if (type === "kubernetes.io/service-account-token") {
    requireField(secret.at("metadata", "annotations", "kubernetes.io/service-account.name"), condition);
  }
}

function holdsJsonObject(base64: string): boolean {
  try {
    const value: unknown = JSON.parse(atob(base64));
    return typeof value === "object" && !Array.isArray(value);
  } catch {
    return false;
  }
}

function checkMarkedImmutable(object: Field, live: Field, names: readonly string[]): void {
  if (live.at("immutable").value !== true) return;
  for (const name of ["immutable", ...names]) {
    checkImmutable(object.at(name), live.at(name), "cannot be changed, because the object is marked immutable");
  }
}
