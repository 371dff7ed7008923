import type { FieldSet } from "../apiserver/merge/field-set.js";
import { type FieldOwner, ownersOf } from "../apiserver/merge/owners.js";
import { valueUnder } from "../apiserver/merge/parts.js";
import { LAST_APPLIED_PATH } from "../object/identity.js";
import { dig, type Json, type JsonObject } from "../object/json.js";
import { deployToolNamed, isByHand, mayDeploy } from "../object/managers.js";
import type { ApplierReport } from "../report/diff-report.js";
import { type Applier, CLIENT_SIDE_MANAGER, SERVER_SIDE_MANAGER } from "./applier.js";
import { clientSideManagers } from "./server-side.js";
import { toolOf } from "./tools.js";

/** kubectl's flags. Undefined means not given. */
export interface ApplyFlags {
  readonly serverSide?: boolean | undefined;
  readonly fieldManager?: string | undefined;
  readonly forceConflicts?: boolean | undefined;
  /** The apply will be sent, so its manager is kubectl or `fieldManager`, and never one that is merely likely. */
  readonly writes?: boolean | undefined;
}

export type Deployer = Pick<Applier, "mode" | "manager">;
export type ChosenApplier = Applier & Pick<ApplierReport, "chosenBy">;

/** An apply under another's name removes whatever that one applied and the manifest lacks. */
export function mayWriteAs(manager: string, { fieldManager }: ApplyFlags): boolean {
  return [fieldManager, SERVER_SIDE_MANAGER, CLIENT_SIDE_MANAGER].includes(manager);
}

/** The manager that deploys a live object: never a controller or a person's edit. `fieldManager` narrows it to one name. */
export function deployerOf(live: JsonObject, manifest: JsonObject, flags: ApplyFlags = {}): Deployer | undefined {
  const only = flags.fieldManager;
  const owners = ownersOf(live).filter((owner) => !owner.subresource);
  if (owners.length === 0 && only === undefined && dig(live, ...LAST_APPLIED_PATH) !== undefined) {
    return { mode: "client-side", manager: CLIENT_SIDE_MANAGER };
  }
  const clientSide = clientSideManagers(owners);
  const candidates = owners.filter(({ manager, operation }) => {
    if (only !== undefined) return manager === only;
    // The manager of another tool still counts, so that the tool is asked to do the write.
    if (flags.writes && !mayWriteAs(manager, flags) && toolOf({ manager }, undefined) === "kubectl") return false;
    if (operation === "Apply") return mayDeploy(manager);
    // Plain `kubectl` as an updater is any command of an old kubectl, unless it wrote the annotation.
    return clientSide.includes(manager)
      ? !isByHand(manager)
      : manager !== SERVER_SIDE_MANAGER && deployToolNamed(manager);
  });
  // Argo CD owns little of an object that it adopted from kubectl, as an update owns only the values that it changes.
  const heir = candidates.find(
    ({ manager }) => clientSide.includes(manager) && toolOf({ manager }, undefined) === "argocd",
  );
  if (heir && candidates.every(({ operation }) => operation === "Update"))
    return { mode: "client-side", manager: heir.manager };
  const [sole] = candidates;
  const certain = candidates.length === 1 && sole && (only !== undefined || deployToolNamed(sole.manager));
  const best = certain ? sole : closestTo(candidates, manifest);
  return best && { mode: best.operation === "Apply" ? "server-side" : "client-side", manager: best.manager };
}

/** The candidate that owns most of what the manifest states. An unknown manager must own some of it. */
function closestTo(candidates: readonly FieldOwner[], manifest: JsonObject): FieldOwner | undefined {
  return candidates
    .map((owner) => ({ owner, score: countStated(owner.fields, manifest), time: owner.time ?? "" }))
    .filter(({ owner, score }) => score > 0 || deployToolNamed(owner.manager))
    .sort((a, b) => b.score - a.score || b.time.localeCompare(a.time))[0]?.owner;
}

/** How many of the owned fields the manifest states. It needs no schema, as a CRD of the input may not be applied yet. */
function countStated(fields: FieldSet, stated: Json | undefined): number {
  if (stated === undefined) return 0;
  let count = fields.member ? 1 : 0;
  for (const [token, child] of fields.children) count += countStated(child, valueUnder(stated, token));
  return count;
}

export function mostCommon(deployers: readonly (Deployer | undefined)[]): Deployer | undefined {
  const counts = new Map<string, { deployer: Deployer; count: number }>();
  for (const deployer of deployers) {
    if (!deployer) continue;
    const key = `${deployer.mode} ${deployer.manager}`;
    counts.set(key, { deployer, count: (counts.get(key)?.count ?? 0) + 1 });
  }
  return [...counts.values()].sort((a, b) => b.count - a.count)[0]?.deployer;
}

/** Flags first, then the object's own deployer, then the input's most common one, then plain `kubectl apply`. */
export function chooseApplier(
  flags: ApplyFlags,
  own: Deployer | undefined,
  common: Deployer | undefined,
): ChosenApplier {
  const { serverSide, fieldManager, forceConflicts } = flags;
  const detected = own ?? common;
  if (serverSide !== undefined || (!detected && forceConflicts)) {
    const mode = serverSide === false ? "client-side" : "server-side";
    const manager = fieldManager ?? (serverSide === false ? CLIENT_SIDE_MANAGER : SERVER_SIDE_MANAGER);
    return { mode, manager, forceConflicts: forceConflicts === true, migrates: true, chosenBy: "flags" };
  }
  const { mode, manager } = detected ?? { mode: "client-side", manager: fieldManager ?? CLIENT_SIDE_MANAGER };
  const tool = deployToolNamed(manager);
  return {
    mode,
    manager,
    forceConflicts: mode === "server-side" && (forceConflicts ?? !tool?.failsOnConflict),
    migrates: !tool?.ownClient,
    chosenBy: own ? "object" : common ? "majority" : fieldManager ? "flags" : "default",
  };
}
