import type { SyncReport } from "../../report/sync-report.js";
import { withoutBlanks } from "../options/blanks.js";
import type { SyncOptions } from "./options.js";
import { syncRequestOf } from "./request.js";
import { syncUnits } from "./sync-units.js";

/**
 * Applies what differs, or asks its owner to. A step that fails costs that step, and running it again finishes the job.
 * @throws KubedeltaError, before any write, when the options make no sense or the cluster cannot be used.
 */
export async function sync(options: SyncOptions): Promise<SyncReport> {
  return syncUnits(syncRequestOf(withoutBlanks(options)));
}
