import { isDnsLabel } from "../apiserver/metadata/syntax.js";
import { unitsOf } from "../commands/options/units.js";
import { readHealthChecks } from "../commands/status/health.js";
import { DEFAULT_GRACE_MS } from "../commands/status/status.js";
import { asWritten } from "../commands/sync/request.js";
import { configuredIgnoreRules } from "../config/ignore-rules.js";
import { configuredSources } from "../config/sources.js";
import { openCluster } from "../live/cluster/cluster-source.js";
import { type ConnectionOptions, clusterRefOf } from "../live/open.js";
import { KubedeltaError, messageOf } from "../object/errors.js";
import { commandsFor } from "../status/commands.js";
import type { Unit } from "../tools/unit.js";
import type { Board } from "./board.js";
import { discoveryOf } from "./discovery/options.js";
import { type FrontOptions, type StartFront, startFront } from "./front/front.js";
import { type HealOptions, startHealing } from "./heal/heal.js";
import type { Healer } from "./heal/healer.js";
import { boardWithHealing } from "./heal/on-board.js";
import { answerFrom } from "./http/documents.js";
import { type Ask, FAILED } from "./http/reply.js";
import type { Log } from "./log.js";
import { createMetrics } from "./metrics.js";
import type { Pace } from "./mirror/follow.js";
import { openState, type StateFolder } from "./state/state.js";
import { startWatcher, type Watcher } from "./watcher.js";

/** The flags of `kubedelta serve`. */
export interface ServeOptions extends ConnectionOptions, FrontOptions {
  readonly config?: string | undefined;
  /** Picks some of the configuration's sources by name. */
  readonly sources?: readonly string[] | undefined;
  /** Also watches the owners of a repository. A name says which of its clusters this is. */
  readonly discover?: boolean | string | undefined;
  /** Without any, the whole cluster. */
  readonly namespaces?: readonly string[] | undefined;
  readonly clusterScoped?: boolean | undefined;
  /** Also gives each object a verdict on its health. */
  readonly health?: boolean | undefined;
  readonly graceMs?: number | undefined;
  readonly pollMs?: number | undefined;
  readonly pace?: Partial<Pace> | undefined;
  readonly remotePatienceMs?: number | undefined;
  /** Without it, nothing outlasts the process. */
  readonly stateFolder?: StateFolder | undefined;
  readonly heal?: HealOptions | undefined;
  /** Watches nothing, and reads no kubeconfig. */
  readonly webhookOnly?: boolean | undefined;
  /** Without it, requests are answered on this thread, and wait for its work. */
  readonly startFront?: StartFront | undefined;
  readonly version: string;
  readonly log: Log;
}

export interface Serving {
  close(): Promise<void>;
}

const DEFAULT_POLL_MS = 30_000;
const REMOTE_PATIENCE_MS = 10_000;
const SHORTEST_POLL_MS = 100;

/**
 * Keeps `diff` and `status` current, and serves them. It resolves before the first reports are there.
 * @throws KubedeltaError when the options make no sense, the address cannot be had, or the cluster cannot be reached.
 */
export async function serve(options: ServeOptions): Promise<Serving> {
  const { config, log, graceMs = DEFAULT_GRACE_MS, pollMs = DEFAULT_POLL_MS, clusterScoped = false } = options;
  const { webhookOnly = false } = options;
  checkOptions(options);
  const discovery = discoveryOf(options);
  const units = unitsToWatch(options, discovery !== undefined);
  const ignoreRules = units.length > 0 || discovery ? configuredIgnoreRules(config) : [];

  const healthChecks = options.health ? await readHealthChecks(config) : undefined;

  let board: Board | undefined;
  let watcher: Watcher | undefined;
  let healer: Healer | undefined;
  const { registry, timed } = createMetrics(options.version, {
    board: () => board,
    collections: () => watcher?.mirror.collections() ?? [],
  });

  const documents = {
    registry,
    webhookOnly,
    board: boardWithHealing(
      () => board,
      () => healer?.report(),
    ),
    whyWedged: () => watcher?.whyWedged(),
  };
  const ask: Ask = (question) =>
    answerFrom(documents, question).catch((error) => {
      log("error", "a request failed", { reason: messageOf(error) });
      return FAILED;
    });

  /** What has been started. It is ended in reverse. */
  const closers: (() => unknown)[] = [];
  async function close(): Promise<void> {
    for (const closer of closers.splice(0).reverse()) await closer();
  }

  try {
    const front = await (options.startFront ?? startFront)(options, ask, log);
    closers.push(front.close);
    if (webhookOnly) {
      registry.removeSingleMetric("kubedelta_cluster_stale");
      front.setReady();
      log("info", "listening", { url: front.url, version: options.version });
      return { close };
    }
    const cluster = await openCluster(options);
    closers.push(cluster.close);
    const state = options.stateFolder && (await openState(options.stateFolder, cluster, { ...options, discovery }));
    watcher = await startWatcher(cluster, {
      units,
      discovery,
      ignoreRules,
      share: { namespaces: [...new Set(options.namespaces)], clusterScoped },
      // The watcher has waited out the grace. managedFields, by which `status` would time it again, may look newer.
      commands: commandsFor(options, ["--grace=0s"]),
      pace: options.pace,
      graceMs,
      healthChecks,
      pollMs,
      remotePatienceMs: options.remotePatienceMs ?? REMOTE_PATIENCE_MS,
      invocation: options,
      log,
      timed,
      state,
      onBoard(next) {
        if (!board) front.setReady();
        board = next;
        healer?.wake();
      },
    });
    closers.push(watcher.stop);
    if (options.heal) {
      healer = startHealing(options.heal, { ...options, ignoreRules, file: state?.healing }, registry, () => board);
      closers.push(healer.close);
    }
    log("info", "listening", { url: front.url, cluster: cluster.info.name, version: options.version });
    return { close };
  } catch (error) {
    await close();
    throw error;
  }
}

function unitsToWatch(options: ServeOptions, discovers: boolean): Unit[] {
  const { config, sources, heal, webhookOnly, log } = options;
  if (configuredSources(config, sources).length > 0) {
    const units = unitsOf({ config, sources }, clusterRefOf(options, "required"));
    // The page must show what healing writes.
    return heal ? units.map(asWritten) : units;
  }
  if (heal) throw new KubedeltaError("--heal needs sources, and the configuration has none");
  if (!webhookOnly && !discovers) log("warn", "the configuration has no sources, so only statuses are checked");
  return [];
}

function checkOptions({ namespaces = [], clusterScoped, pollMs = DEFAULT_POLL_MS }: ServeOptions): void {
  const mistaken = namespaces.find((name) => !isDnsLabel(name));
  if (mistaken !== undefined) throw new KubedeltaError(`${JSON.stringify(mistaken)} is not the name of a namespace`);
  if (clusterScoped && namespaces.length === 0)
    throw new KubedeltaError("--cluster-scoped only works with -n: without it, everything is watched");
  if (!(pollMs >= SHORTEST_POLL_MS)) throw new KubedeltaError(`--poll must be at least ${SHORTEST_POLL_MS}ms`);
}
