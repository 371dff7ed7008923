import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../object/errors.js";
import { digObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import type { CrdUpgrade } from "../../report/upgrade-report.js";

/** This module is its own thread's entry. Import it only with `import()`, which gives it a file of its own in the bundle. */
export const THREAD_URL = import.meta.url;
export const THREAD_ROLE = "kubedelta-judge";

export type Judgement = { readonly crd: CrdUpgrade } | { readonly unchecked: string };

async function judge(reviewText: string): Promise<Judgement> {
  try {
    const [{ loadRulesFor }, { compareManifests }] = await Promise.all([
      import("../../commands/load-rules.js"),
      import("../../commands/upgrade-compare.js"),
    ]);
    const review = parseJson(reviewText);
    const [before = {}, after = {}] = ["oldObject", "object"].map((key) => digObject(review, "request", key));
    const crd = compareManifests(before, { object: after }, await loadRulesFor([before, after]));
    // Witnesses and values can be large, and no answer shows them.
    return { crd: { ...crd, findings: crd.findings.map(({ witness, before, after, ...finding }) => finding) } };
  } catch (error) {
    return { unchecked: messageOf(error) };
  }
}

if (workerData === THREAD_ROLE) {
  parentPort?.on("message", async (reviewText: string) => parentPort?.postMessage(await judge(reviewText)));
}
