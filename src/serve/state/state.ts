import { resolve } from "node:path";
import { DEFAULT_CONFIG } from "../../config/config-file.js";
import { isForbidden } from "../../live/cluster/read-failure.js";
import { resolveTarget } from "../../live/cluster/target.js";
import { getBuiltin } from "../../live/get-builtin.js";
import type { ConnectionOptions } from "../../live/open.js";
import { KubedeltaError, messageOf, refuseIf } from "../../object/errors.js";
import { NAMESPACE_KIND, uidOf } from "../../object/identity.js";
import type { LiveSource } from "../../object/live-source.js";
import type { Healed } from "../../report/healing.js";
import { sha256 } from "../../system/sha256.js";
import { stateFolder } from "../../system/state-folder.js";
import type { DiscoverySettings } from "../discovery/find-owners.js";
import type { Log } from "../log.js";
import { FINDINGS_FILE, HEALING_FILE, type SavedFindings } from "./format.js";
import { StateFile } from "./state-file.js";

export interface StateFolder {
  /** Undefined for the default. Nobody asked for that, so `serve` runs without it if it must. */
  readonly path: string | undefined;
}

interface StateOptions extends ConnectionOptions {
  readonly config?: string | undefined;
  readonly sources?: readonly string[] | undefined;
  readonly namespaces?: readonly string[] | undefined;
  readonly clusterScoped?: boolean | undefined;
  readonly discovery?: DiscoverySettings | undefined;
  readonly log: Log;
}

/** Healing has a file of its own, so that only the replica which heals writes it. */
export interface State {
  /** What the last run left. */
  readonly restored: SavedFindings | undefined;
  readonly findings: StateFile<SavedFindings>;
  readonly healing: StateFile<{ history: readonly Healed[] }>;
}

/** @throws KubedeltaError when a folder was asked for, and the state cannot be kept in it. */
export async function openState(
  { path }: StateFolder,
  cluster: LiveSource,
  options: StateOptions,
): Promise<State | undefined> {
  const { log } = options;
  try {
    const name = sha256(JSON.stringify([await identityOf(cluster, options), scopeOf(options)])).slice(0, 16);
    return openFiles(path, name, log);
  } catch (error) {
    if (path !== undefined) throw error;
    const reason = messageOf(error);
    log("warn", "no state is kept, so first-seen times and the history of healing end with this process", { reason });
    return undefined;
  }
}

function openFiles(given: string | undefined, name: string, log: Log): State {
  try {
    // A user may have no home.
    const folder = given ?? stateFolder("serve");
    // As from a variable that is not set. It would mean the working directory.
    refuseIf(folder === "", "the name of the folder is empty");
    const findings = new StateFile(resolve(folder, `${name}-findings.json`), FINDINGS_FILE, log);
    const healing = new StateFile(resolve(folder, `${name}-healing.json`), HEALING_FILE, log);
    findings.checkWritable();
    const restored = findings.read();
    log("info", restored ? "restored the state" : "there is no earlier state", { file: findings.path });
    return { restored, findings, healing };
  } catch (error) {
    throw new KubedeltaError(`${messageOf(error)}. Give --state-dir a folder that serve may write to`);
  }
}

/** Kubernetes gives a cluster no id, and this uid is the usual stand-in: an address may lead to another tomorrow. */
async function identityOf(cluster: LiveSource, connection: ConnectionOptions): Promise<string> {
  const [system] = await getBuiltin(NAMESPACE_KIND, ["kube-system"], cluster);
  if (system?.state === "found") return uidOf(system.value);
  // After a passing fault, the address would lead to other files than the last run's.
  if (system?.state === "unreadable" && !isForbidden(system.reason))
    throw new KubedeltaError(`cannot read the namespace kube-system, by which the state is found: ${system.reason}`);
  return resolveTarget(connection, process.env).server.href;
}

function scopeOf(options: StateOptions): unknown[] {
  const { config = DEFAULT_CONFIG, namespaces, sources, clusterScoped = false, discovery } = options;
  const picked = [namespaces, sources].map((names) => [...new Set(names)].sort());
  const discovered = discovery ? [discovery.cluster ?? ""] : [];
  return [resolve(config), clusterScoped, ...picked, ...discovered];
}
