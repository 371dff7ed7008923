import { configuredIgnoreRules } from "../../config/ignore-rules.js";
import { buildDiffReport } from "../../diff/report.js";
import { consequencesOf } from "../../engine/consequences.js";
import { diffUnits } from "../../engine/diff-units.js";
import { openWorkspace } from "../../engine/workspace.js";
import { parseKubeVersion } from "../../live/at-release.js";
import {
  type ClusterRef,
  type ConnectionOptions,
  checkLiveOptions,
  clusterRefOf,
  type LiveOptions,
} from "../../live/open.js";
import { refuseIf } from "../../object/errors.js";
import { describeLiveSource } from "../../object/live-source.js";
import type { DiffReport } from "../../report/diff-report.js";
import { withoutLookedUp } from "../../report/mask-looked-up.js";
import { filesOfUnit, type Unit } from "../../tools/unit.js";
import { type ApprovalOptions, checkApprovalOptions } from "../options/approvals.js";
import { withoutBlanks } from "../options/blanks.js";
import { type UnitOptions, unitsOf } from "../options/units.js";
import { withApprovalsOf } from "./approvals.js";

/** The flags of `kubedelta diff`. An option that is left out is a flag that was not given. */
export interface DiffOptions extends ConnectionOptions, LiveOptions, UnitOptions, ApprovalOptions {
  /** A git revision. What it would change too is marked as drift. Without a cluster, it stands in for one. */
  readonly base?: string | undefined;
  /** False compares with `base` alone, even where there is a kubeconfig. */
  readonly cluster?: boolean | undefined;
  /** Asks the real server, which takes the permission to write. */
  readonly dryRun?: "server" | undefined;
  /** Predicts for this release of Kubernetes, such as `1.37`, whatever the cluster's own. */
  readonly kubeVersion?: string | undefined;
  /** Adds a `normalized` note for each difference that the server erases. */
  readonly explain?: boolean | undefined;
  readonly includeObjects?: boolean | undefined;
  readonly showSecrets?: boolean | undefined;
}

/**
 * Predicts what applying the manifests would change. It changes nothing, and a fault in one object costs one entry.
 * @throws KubedeltaError when the options make no sense, or when the live state cannot be opened.
 */
export async function diff(given: DiffOptions): Promise<DiffReport> {
  const options = withoutBlanks(given);
  const { base, explain, includeObjects, showSecrets, dryRun, onProgress, snapshotKey } = options;
  checkLiveOptions(options);
  checkApprovalOptions(options);
  const ignoreRules = configuredIgnoreRules(options.config);
  const cluster = clusterRefOf(options, needOf(options));
  const units = unitsOf(options, cluster);
  checkOptions(options, units);
  const kubeVersion = parseKubeVersion(options.kubeVersion);
  refuseIf(
    kubeVersion !== undefined && dryRun,
    "--dry-run=server asks the real release, so it does not go with --kube-version",
  );
  const settings = { kubeVersion, ignoreRules, explain, includeObjects, showSecrets, dryRun, onProgress };
  const workspace = openWorkspace({ kubeVersion, snapshotKey, onProgress });
  try {
    const dropsUnchanged = base === undefined && !dryRun;
    const findings = await diffUnits(units, workspace, { ...settings, dropsUnchanged }, base);
    const source = await workspace.live(cluster);
    const against = source ? describeLiveSource(source.info) : ({ type: "revision", name: base ?? "" } as const);
    const report = buildDiffReport(findings, { ...settings, base, against, now: new Date().toISOString() });
    const consequences = await consequencesOf(findings, source);
    return await withApprovalsOf(
      withoutLookedUp({ ...report, ...(kubeVersion && { kubeVersion }), ...consequences }, findings),
      options,
    );
  } finally {
    await workspace.close();
  }
}

/** A base revision can stand in for the cluster, unless the options ask for one. */
function needOf({ base, cluster, kubeconfig, context, dryRun }: DiffOptions): ClusterRef["need"] {
  if (cluster === false) return "none";
  const isAskedFor = (kubeconfig ?? context ?? dryRun) !== undefined;
  return base === undefined || isAskedFor ? "required" : "optional";
}

function checkOptions({ objects, live, base, cluster, dryRun }: DiffOptions, units: readonly Unit[]): void {
  const readsStandardInput = units.flatMap(filesOfUnit).includes("-");
  refuseIf(live === "-" && readsStandardInput, "standard input cannot hold both the manifests and --live");
  refuseIf(
    base !== undefined && (readsStandardInput || objects),
    "--base reads the sources again at that revision, which standard input does not have",
  );
  refuseIf(
    cluster === false && (base === undefined || live !== undefined),
    "--no-cluster needs --base, and does not go with --live",
  );
  refuseIf(dryRun && (live !== undefined || cluster === false), "--dry-run=server needs a cluster");
}
