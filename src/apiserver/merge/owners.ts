import { dig, digList, digString, type Json, type JsonObject } from "../../object/json.js";
import type { FieldSet } from "./field-set.js";
import { decodeFields } from "./fields-v1.js";

/** One entry of managedFields. */
export interface Owner {
  readonly manager: string;
  readonly operation: "Apply" | "Update";
  readonly apiVersion: string;
  readonly subresource?: string | undefined;
  readonly time?: string | undefined;
  readonly fields: FieldSet;
}

const decoded = new WeakMap<readonly Json[], readonly Owner[]>();

export function ownersOf(object: JsonObject | undefined): readonly Owner[] {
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

export function isApplyOf(owner: Owner, manager: string): boolean {
  return owner.manager === manager && owner.operation === "Apply" && !owner.subresource;
}

export function describeOwner({ manager, subresource }: Owner): string {
  return subresource ? `${manager} through /${subresource}` : manager;
}
