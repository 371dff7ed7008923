import { posix } from "node:path";
import { KubedeltaError, refuseIf } from "../../object/errors.js";
import type { JsonObject } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import type { ManifestInput } from "../../object/manifest.js";
import { cached, memoized, weaklyMemoized } from "../../object/memoized.js";
import { FACTS_VERSION } from "../../schema/builtin/index.js";
import type { Cache } from "../../system/cache.js";
import { verbatim } from "../../system/programs.js";
import { sha256 } from "../../system/sha256.js";
import type { ChartRequest, Renderers } from "../renderers.js";
import { apisOf, type Capabilities, capabilitiesOf, capabilitiesOfRelease } from "./capabilities.js";
import { callsLookup, namesLookup, offlineCaveatsOf, readsClock } from "./caveats.js";
import { type ChartWithValues, codeOf, ownCodeOf, templateCodeOf } from "./chart-code.js";
import { chartLoader } from "./chart-loader.js";
import { rendersNeeded, withLaterClock, withoutLaterClock, withoutNoise } from "./chart-noise.js";
import { ChartPuller } from "./chart-puller.js";
import { inlineValues, settingArguments, settingsOf, valuesFilesOf } from "./chart-values.js";
import { describeHelmFailure, withHints } from "./failure.js";
import { digestOfChart, type LoadedChart, loadFiles, templatesOf, writeChart } from "./loaded-chart.js";
import { withSecretsTraced } from "./looked-up-values.js";
import { Lookups } from "./lookups.js";
import { parseRendered } from "./rendered.js";
import { type Limit, SandboxedHelm } from "./sandboxed-helm.js";
import { type RunHelm, templateWithLookups } from "./template.js";
import { unreadSchemaOf } from "./values-schema.js";

export interface ChartRendererSettings {
  /** The release that a chart sees, unless its request names one. */
  readonly kubeVersion?: string | undefined;
  readonly offline: boolean;
  /** Passes on Helm's own message when it fails. */
  readonly showSecrets: boolean;
  readonly keepsRenders?: boolean | undefined;
  readonly cache: Cache;
  readonly limit: Limit;
}

export interface ChartRenderer extends Pick<Renderers, "chart" | "template"> {
  /** Removes the scratch files, which otherwise last until the process ends. */
  close(): void;
}

/** All on which the output of `helm template` depends, but for Helm itself. */
interface Render extends ChartWithValues {
  readonly release: string;
  readonly flags: readonly string[];
  /** What `lookup` finds. Such a render is never cached. */
  readonly live?: { readonly lookups: Lookups; readonly capabilities: Capabilities };
}

const SECTION = "helm-renders";
const PLAIN_CHART = "apiVersion: v2\nname: template\nversion: 0.0.0\n";

const withoutDefaults = weaklyMemoized((chart: LoadedChart): LoadedChart => {
  const files = [...chart.files].filter(([path]) => path !== "values.yaml");
  return { ...chart, files: new Map(files) };
});

