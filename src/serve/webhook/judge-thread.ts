// The entry of a thread. The build puts it beside the command.
import { parentPort } from "node:worker_threads";
import { compareManifests } from "../../engine/compare-crds.js";
import { loadRulesFor } from "../../engine/load-rules.js";
import { messageOf } from "../../object/errors.js";
import { digObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import type { CrdUpgrade } from "../../report/upgrade-report.js";

export type Judgement = { readonly crd: CrdUpgrade } | { readonly unchecked: string };

async function judge(reviewText: string): Promise<Judgement> {
  try {
    const review = parseJson(reviewText);
    const before = digObject(review, "request", "oldObject") ?? {};
    const after = digObject(review, "request", "object") ?? {};
    const crd = compareManifests(before, { object: after }, await loadRulesFor([before, after]));
    // Witnesses and values can be large, and no answer shows them.
    return { crd: { ...crd, findings: crd.findings.map(({ witness, before, after, ...finding }) => finding) } };
  } catch (error) {
    return { unchecked: messageOf(error) };
  }
}

parentPort?.on("message", async (reviewText: string) => parentPort?.postMessage(await judge(reviewText)));
