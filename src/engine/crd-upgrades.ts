import type { Subject } from "../diff/live-state.js";
import { KubedeltaError } from "../object/errors.js";
import { digObject, type JsonObject } from "../object/json.js";
import type { ResourceDiff, UpgradeSummary } from "../report/diff-report.js";
import type { CrdUpgrade, Verdict } from "../report/upgrade-report.js";
import { compareManifests } from "./compare-crds.js";
import { loadRulesFor } from "./load-rules.js";

/** The entry of a CRD that would change, with the verdict on that change. */
export async function withUpgrade(
  entry: ResourceDiff,
  subject: Subject,
  serverVersion: string | undefined,
): Promise<ResourceDiff> {
  const keepsSpec = entry.action === "update" && !entry.changes.some(({ path }) => /^spec\b/.test(path));
  if (keepsSpec) return { ...entry, upgrade: summarize({ verdict: "safe", findings: [] }) };
  try {
    return { ...entry, upgrade: summarize(await upgradeOf(subject, serverVersion)) };
  } catch (error) {
    if (!(error instanceof KubedeltaError)) throw error;
    const message = `the upgrade could not be judged: ${error.message}`;
    return { ...entry, notes: [...entry.notes, { kind: "unknown", path: "", message }] };
  }
}

/** @throws KubedeltaError when the live CRD makes no sense. */
export async function upgradeOf({ manifest, live }: Subject, serverVersion?: string): Promise<CrdUpgrade> {
  const before = live.state === "found" ? live.value : undefined;
  const object = completed(manifest.object, before);
  return compareManifests(before, { ...manifest, object }, await loadRulesFor([before ?? null, object]), serverVersion);
}

/** A manifest without versions can only be a partial apply, which leaves the rest of the spec to other managers. */
function completed(manifest: JsonObject, live: JsonObject | undefined): JsonObject {
  const spec = digObject(manifest, "spec");
  return spec?.versions ? manifest : { ...manifest, spec: { ...digObject(live, "spec"), ...spec } };
}

function summarize({ verdict, findings }: Pick<CrdUpgrade, "verdict" | "findings">): UpgradeSummary {
  const having = (wanted: Verdict) => findings.filter((finding) => finding.verdict === wanted);
  const breaking = having("breaking");
  return {
    verdict,
    counts: { breaking: breaking.length, caution: having("caution").length, safe: having("safe").length },
    breaking,
  };
}
