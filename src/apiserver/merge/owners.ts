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

const decoded = new WeakMap<readonly Json[], readonly FieldOwner[]>();

export function ownersOf(object: JsonObject | undefined): readonly FieldOwner[] {
  const entries = digList(object, "metadata", "managedFields");
  let owners = decoded.get(entries);
  if (!owners) {
    owners = entries.map((entry) => ({
      manager: digString(entry, "manager") ?? "",
      operation: digString(entry, "operation") === "Apply" ? "Apply" : "Update",
      apiVersion: digString(entry, "apiVersion") ?? "",
      subresource: digString(entry, "subresource") || undefined,
      time: digString(entry, "time"),
      fields: decodeFields(dig(entry, "fieldsV1")),
    }));
    decoded.set(entries, owners);
  }
  return owners;
}

/** An owner, with its fields at and below some path. */
interface Share {
  readonly owner: FieldOwner;
  readonly fields: FieldSet;
}

const sharesOf = weaklyMemoized((owners: readonly FieldOwner[]): readonly Share[] =>
  owners.map((owner) => ({ owner, fields: owner.fields })),
);

const sharesByToken = weaklyMemoized((shares: readonly Share[]): ReadonlyMap<string, readonly Share[]> => {
  const byToken = new Map<string, Share[]>();
  for (const { owner, fields } of shares) {
    for (const [token, child] of fields.children) cached(byToken, token, () => []).push({ owner, fields: child });
  }
  return byToken;
});

/** The owners of any field at or below a path of FieldsV1 tokens. Many owners are indexed, one level at a time. */
export function ownersAtOrBelow(owners: readonly FieldOwner[], tokens: readonly string[]): FieldOwner[] {
  if (owners.length <= SHORT_LIST) return owners.filter(({ fields }) => !isEmpty(below(fields, ...tokens)));
  let shares = sharesOf(owners);
  for (const token of tokens) shares = sharesByToken(shares).get(token) ?? [];
  return shares.filter(({ fields }) => !isEmpty(fields)).map(({ owner }) => owner);
}

export function isApplyOf(owner: FieldOwner, manager: string): boolean {
  return owner.manager === manager && owner.operation === "Apply" && !owner.subresource;
}

export function describeOwner({ manager, subresource }: FieldOwner): string {
  return subresource ? `${manager} through /${subresource}` : manager;
}
