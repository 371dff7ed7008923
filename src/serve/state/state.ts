import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { errorCode } from "../../live/cluster/request-failure.js";
import { resolveTarget } from "../../live/cluster/target.js";
import type { ConnectionOptions } from "../../live/open.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { NAMESPACE_KIND, uidOf } from "../../object/identity.js";
import type { ApiResource, LiveSource } from "../../object/live-source.js";
import type { Healed } from "../../report/healing.js";
import { builtinResource } from "../../schema/builtin/index.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { openOutput } from "../../system/output-file.js";
import { sha256 } from "../../system/sha256.js";
import type { Log } from "../log.js";
import { FINDINGS_FILE, HEALING_FILE, type SavedFindings } from "./format.js";
import { StateFile } from "./state-file.js";

export interface StateFolder {
  readonly path: string;
  /** Nobody asked for it, so `serve` runs without it if it must. */
  readonly isDefault: boolean;
}

interface StateOptions extends ConnectionOptions {
  readonly config?: string | undefined;
  readonly sources?: readonly string[] | undefined;
  readonly namespaces?: readonly string[] | undefined;
  readonly clusterScoped?: boolean | undefined;
  readonly log: Log;
}

/** Healing has a file of its own, so that only the replica which heals writes it. */
export interface State {
  /** What the last run left. */
  readonly restored: SavedFindings | undefined;
  readonly findings: StateFile<SavedFindings>;
  readonly healing: StateFile<{ history: readonly Healed[] }>;
}

/** @throws KubedeltaError when a folder that was asked for cannot be used. */
export async function openState(
  folder: StateFolder,
  cluster: LiveSource,
  options: StateOptions,
): Promise<State | undefined> {
  const { log } = options;
  const name = sha256(JSON.stringify([await identityOf(cluster, options), scopeOf(options)])).slice(0, 16);
  const findings = new StateFile(resolve(folder.path, `${name}-findings.json`), FINDINGS_FILE, log);
  const healing = new StateFile(resolve(folder.path, `${name}-healing.json`), HEALING_FILE, log);
  try {
    makeFolder(folder.path);
    const restored = findings.read();
    // A write is tried now, while somebody is looking.
    openOutput(findings.path, true).close();
    log("info", restored ? "restored the state" : "there is no earlier state", { file: findings.path });
    return { restored, findings, healing };
  } catch (error) {
    const reason = `${messageOf(error)}. Give --state-dir a folder that serve may write to`;
    if (!folder.isDefault) throw new KubedeltaError(reason);
    log("warn", "no state is kept, so first-seen times and the history of healing end with this process", { reason });
    return undefined;
  }
}

/** Kubernetes gives a cluster no id, and this uid is the usual stand-in: an address may lead to another tomorrow. */
async function identityOf(cluster: LiveSource, connection: ConnectionOptions): Promise<string> {
  const [system] = await cluster.get(builtinResource(NAMESPACE_KIND) as ApiResource, [{ name: "kube-system" }]);
  return system?.state === "found" ? uidOf(system.value) : resolveTarget(connection, process.env).server.href;
}

function scopeOf({ config = "kubedelta.yaml", namespaces, sources, clusterScoped = false }: StateOptions): unknown[] {
  return [resolve(config), clusterScoped, ...[namespaces, sources].map((names) => [...new Set(names)].sort())];
}

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    const isFile = ["EEXIST", "ENOTDIR"].includes(errorCode(error));
    const reason = isFile ? "a file is in its way" : whyUnreadable(error);
    throw new KubedeltaError(`cannot create the folder ${folder}: ${reason}`);
  }
}
