// Matches DecodeManagedFields in k8s.io/apimachinery/pkg/util/managedfields/internal.

import { dig, digList, digString, type Json, type JsonObject } from "../../object/json.js";
import { SHORT_LIST } from "../../object/list-index.js";
import { cached, weaklyMemoized } from "../../object/memoized.js";
import { below, type FieldSet, isEmpty } from "./field-set.js";
import { decodeFields } from "./fields-v1.js";

/** One entry of managedFields. */
export interface FieldOwner {
  readonly manager: string;
  readonly operation: "Apply" | "Update";
  readonly apiVersion: string;
  readonly subresource?: string | undefined;
  readonly time?: string | undefined;
  readonly fields: FieldSet;
}

export function ownersOf(object: JsonObject | undefined): readonly FieldOwner[] {
  return decodeEntries(digList(object, "metadata", "managedFields"));
}

const decodeEntries = weaklyMemoized((entries: readonly Json[]): readonly FieldOwner[] => entries.map(decodeEntry));

function decodeEntry(entry: Json): FieldOwner {
  return {
    manager: digString(entry, "manager") ?? "",
    operation: digString(entry, "operation") === "Apply" ? "Apply" : "Update",
    apiVersion: digString(entry, "apiVersion") ?? "",
    subresource: digString(entry, "subresource") || undefined,
    time: digString(entry, "time"),
    fields: decodeFields(dig(entry, "fieldsV1")),
  };
}

/** An owner, with its fields at and below some path. */
interface OwnedFields {
  readonly owner: FieldOwner;
  readonly fields: FieldSet;
}

const ownedAtRoot = weaklyMemoized((owners: readonly FieldOwner[]): readonly OwnedFields[] =>
  owners.map((owner) => ({ owner, fields: owner.fields })),
);

const ownedByToken = weaklyMemoized((owned: readonly OwnedFields[]): ReadonlyMap<string, readonly OwnedFields[]> => {
  const byToken = new Map<string, OwnedFields[]>();
  for (const { owner, fields } of owned) {
    for (const [token, child] of fields.children) cached(byToken, token, () => []).push({ owner, fields: child });
  }
  return byToken;
});

/** The owners of any field at or below a path of FieldsV1 tokens. Many owners are indexed, one level at a time. */
export function ownersAtOrBelow(owners: readonly FieldOwner[], tokens: readonly string[]): FieldOwner[] {
  if (owners.length <= SHORT_LIST) return owners.filter(({ fields }) => !isEmpty(below(fields, ...tokens)));
  let owned = ownedAtRoot(owners);
  for (const token of tokens) owned = ownedByToken(owned).get(token) ?? [];
  return owned.filter(({ fields }) => !isEmpty(fields)).map(({ owner }) => owner);
}

export function isApplyOf(owner: FieldOwner, manager: string): boolean {
  return owner.manager === manager && owner.operation === "Apply" && !owner.subresource;
}

export function describeOwner({ manager, subresource }: FieldOwner): string {
  return subresource ? `${manager} through /${subresource}` : manager;
}
