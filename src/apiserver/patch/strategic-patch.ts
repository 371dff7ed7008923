// The patch format of k8s.io/apimachinery/pkg/util/strategicpatch.

import { dig, type Json } from "../../object/json.js";

/** A strategic merge patch as data, with its directives as fields. */
export type Edit = Literal | ObjectEdit | ListEdit;

/** A value as the manifest states it. Null deletes; an object or a merged list is still merged into what is there. */
export interface Literal {
  readonly op: "literal";
  readonly value: Json;
}

export interface ObjectEdit {
  readonly op: "object";
  readonly fields: ReadonlyMap<string, Edit>;
  /** `$retainKeys`: every other key goes. */
  readonly retain?: readonly string[] | undefined;
}

export interface ListEdit {
  readonly op: "list";
  /** Each goes into the first item with its key, or to the end. */
  readonly upserts: readonly { readonly key: Json; readonly edit: Edit }[];
  /** Every item with one of these keys goes. */
  readonly removals: ReadonlySet<Json>;
  /** `$setElementOrder`: the keys in the manifest's order. */
  readonly order?: readonly Json[] | undefined;
}

export function literal(value: Json): Literal {
  return { op: "literal", value };
}

/** What identifies an item to a strategic merge: one field or, in a list of scalars, the item itself. */
export function patchKey(item: Json, mergeKey: string | undefined): Json {
  return mergeKey === undefined ? item : (dig(item, mergeKey) ?? null);
}
