import { suggest } from "../../object/suggest.js";

/** Why a field is refused, with the declared one that it most likely means. */
export function undeclaredReason(field: string, declared: Iterable<string>): string {
  const reason = "is not declared in the schema";
  const meant = suggest(field, declared);
  return meant ? `${reason} (did you mean ${meant}?)` : reason;
}
