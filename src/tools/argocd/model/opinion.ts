import type { Judged } from "../../../apply/rollout.js";
import { objectKey } from "../../../object/identity.js";
import { dig, digList, digString } from "../../../object/json.js";
import type { SecondOpinion } from "../../../report/diff-report.js";
import { missed, phantom } from "../../common/model/disagreements.js";
import { type Application, listedResources } from "./application.js";

/** Compares the sync status that Argo CD reports for each object with our prediction. */
export function argocdOpinion(application: Application, results: readonly Judged[]): SecondOpinion {
  const { object, title } = application;
  const sync = dig(object, "status", "sync");
  const status = digString(sync, "status") || "Unknown";
  const revision = digString(sync, "revision") || digList(sync, "revisions").join(", ");
  const listed = new Map(listedResources(application).map((entry) => [objectKey(entry.ref), entry]));
  const disagreements = results.flatMap((result) => {
    const entry = listed.get(objectKey(result.resource));
    const reported = entry ? entry.status : status;
    if (reported === "Synced") {
      return missed(result.resource, "Argo CD", "Argo CD has not noticed, so self-heal does not act on it.");
    }
    // One that awaits pruning differs because Argo CD's revision lacks it.
    return entry?.status === "OutOfSync" && !entry.requiresPruning ? phantom(result, "Argo CD") : [];
  });
  return { owner: title, status, ...(revision && { revision }), disagreements };
}
