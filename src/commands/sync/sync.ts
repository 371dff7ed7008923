import { KubedeltaError } from "../../object/errors.js";
import { type SyncReport, syncExitCode } from "../../report/sync-report.js";
import { withoutBlanks } from "../options/blanks.js";
import { readHealthChecks } from "../status/health.js";
import { checkWaitOptions } from "../wait/wait.js";
import type { SyncOptions } from "./options.js";
import { syncRequestOf } from "./request.js";
import { syncUnits } from "./sync-units.js";
import type { SyncTask } from "./task.js";

/**
 * Applies what differs, or asks its owner to. A step that fails costs that step, and running it again finishes the job.
 * @throws KubedeltaError, before any write, when the options make no sense or the cluster cannot be used.
 */
export async function sync(given: SyncOptions): Promise<SyncReport> {
  const options = withoutBlanks(given);
  const request = syncRequestOf(options);
  if (!options.wait) return syncUnits(request);

  checkWaitOptions(options.wait);
  const checks = await readHealthChecks(options.config);
  const requested: SyncTask[] = [];
  const report = await syncUnits({ ...request, onRequested: (tasks) => requested.push(...tasks) });
  if (syncExitCode(report) === 2) return report;
  const { waitForSteps } = await import("./wait.js");
  try {
    return { ...report, wait: await waitForSteps(report.steps, requested, options, checks) };
  } catch (error) {
    if (!(error instanceof KubedeltaError)) throw error;
    // The record of what was written must outlive a cluster that has gone away since.
    const unchecked = [{ what: "the health of what was written", reason: error.message }];
    return { ...report, wait: { outcome: "interrupted", waitedSeconds: 0, objects: [], unchecked } };
  }
}
