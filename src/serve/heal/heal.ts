import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Registry } from "prom-client";
import { isDnsLabel, isDnsSubdomain } from "../../apiserver/metadata/syntax.js";
import { loadPolicy } from "../../commands/upgrade/policy.js";
import type { ConfiguredIgnoreRule } from "../../diff/ignore.js";
import { type ConnectionOptions, clusterRefOf } from "../../live/open.js";
import { KubedeltaError } from "../../object/errors.js";
import type { ObjectName } from "../../object/identity.js";
import { sha256 } from "../../system/sha256.js";
import type { Unit } from "../../tools/unit.js";
import type { Board } from "../board.js";
import type { Log } from "../log.js";
import { type Healer, type HealSource, startHealer } from "./healer.js";
import type { JournalFile } from "./journal.js";
import { competeFor } from "./lease.js";
import { leaseStore } from "./lease-store.js";

export interface HealOptions {
  readonly perMinute?: number | undefined;
  /** `NAME` or `NAMESPACE/NAME`. */
  readonly lease?: string | undefined;
  readonly config?: string | undefined;
  readonly approvals?: string | undefined;
}

/** The part of the work that a replica takes. */
interface ReplicaShare {
  readonly namespaces?: readonly string[] | undefined;
  readonly clusterScoped?: boolean | undefined;
  readonly sources?: readonly string[] | undefined;
}

interface HealSetting extends ConnectionOptions, ReplicaShare {
  readonly log: Log;
  readonly ignoreRules: readonly ConfiguredIgnoreRule[];
  readonly file: JournalFile | undefined;
}

const DEFAULT_PER_MINUTE = 30;

/** @throws KubedeltaError when the Lease's name or the approvals are unusable. */
export function startHealing(
  { perMinute = DEFAULT_PER_MINUTE, lease, config, approvals }: HealOptions,
  setting: HealSetting,
  registry: Registry,
  board: () => Board | undefined,
): Healer {
  const { log, ignoreRules } = setting;
  const { connection } = clusterRefOf(setting, "required");
  const { namespace, name } = parseLease(lease ?? leaseNameFor(setting));
  const policy = loadPolicy({ config, approvals });
  // A restarted container has the same host name, and knows nothing of its earlier term.
  const identity = `${hostname()}_${randomUUID()}`;
  const leaseLog: Log = (level, message, fields) => log(level, message, { lease: name, ...fields });

  function sources(): HealSource[] {
    const { sources = [], clusterIsStale = true } = board() ?? {};
    // Edits that wait to be compared do not count: sync reads the objects anew, and a busy source always has some.
    return sources.map(({ name, held, unit, fault }) => ({
      name,
      resources: held,
      stale: clusterIsStale || fault !== undefined,
      options: { connection, units: [takingFieldsBack(unit)], settings: { ignoreRules }, policy: async () => policy },
    }));
  }
  return startHealer({
    sources,
    perMinute,
    compete: (onAcquired) => competeFor(leaseStore(connection, name, namespace), identity, leaseLog, onAcquired),
    file: setting.file,
    registry,
    log,
  });
}

/** Healing undoes edits, so a server-side apply must force its conflicts. */
function takingFieldsBack(unit: Unit): Unit {
  const { apply } = unit.owner;
  if (apply.serverSide === false) return unit;
  return { ...unit, owner: { ...unit.owner, apply: { ...apply, forceConflicts: true } } };
}

function parseLease(text: string): ObjectName {
  const [, namespace, name = ""] = /^(?:([^/]*)\/)?(.*)$/.exec(text) ?? [];
  if (isDnsSubdomain(name) && (namespace === undefined || isDnsLabel(namespace))) return { namespace, name };
  throw new KubedeltaError(`--lease must be NAME or NAMESPACE/NAME, not ${JSON.stringify(text)}`);
}

/** Replicas with the same scope compete, and replicas that split the work do not. */
function leaseNameFor({ namespaces = [], clusterScoped = false, sources = [] }: ReplicaShare): string {
  if (namespaces.length + sources.length === 0) return "kubedelta";
  const scope = [namespaces, sources].map((names) => [...new Set(names)].sort());
  const hash = sha256(JSON.stringify([...scope, clusterScoped]));
  return `kubedelta-${hash.slice(0, 10)}`;
}
