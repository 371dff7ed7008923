import { existsSync } from "node:fs";
import { KubedeltaError } from "../../object/errors.js";
import { ABSENT, type LiveSource } from "../../object/live-source.js";
import type { ManifestInput } from "../../object/manifest.js";
import { temporaryFolder } from "../../system/clean-up.js";
import { asOperand, type Run, runRequired, verbatim } from "../../system/programs.js";
import { withoutCredentials } from "../../system/url-logins.js";
import {
  apisOf,
  type Capabilities,
  capabilitiesOf,
  capabilitiesOfRelease,
  capabilityArguments,
  withCrds,
} from "./capabilities.js";
import { caveatsOf, lookupCaveats, mayBeRandom, mayLookUp, randomCaveats, withRandomNamesMarked } from "./caveats.js";
import { codeOfChart, templateFinder } from "./chart-files.js";
import { describeHelmFailure, withHints } from "./failure.js";
import { withSecretsTraced } from "./looked-up-values.js";
import { Lookups } from "./lookups.js";
import { readRelease } from "./release-record.js";
import { parseRendered } from "./rendered.js";
import { type GivenValues, valuesOfUpgrade } from "./reused-values.js";
import { copyWithDefaults, mergedValues } from "./scratch-charts.js";
import { ENVIRONMENT, helmOnPath, template, templateWithLookups } from "./template.js";

export interface ChartRequest extends GivenValues {
  readonly chart: string;
  readonly version: string | undefined;
  readonly skipCrds?: boolean | undefined;
  /** The release that the chart sees where there is no cluster. */
  readonly kubeVersion?: string | undefined;
  /** Why `lookup` is to find nothing, as a clause. Without it, the chart reads the live state. */
  readonly whyNoLookup: string | undefined;
  /** Passes on Helm's own message when it fails. */
  readonly showSecrets?: boolean | undefined;
}

/** A request with the values of the upgrade. */
interface Render extends ChartRequest {
  /** What Helm is given: the chart, or a copy of it. */
  readonly operand: string;
  readonly isUpgrade: boolean;
}

/**
 * Renders a chart as `helm upgrade --install` would, as far as `helm template` can.
 * @throws KubedeltaError when helm is missing or fails.
 */
export async function renderChart(request: ChartRequest, source: LiveSource | undefined): Promise<ManifestInput> {
  const { chart, release } = request;
  // Helm would take it for a chart of a repository, and complain of that.
  if (!chart.includes("/") && !existsSync(chart))
    throw new KubedeltaError(`cannot render ${chart}: no such file or directory`);
  const records = source && (await readRelease(source, release));
  const installed = records?.installed ?? ABSENT;
  const run = runOf(request);
  const merge = () => mergedValues(request.values, run);
  const { values, defaults, warnings } = await valuesOfUpgrade(request, installed, merge);
  const scratch = defaults && temporaryFolder("chart");
  try {
    const operand = scratch ? await copyWithDefaults(request, defaults, scratch.folder, run) : asOperand(chart);
    const input = await renderFor({ ...request, values, operand, isUpgrade: installed.state !== "absent" }, source);
    return { ...input, warnings: [...warnings, ...unreusedWarnings(request, source), ...(input.warnings ?? [])] };
  } finally {
    scratch?.remove();
  }
}

function unreusedWarnings({ valuesPolicy }: ChartRequest, source: LiveSource | undefined): string[] {
  if (source || valuesPolicy === undefined || valuesPolicy === "reset") return [];
  return [`--${valuesPolicy}-values has no effect, as no cluster is read.`];
}

async function renderFor(render: Render, source: LiveSource | undefined): Promise<ManifestInput> {
  const { chart, release, isUpgrade, showSecrets = false } = render;
  const name = withoutCredentials(chart);
  const code = codeOfChart(chart);
  const whyNoLookup = source ? render.whyNoLookup : "no cluster is read";
  const lookups = source && whyNoLookup === undefined && mayLookUp(code) ? new Lookups(source) : undefined;
  const lookupWarnings = (): string[] => [...lookupCaveats(name, code, whyNoLookup), ...(lookups?.warnings ?? [])];
  const served = source ? await capabilitiesOf(source) : capabilitiesOfRelease(render.kubeVersion);
  let input = await renderOnce(render, served, lookups).catch((error) => {
    // Many charts refuse an upgrade in which they do not find their passwords.
    throw withHints(error, code || lookups ? lookupWarnings() : []);
  });
  const crds = isUpgrade || render.skipCrds ? [] : input.manifests.filter(({ helmRole }) => helmRole === "crd");
  const capabilities = withCrds(
    served,
    crds.map(({ object }) => object),
  );
  const again = (given = lookups): Promise<ManifestInput> => renderOnce(render, capabilities, given);
  if (capabilities.kinds.length > served.kinds.length) {
    lookups?.warnings.clear();
    input = await again();
  }
  const redrawn = mayBeRandom(code) ? (await again()).manifests : undefined;
  const random = redrawn ? randomCaveats(input.manifests, redrawn) : [];
  if (lookups) input = await withSecretsTraced(input, { lookups, release, showSecrets, render: again });
  if (redrawn) input = { ...input, manifests: withRandomNamesMarked(input.manifests, redrawn) };
  const caveats = caveatsOf(code ?? [], { isUpgrade, apis: apisOf(served) });
  return { ...input, warnings: [...(input.warnings ?? []), ...random, ...lookupWarnings(), ...caveats] };
}

async function renderOnce(
  render: Render,
  capabilities: Capabilities,
  lookups: Lookups | undefined,
): Promise<ManifestInput> {
  const { chart, version, release, values } = render;
  const args = [
    "--include-crds",
    `--namespace=${release.namespace}`,
    ...(render.isUpgrade ? ["--is-upgrade"] : []),
    ...(version === undefined ? [] : [`--version=${version}`]),
    ...capabilityArguments(capabilities),
    ...values.args,
    "--",
    release.name,
    render.operand,
  ];
  const run = { ...runOf(render), input: values.input };
  const text = await (lookups
    ? templateWithLookups(args, helmOnPath(run), lookups, capabilities)
    : template(args, run));
  // Some versions report the pull of a chart on standard output.
  const manifests = text.replace(/^(?:(?:Pulled|Digest): .*\n)+/, "");
  return parseRendered(manifests, withoutCredentials(chart), templateFinder(chart));
}

function runOf({ chart, release, values, showSecrets }: ChartRequest): Run {
  const failed = { chart, release: release.name, valueFiles: values.files };
  return {
    task: `render ${withoutCredentials(chart)}`,
    describe: showSecrets ? verbatim : (complaint) => describeHelmFailure(complaint, failed),
  };
}

/** Whether the helm on PATH installs with server-side apply, as Helm 4 does. */
export async function helmInstallsServerSide(): Promise<boolean> {
  const version = await runRequired("helm", ["version", "--short"], {
    task: "tell Helm's version",
    describe: verbatim,
    env: ENVIRONMENT,
  });
  return !/^v?3\./.test(version ?? "");
}
