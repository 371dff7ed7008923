// Tells where and at which versions the objects of a CRD can be read.

import { dig, digList, digString, type JsonObject } from "../object/json.js";
import type { ApiResource } from "../object/live-source.js";
import { servedApiVersions } from "./from-crd.js";

/** The served versions, with the storage version first, since reading at it converts nothing. */
export function readableApiVersions(crd: JsonObject): string[] {
  const storage = digList(crd, "spec", "versions").find((version) => dig(version, "storage") === true);
  const stored = `${digString(crd, "spec", "group")}/${digString(storage, "name")}`;
  return servedApiVersions(crd).sort((a, b) => Number(b === stored) - Number(a === stored));
}

export function convertsByWebhook(crd: JsonObject): boolean {
  return digString(crd, "spec", "conversion", "strategy") === "Webhook";
}

/** Where a CRD's objects are listed. It needs neither discovery nor the schema. */
export function resourceFromCrd(crd: JsonObject, apiVersion: string): ApiResource {
  return {
    apiVersion,
    kind: digString(crd, "spec", "names", "kind") ?? "",
    plural: digString(crd, "spec", "names", "plural") ?? "",
    namespaced: digString(crd, "spec", "scope") === "Namespaced",
  };
}
