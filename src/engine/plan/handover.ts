// What is said of an object that passes between owners, or that several hold.
import type { Note } from "../../report/diff-report.js";
import { UNSEEN_LOSSES } from "../revisions.js";
import { labelOf, type OwnerNode } from "./node.js";

/** What a deletion of the object puts at stake. */
export interface Stake {
  readonly kind: string;
  readonly isOwner: boolean;
}

/** By the kind of an owner: what its deletion does to an object, and what keeps it from that. */
const CASCADES = new Map([
  ["Application", { verb: "deletes", remedy: "remove the resources finalizer of" }],
  ["ApplicationSet", { verb: "deletes", remedy: "set preserveResourcesOnDeletion: true on" }],
  ["HelmRelease", { verb: "uninstalls", remedy: "set suspend: true on" }],
  ["Kustomization", { verb: "prunes", remedy: "set deletionPolicy: Orphan or prune: false on" }],
]);

/** Nothing orders the deletion of the old owner after the first apply of the new one. */
export function warnOfCascade(from: OwnerNode, to: OwnerNode, stake: Stake): Note[] {
  const cascade = CASCADES.get(from.kind);
  if (!cascade) return [];
  const risk = `deleting ${labelOf(from)} ${cascade.verb} it unless ${labelOf(to)} adopts it first`;
  const remedy = `To keep it, ${remedyFor(from, cascade.remedy)} in an earlier change`;
  return [{ kind: "conflict", path: "", message: `${risk}.${lossOf(stake)} ${remedy}` }];
}

/** An edit to a generated Application would be undone. */
function remedyFor(node: OwnerNode, remedy: string): string {
  const { parent } = node;
  if (parent?.kind !== "ApplicationSet") return `${remedy} ${labelOf(node)}`;
  return `${CASCADES.get(parent.kind)?.remedy} ${labelOf(parent)}`;
}

export function warnOfSharing(node: OwnerNode, others: readonly OwnerNode[]): Note[] {
  if (others.length === 0) return [];
  const sharing = `${labelOf(node)} deploys it, and it is also held by ${labelsOf(others)}`;
  return [{ kind: "conflict", path: "", message: `${sharing}: each overwrites what the other applies` }];
}

export function warnOfUnknownScope(kind: string, from: OwnerNode): Note {
  const guess = `no CRD says whether ${kind} has a namespace, so it is matched by name`;
  const otherwise = `If it has one, it leaves ${from.recipe?.namespace ?? "default"}, and is created anew`;
  return { kind: "unknown", path: "", message: `${guess}. ${otherwise}` };
}

/** The tools prune an object that bears their own mark, which the last apply has set. */
export function doubtOfSharing(node: OwnerNode, others: readonly OwnerNode[], stake: Stake): string {
  const sharing = `${labelOf(node)} gives it up, and it is also held by ${labelsOf(others)}`;
  return `${sharing}. If ${labelOf(node)} applied it last, it is deleted and then created again.${lossOf(stake)}`;
}

export function doubtOfFailure(failed: readonly OwnerNode[], stake: Stake): string {
  return `it is deleted unless it has moved to ${labelsOf(failed)}, which could not be rendered.${lossOf(stake)}`;
}

/** A sentence after a space, or nothing. */
function lossOf({ kind, isOwner }: Stake): string {
  const losses = isOwner ? ["what it deploys, and the data on any volume among that"] : UNSEEN_LOSSES.get(kind);
  return losses ? ` With it would go ${losses.join("; ")}.` : "";
}

function labelsOf(nodes: readonly OwnerNode[]): string {
  return nodes.map(labelOf).join(", ");
}
