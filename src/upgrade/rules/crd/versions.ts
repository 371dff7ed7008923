import type { Claim, Pair } from "../../claim.js";
import { type Crd, type CrdVersion, versionNamed } from "../../decode-crd.js";

/** A version must stay while it is served, or while objects may be stored at it. */
export function* versions({ before, after }: Pair<Crd>): Iterable<Claim> {
  for (const was of before.versions) {
    const now = versionNamed(after, was.name);
    // The name is the value, so that two versions are two findings.
    const claim = { version: was.name, before: was.name };
    if (!now) yield { ...claim, ...removal(was, before), source: ["spec", "versions"] };
    else if (was.served && !now.served) {
      const source = ["spec", "versions", now.index, "served"];
      yield { ...claim, rule: "version-unserved", message: `${was.name} is no longer served`, source };
    }
  }
  for (const { name, served } of after.versions) {
    const was = versionNamed(before, name);
    if (was && (was.served || !served)) continue;
    yield { rule: "version-added", message: `${name} is ${was ? "now served" : "new"}`, version: name, after: name };
  }
}

function removal(
  { name, served, storage }: CrdVersion,
  { storedVersions, listedAsStored }: Crd,
): Pick<Claim, "rule" | "message"> {
  if (storage || listedAsStored.includes(name)) {
    return {
      rule: "version-removed",
      message: `${name} is removed while objects may be stored at it, so the server refuses the update`,
    };
  }
  if (served) return { rule: "version-removed", message: `${name} is removed while it is served` };
  return storedVersions
    ? { rule: "unused-version-removed", message: `${name} is removed, and was neither served nor stored` }
    : { rule: "unserved-version-removed", message: `${name} is removed, and was not served` };
}
