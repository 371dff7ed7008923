import { type Claim, describeEdit, type Pair } from "../../claim.js";
import type { Crd } from "../../decode-crd.js";

/** A move of the stored version cannot simply be rolled back. */
export function* storage({ before, after }: Pair<Crd>): Iterable<Claim> {
  const was = before.versions.find(({ storage }) => storage);
  const now = after.versions.find(({ storage }) => storage);
  if (!was || !now || was.name === now.name) return;
  const message = describeEdit("the stored version", was.name, now.name);
  const source = ["spec", "versions", now.index, "storage"];
  yield { rule: "storage-moved", message, version: now.name, source, before: was.name, after: now.name };
}
