// The ConfigMaps and Secrets that `substituteFrom` and `valuesFrom` refer to.
import { KubedeltaError } from "../../../object/errors.js";
import { describeRef, refOf } from "../../../object/identity.js";
import { dig, digObject, digString, entriesOf, type Json, type JsonObject } from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import type { DiscoveryContext } from "../../discovery.js";
import { decoded, withoutCiphertext } from "./sops.js";

export interface Entry {
  readonly text: string;
  /** Why the text is, or holds, a stand-in or a ciphertext. */
  readonly unknown?: string | undefined;
}

export interface Referent {
  /** Such as `Secret shop/settings`. */
  readonly title: string;
  readonly isSecret: boolean;
  readonly isOptional: boolean;
  /** Undefined when the repository does not hold the object. */
  readonly entries: ReadonlyMap<string, Entry> | undefined;
}

export function referentOf(reference: Json, owner: JsonObject, context: DiscoveryContext): Referent {
  const kind = digString(reference, "kind");
  const name = digString(reference, "name");
  if (!name || (kind !== "ConfigMap" && kind !== "Secret")) {
    throw new KubedeltaError(
      "each entry of valuesFrom and substituteFrom needs a name, and the kind ConfigMap or Secret",
    );
  }
  const { namespace } = refOf(owner);
  const manifest = context.find(kind, namespace, name);
  return {
    title: describeRef({ kind, namespace, name }),
    isSecret: kind === "Secret",
    isOptional: dig(reference, "optional") === true,
    entries: manifest && entriesIn(withoutCiphertext(manifest)),
  };
}

function entriesIn({ object, unknown = [] }: Manifest): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const field of ["data", "stringData"]) {
    const isEncoded = object.kind === "Secret" && field === "data";
    for (const [key, value] of entriesOf(digObject(object, field) ?? {})) {
      const text = String(value ?? "");
      const reason = unknown.find(({ path }) => path[0] === field && path[1] === key)?.reason;
      entries.set(key, { text: isEncoded ? decoded(text) : text, unknown: reason });
    }
  }
  return entries;
}

export function whyAbsent({ title }: Referent): string {
  return `comes from ${title}, which the repository does not hold`;
}

export function whyWithheld({ title }: Referent): string {
  return `comes from ${title}, whose values kubedelta keeps out of reports`;
}
