// Matches `syncContext.applyObject` of Argo CD's gitops-engine.

import { ownersOf } from "../../../apiserver/merge/owners.js";
import {
  type Applier,
  type ApplyFlags,
  type ApplyInput,
  CLIENT_SIDE_MANAGER,
  type Force,
  type Prediction,
} from "../../../apply/applier.js";
import { applyClientSide } from "../../../apply/client-side.js";
import type { Candidate } from "../../../apply/rollout.js";
import { applyServerSide } from "../../../apply/server-side.js";
import { withoutBookkeeping } from "../../../object/bookkeeping.js";
import { annotationOf, CRD_KIND, type KindRef, NAMESPACE_KIND, refOf, sameKind } from "../../../object/identity.js";
import { type JsonObject, jsonEqual } from "../../../object/json.js";
import { type Apply, replace, takingOver, whenImmutable, withUnknownEffect } from "../../common/model/writes.js";
import { type Application, type ApplicationObject, objectOptionsOf, syncOptionsOf } from "./application.js";
import { consequenceOfNewRole, omitsRoleGroup, RBAC, reconcilingFirst } from "./auth-reconcile.js";
import { APPLY_MANAGER, ARGOCD_MANAGERS, isArgocdManager, PROGRAM_MANAGER } from "./tracking.js";

const FAILS = "Argo CD's sync fails on it, unless the object has the sync options Force=true,Replace=true";
const RECREATES = "Argo CD deletes the object and creates it again (Force=true)";
export const EVERY_SYNC = "is deleted and created again by every sync of Argo CD";

export interface SyncFlags extends ApplyFlags {
  /** Another change has started a sync that applies this object too. */
  readonly isStarted?: boolean;
}

/** The sync options in effect for one object. */
interface SyncOptions {
  readonly serverSide: boolean;
  readonly replace: boolean;
  readonly force: boolean;
  readonly isStarted: boolean;
  /** The manager whose client-side fields a server-side apply takes over first. */
  readonly migratedManager: string | undefined;
}

/** How Argo CD writes one object, from the sync options of the Application and of the object. */
export function syncOf(
  candidate: Candidate,
  application: Application | undefined,
  flags: SyncFlags,
): { applier: Applier; apply: Apply } {
  const { manifest, live } = candidate;
  const ofObject = [...objectOptionsOf(manifest), ...objectOptionsOf(live)];
  const options: SyncOptions = {
    serverSide: isServerSide(candidate, application, flags),
    replace: [...syncOptionsOf(application), ...ofObject].includes("Replace=true"),
    force: ofObject.includes("Force=true"),
    isStarted: flags.isStarted === true,
    migratedManager: migratedManagerOf(application),
  };
  const appliesServerSide = options.serverSide && !options.replace;
  const program = ownersOf(live).find(({ manager }) => isArgocdManager(manager) && manager !== APPLY_MANAGER);
  const manager = options.replace ? (program?.manager ?? PROGRAM_MANAGER) : APPLY_MANAGER;
  const applier: Applier = {
    mode: appliesServerSide ? "server-side" : "client-side",
    manager: flags.fieldManager ?? manager,
    aliases: ARGOCD_MANAGERS,
    forceConflicts: appliesServerSide,
    migrates: true,
  };
  // Argo CD never asks the server for strict field validation.
  return { applier, apply: (input) => send({ ...input, strict: false }, options) };
}

/** What a sync does about a changed immutable field, as far as the manifest and the Application say. */
export function consequenceOfImmutable(manifest: JsonObject, application: ApplicationObject): string {
  if (!forceOf(manifest, application)) return FAILS;
  return (!replaces(manifest, application) && consequenceOfNewRole(manifest)) || RECREATES;
}

/** What is left when a sync deletes the object in vain, as far as they say. Undefined where it deletes nothing. */
export function forceOf(manifest: JsonObject, application: ApplicationObject): Force | undefined {
  const own = objectOptionsOf(manifest);
  const isForced = own.includes("Force=true");
  if (replaces(manifest, application)) return isForced && !holdsOthers(refOf(manifest)) ? "gone" : undefined;
  if (consequenceOfNewRole(manifest)) return "gone";
  const all = [...syncOptionsOf(application), ...own];
  const serverSide = all.includes("ServerSideApply=true") && !own.includes("ServerSideApply=false");
  return isForced && !serverSide ? "restored" : undefined;
}

