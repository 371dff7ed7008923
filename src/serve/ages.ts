import type { Findings } from "../diff/report.js";
import { objectKey, uidOf } from "../object/identity.js";
import { timeText } from "../status/diagnose.js";
import type { SavedAge } from "./state/format.js";

/** Since when each object of one source has differed, by `objectKey`. */
export type Ages = ReadonlyMap<string, SavedAge>;

/** An object that is created again, or deleted, starts again. One that cannot be read is taken to be the same. */
export function agesAfter(before: Ages, { entries, removals }: Findings, now: number): Ages {
  const ages = new Map<string, SavedAge>();
  const since = timeText(now);

  function note(key: string, uid: string | undefined): void {
    const known = before.get(key);
    const isSame = known && (uid === undefined || uid === known.uid);
    ages.set(key, isSame ? known : { uid: uid ?? "", since });
  }

  for (const [{ ref, live }, { resource, skipped }] of entries) {
    if (resource.action === "unchanged" || skipped !== undefined) continue;
    if (live.state === "unreadable") note(objectKey(ref), undefined);
    else note(objectKey(ref), live.state === "found" ? uidOf(live.value) : "");
  }
  for (const removal of removals)
    note(objectKey(removal.ref), removal.fate === "deleted" ? uidOf(removal.live) : undefined);
  return ages;
}
