import type { FieldSet } from "../apiserver/merge/field-set.js";
import { type FieldOwner, ownersOf } from "../apiserver/merge/owners.js";
import { valueUnder } from "../apiserver/merge/parts.js";
import { type Applier, type ApplyFlags, CLIENT_SIDE_MANAGER, SERVER_SIDE_MANAGER } from "../apply/applier.js";
import { clientSideManagers } from "../apply/server-side.js";
import { LAST_APPLIED_PATH } from "../object/identity.js";
import { dig, type Json, type JsonObject } from "../object/json.js";
import { isByHand, isKnownDeployer, mayDeploy } from "../object/managers.js";
import { toolOfManager } from "./registry.js";

/** The field manager that deploys an object, and how it writes. */
export type DeployingManager = Pick<Applier, "mode" | "manager">;

/** An apply under another's name removes whatever that one applied and the manifest lacks. */
export function mayWriteAs(manager: string, { fieldManager }: ApplyFlags): boolean {
  return [fieldManager, SERVER_SIDE_MANAGER, CLIENT_SIDE_MANAGER].includes(manager);
}

/** Never a controller or a person's edit. `fieldManager` narrows it to one name. */
export function deployingManagerOf(
  live: JsonObject,
  manifest: JsonObject,
  flags: ApplyFlags = {},
): DeployingManager | undefined {
  const isNamed = flags.fieldManager !== undefined;
  const owners = ownersOf(live).filter((owner) => !owner.subresource);
  if (owners.length === 0 && !isNamed && dig(live, ...LAST_APPLIED_PATH) !== undefined)
    return { mode: "client-side", manager: CLIENT_SIDE_MANAGER };
  const clientSide = clientSideManagers(owners);
  const candidates = owners.filter((owner) => isCandidate(owner, clientSide, flags));
  const [sole] = candidates;
  const isCertain = sole && candidates.length === 1 && (isNamed || isTools(sole.manager));
  const best = isCertain ? sole : (adopterAmong(candidates, clientSide) ?? closestTo(candidates, manifest));
  return best && { mode: best.operation === "Apply" ? "server-side" : "client-side", manager: best.manager };
}

function isTools(manager: string): boolean {
  return toolOfManager(manager) !== undefined || isKnownDeployer(manager);
}

function isCandidate({ manager, operation }: FieldOwner, clientSide: readonly string[], flags: ApplyFlags): boolean {
  if (flags.fieldManager !== undefined) return manager === flags.fieldManager;
  // The manager of another tool still counts, so that this tool is asked to do the write.
  if (flags.writes && !toolOfManager(manager)) return false;
  if (operation === "Apply") return isTools(manager) || mayDeploy(manager);
  if (clientSide.includes(manager)) return !isByHand(manager);
  // Plain `kubectl` as an updater is any command of an old kubectl, unless it wrote the annotation.
  return manager !== SERVER_SIDE_MANAGER && isTools(manager);
}

/** An update owns only the values that it changes, so a tool that has adopted an object may own little of it. */
function adopterAmong(candidates: readonly FieldOwner[], clientSide: readonly string[]): FieldOwner | undefined {
  if (candidates.some(({ operation }) => operation === "Apply")) return undefined;
  return candidates.find(
    ({ manager }) => clientSide.includes(manager) && toolOfManager(manager)?.fieldManager.adoptsFromKubectl,
  );
}

/** The candidate that owns most of what the manifest states. An unknown manager must own some of it. */
function closestTo(candidates: readonly FieldOwner[], manifest: JsonObject): FieldOwner | undefined {
  const [closest] = candidates
    .map((owner) => ({ owner, score: countStated(owner.fields, manifest), time: owner.time ?? "" }))
    .filter(({ owner, score }) => score > 0 || isTools(owner.manager))
    .sort((a, b) => b.score - a.score || b.time.localeCompare(a.time));
  return closest?.owner;
}

/** How many of the owned fields the manifest states. It needs no schema, as a CRD of the input may not be applied yet. */
function countStated(fields: FieldSet, stated: Json | undefined): number {
  if (stated === undefined) return 0;
  let count = fields.member ? 1 : 0;
  for (const [token, child] of fields.children) count += countStated(child, valueUnder(stated, token));
  return count;
}