function replaces(manifest: JsonObject, application: ApplicationObject): boolean {
  return [...syncOptionsOf(application), ...objectOptionsOf(manifest)].includes("Replace=true");
}

/** Argo CD never forces the replace of these. */
function holdsOthers(kind: KindRef): boolean {
  return sameKind(kind, CRD_KIND) || sameKind(kind, NAMESPACE_KIND);
}

function isServerSide(
  { manifest, detected }: Candidate,
  application: Application | undefined,
  flags: ApplyFlags,
): boolean {
  const ofManifest = objectOptionsOf(manifest);
  if (ofManifest.includes("ServerSideApply=false")) return false;
  if (ofManifest.includes("ServerSideApply=true")) return true;
  if (flags.serverSide !== undefined) return flags.serverSide;
  if (application) return syncOptionsOf(application).includes("ServerSideApply=true");
  return isArgocdManager(detected.manager) && detected.mode === "server-side";
}

function migratedManagerOf(application: Application | undefined): string | undefined {
  if (syncOptionsOf(application).includes("ClientSideApplyMigration=false")) return undefined;
  const named = annotationOf(application?.object, "argocd.argoproj.io/client-side-apply-migration-manager");
  return named || CLIENT_SIDE_MANAGER;
}

function send(input: ApplyInput, options: SyncOptions): Prediction {
  if (options.replace) {
    const isForced = options.force && !holdsOthers(input.type);
    return isForced ? replaceByForce(input, options) : whenImmutable(replace(input), FAILS);
  }
  if (options.serverSide && options.force) return refusedForce(input);
  const prediction = reconcilingFirst(input, (reconciled) => apply(reconciled, options));
  if (!input.live || !omitsRoleGroup(input) || prediction.force) return prediction;
  return recreatedAlways(prediction, input.live, "as its roleRef has no apiGroup", options);
}

function apply(input: ApplyInput, { serverSide, force, migratedManager }: SyncOptions): Prediction {
  if (!serverSide) return force ? applyByForce(input) : whenImmutable(applyClientSide(input), FAILS);
  const migrated = takingOver(input, ({ manager, operation }) => manager === migratedManager && operation === "Update");
  return whenImmutable(applyServerSide(migrated), FAILS);
}

function refusedForce(input: ApplyInput): Prediction {
  const reason = "has the sync option Force=true, which Argo CD cannot combine with server-side apply";
  const refused: Prediction = { ...applyServerSide(input), refusals: [{ cause: "invalid", path: [], reason }] };
  if (input.type.apiVersion !== RBAC) return refused;
  return withUnknownEffect(refused, "may be written in part all the same, as kubectl auth reconcile runs first");
}

/** As `Patcher.deleteAndCreate` of kubectl, which answers a patch that the server finds invalid. */
function applyByForce(input: ApplyInput): Prediction {
  const prediction = whenImmutable(applyClientSide(input), RECREATES);
  const isInvalid = prediction.refusals.some(({ cause }) => cause === "invalid" || cause === "immutable");
  return prediction.sent && isInvalid ? { ...prediction, force: "restored" } : prediction;
}

/** `kubectl replace --force` deletes the object first, whether it differs or not. */
function replaceByForce(input: ApplyInput, options: SyncOptions): Prediction {
  const created = replace({ ...input, live: undefined, clusterView: { ...input.clusterView, replaced: input.live } });
  if (!input.live || created.refusals.length > 0) return { ...created, force: "gone" };
  // Unlike the create, an apply keeps what others have added, so it shows whether Argo CD sees a difference.
  const update = applyClientSide(input);
  return recreatedAlways(update, input.live, "as it has Force=true,Replace=true", options);
}

/** An object that does not differ starts no sync, and so stays until something else does. */
function recreatedAlways(update: Prediction, live: JsonObject, why: string, { isStarted }: SyncOptions): Prediction {
  const reason = `${EVERY_SYNC}, ${why}`;
  const isSame = update.object && jsonEqual(withoutBookkeeping(update.object), withoutBookkeeping(live));
  if (isSame && !isStarted) return withUnknownEffect(update, reason);
  return { ...update, refusals: [{ cause: "immutable", path: [], reason }], force: "gone" };
}
