// What is left to see of a document that SOPS has encrypted: its keys, and the type of each value.
import { describeRef, refOf } from "../../../object/identity.js";
import { dig, digObject, type Json, type JsonObject, withValue } from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import { mapScalars, numericStandIn, standIn, type UnknownField, withUnknown } from "./stand-ins.js";

const CIPHERTEXT = /^ENC\[AES256_GCM,.*,type:(\w+)\]$/;
const HOLDS_CIPHERTEXT = "ENC[AES256_GCM,";

export function isCiphertext(value: Json): value is string {
  return typeof value === "string" && CIPHERTEXT.test(value);
}

function whyEncrypted(object: JsonObject): string {
  return `comes from ${describeRef(refOf(object))}, which is encrypted with SOPS`;
}

export function standInForCiphertext(ciphertext: string): Json {
  const type = CIPHERTEXT.exec(ciphertext)?.[1];
  if (type === "bool") return true;
  return type === "int" || type === "float" ? numericStandIn(ciphertext) : standIn(ciphertext);
}

/** The manifest in the shape that it has once Flux has decrypted it. */
export function withoutCiphertext(manifest: Manifest): Manifest {
  const isSecret = manifest.object.kind === "Secret";
  if (!isSecret && dig(manifest.object, "sops", "mac") === undefined) return manifest;
  const unknown: UnknownField[] = [];
  const reason = whyEncrypted(manifest.object);
  const object = mapScalars(withoutSopsMetadata(manifest.object), (value, path) => {
    const isEncoded = isSecret && path[0] === "data" && typeof value === "string";
    const text = isEncoded && !isCiphertext(value) ? decoded(value) : value;
    // A whole encrypted file under one key stays, since a HelmRelease can still read its keys.
    if (typeof text === "string" && text.includes(HOLDS_CIPHERTEXT)) unknown.push({ path, reason });
    if (!isCiphertext(text)) return value;
    return isEncoded ? btoa(standIn(text)) : standInForCiphertext(text);
  });
  return withUnknown({ ...manifest, object: object as JsonObject }, unknown);
}

/** An encrypted dotenv file has its metadata among its variables, from where a generator takes it into the Secret. */
function withoutSopsMetadata(object: JsonObject): JsonObject {
  const data = digObject(object, "data");
  if (data?.sops_mac === undefined) return withValue(object, ["sops"], undefined);
  return { ...object, data: Object.fromEntries(Object.entries(data).filter(([key]) => !key.startsWith("sops_"))) };
}

export function decoded(base64: string): string {
  return Buffer.from(base64, "base64").toString();
}