export function createChartRenderer(rendererSettings: ChartRendererSettings): ChartRenderer {
  const { offline, showSecrets, keepsRenders = true, cache, limit } = rendererSettings;
  const capabilitiesAt = memoized((serverVersion: string | undefined) =>
    capabilitiesOfRelease(rendererSettings.kubeVersion ?? serverVersion ?? `v${FACTS_VERSION}`),
  );
  const helm = new SandboxedHelm(cache, limit);
  const load = chartLoader(new ChartPuller(helm, cache, offline));
  const copies = new Map<string, string>();
  const running = new Map<string, Promise<string[]>>();

  /** Many charts refuse an upgrade in which `lookup` does not find their passwords. */
  async function chart(request: ChartRequest): Promise<ManifestInput> {
    try {
      return await renderAsAsked(request);
    } catch (error) {
      if (!request.isUpgrade || !(error instanceof KubedeltaError)) throw error;
      const loaded = await load(request.chart);
      if (!callsLookup(ownCodeOf(loaded.chart))) throw error;
      const input = await renderAsAsked({ ...request, isUpgrade: false });
      const lack = request.lookupTarget ? "does not find what it needs" : "finds nothing here";
      const warning = `${nameOf(loaded.chart)} is rendered as an install: as an upgrade it fails, perhaps as lookup ${lack}.`;
      return { ...input, warnings: [...(input.warnings ?? []), warning] };
    }
  }

  async function renderAsAsked(asked: ChartRequest): Promise<ManifestInput> {
    const cluster = capabilitiesAt(asked.serverVersion);
    const request = { ...asked, kubeVersion: asked.kubeVersion ?? cluster.kubeVersion };
    const loaded = await load(request.chart);
    const unreadSchema = request.skipSchemaValidation ? undefined : unreadSchemaOf(loaded.chart, offline);
    const checked = unreadSchema ? { ...request, skipSchemaValidation: true } : request;
    const apis = request.apiVersions ?? [...apisOf(cluster)];
    const render: Render = {
      chart: request.withoutDefaultValues ? withoutDefaults(loaded.chart) : loaded.chart,
      release: request.release,
      flags: flagsOf(checked, apis),
      values: valuesFilesOf(request, loaded.chart),
      settings: settingsOf(request),
    };
    const source = await lookupSourceOf(request, render);
    const input = source ? await renderLookingUp(render, checked, source) : await steadyInputOf(render);
    const caveats = source ? [] : offlineCaveatsOf(ownCodeOf(loaded.chart), apis, request.neverLooksUp === true);
    const warnings = [...(input.warnings ?? []), ...loaded.warnings, ...caveats];
    return { ...input, warnings: unreadSchema ? [...warnings, unreadSchema] : warnings };
  }

  /** Helm takes its capabilities from the server that it looks up in, so the chart sees the cluster's. */
  async function renderLookingUp(render: Render, request: ChartRequest, source: LiveSource): Promise<ManifestInput> {
    const capabilities = await capabilitiesOf(source);
    const flags = flagsOf({ ...request, kubeVersion: capabilities.kubeVersion }, [...apisOf(capabilities)]);
    const renderWith = (lookups: Lookups): Promise<ManifestInput> =>
      steadyInputOf({ ...render, flags, live: { lookups, capabilities } });
    const lookups = new Lookups(source);
    const release = { name: request.release, namespace: request.namespace };
    const rendered = await renderWith(lookups).catch((error) => {
      throw withHints(error, [...lookups.warnings]);
    });
    const input = await withSecretsTraced(rendered, { lookups, release, showSecrets, render: renderWith });
    request.lookupTarget?.conceal(input.lookedUp ?? []);
    return { ...input, warnings: [...(input.warnings ?? []), ...lookups.warnings] };
  }

  async function steadyInputOf(render: Render): Promise<ManifestInput> {
    const [first = "", ...others] = await outputsOf(render, () => rendersNeeded(codeOf(render)));
    const parse = (output: string): ManifestInput =>
      parseRendered(output, nameOf(render.chart), templatesOf(render.chart));
    return withoutNoise(parse(first), others.map(parse), codeOf(render));
  }

  async function template(texts: Readonly<Record<string, string>>, values: JsonObject): Promise<string> {
    const files = new Map([["Chart.yaml", Buffer.from(PLAIN_CHART)]]);
    for (const [name, text] of Object.entries(texts)) {
      const path = posix.join(".", name);
      refuseIf(path.startsWith("..") || path.includes("\\"), `${name} leads out of the chart`);
      files.set(path, Buffer.from(text));
    }
    const given = await loadFiles(files, "template", undefined, 0);
    const render = { chart: given, release: "template", flags: [], values: [inlineValues(values)], settings: [] };
    const [output = ""] = await outputsOf(render, () => 1);
    return output;
  }

  /** What Helm prints in each of `count()` renders. */
  async function outputsOf(render: Render, count: () => number): Promise<string[]> {
    if (render.live || !keepsRenders) return renderTimes(render, count());
    const { release, flags, values, settings } = render;
    const texts = values.map(({ text }) => text);
    const inputs = [await helm.version(), digestOfChart(render.chart), release, flags, texts, settings];
    const key = sha256(JSON.stringify(inputs));
    const make = async (): Promise<string> => JSON.stringify(await renderTimes(render, count()));
    const remembered = async (): Promise<string[]> => JSON.parse(String(await cache.remember(SECTION, key, make)));
    return cached(running, key, () => remembered().finally(() => running.delete(key)));
  }

  async function renderTimes(render: Render, count: number): Promise<string[]> {
    const first = await runHelm(render, false);
    if (count === 1) return [first];
    const isLater = readsClock(codeOf(render));
    const others = await Promise.all(Array.from({ length: count - 1 }, () => runHelm(render, isLater)));
    return [first, ...others.map(withoutLaterClock).filter((output) => output !== first)];
  }

  function runHelm(render: Render, isLater: boolean): Promise<string> {
    const edit = isLater ? withLaterClock : undefined;
    const copy = cached(copies, `${digestOfChart(render.chart)} ${isLater}`, () => {
      const folder = helm.newFolder();
      writeChart(render.chart, helm.pathOf(folder), edit);
      return folder;
    });
    const files = new Map(render.values.map(({ name, text }) => [helm.newFile(edit?.(text) ?? text), name]));
    const args = [
      ...render.flags,
      ...[...files.keys()].map((file) => `--values=${file}`),
      ...settingArguments(render.settings, (text) => helm.newFile(edit?.(text) ?? text)),
      "--",
      render.release,
      `./${copy}`,
    ];
    const describe = (complaint: string): string => {
      const named = complaint.replace(/(?<=^failed to parse )file-\d+/, (file) => files.get(file) ?? file);
      return showSecrets ? verbatim(named) : maskedFailure(named, render);
    };
    const run: RunHelm = (all, env) => helm.run(all, { task: `render ${nameOf(render.chart)}`, describe, env });
    const { live } = render;
    return live ? templateWithLookups(args, run, live.lookups, live.capabilities) : run(["template", ...args], {});
  }

  return { chart, template, close: () => helm.close() };
}

function flagsOf(request: ChartRequest, apis: readonly string[]): string[] {
  const flags = [`--namespace=${request.namespace}`, `--kube-version=${request.kubeVersion ?? `${FACTS_VERSION}.0`}`];
  if (apis.length > 0) flags.push(`--api-versions=${apis.join(",")}`);
  if (!request.skipCrds) flags.push("--include-crds");
  if (request.isUpgrade) flags.push("--is-upgrade");
  if (request.skipTests) flags.push("--skip-tests");
  if (request.skipSchemaValidation) flags.push("--skip-schema-validation");
  return flags;
}

/** A cluster need not be reachable for a chart that does not look up. */
async function lookupSourceOf({ lookupTarget }: ChartRequest, render: Render): Promise<LiveSource | undefined> {
  return lookupTarget && namesLookup(codeOf(render)) ? lookupTarget.open() : undefined;
}

function maskedFailure(complaint: string, { chart, release, values }: Render): string {
  const templates = { find: templatesOf(chart), code: templateCodeOf(chart) };
  const valueFiles = values.map(({ name }) => name);
  return describeHelmFailure(complaint, { chart: nameOf(chart), release, valueFiles, templates });
}

function nameOf({ folder, metadata }: LoadedChart): string {
  return folder ?? metadata.name;
}
