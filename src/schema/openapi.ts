// What the readers of OpenAPI documents and of CRD schemas share.

import { groupOf, type KindRef, versionOf } from "../object/identity.js";
import { dig, type Json } from "../object/json.js";

export const GROUP_VERSION_KIND = "x-kubernetes-group-version-kind";

/** Whether an entry of that extension stands for this kind. */
export function namesKind(entry: Json | undefined, { apiVersion, kind }: KindRef): boolean {
  return (
    dig(entry, "kind") === kind &&
    dig(entry, "group") === groupOf(apiVersion) &&
    dig(entry, "version") === versionOf(apiVersion)
  );
}

/** The value of a keyword, if it is one of the words that the keyword takes. */
export function oneOf<const T extends string>(value: Json | undefined, words: readonly T[]): T | undefined {
  return value === undefined ? undefined : words.find((word) => word === value);
}
