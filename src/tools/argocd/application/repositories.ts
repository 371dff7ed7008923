import { KubedeltaError } from "../../../object/errors.js";
import type { JsonObject } from "../../../object/json.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import type { DiscoveryContext } from "../../discovery.js";
import { isPackaged, textOf } from "./source.js";

/** The files under review, if the source is this repository at this branch. */
export function localTreeOf(spec: JsonObject, context: DiscoveryContext): RepoTree | undefined {
  if (isPackaged(spec) || !context.isThisRepository(textOf(spec, "repoURL"))) return undefined;
  return context.isThisBranch(textOf(spec, "targetRevision") || undefined) ? context.tree : undefined;
}

/** Undefined for a source that is no git repository. */
export async function fetchTreeOf(spec: JsonObject, context: DiscoveryContext): Promise<RepoTree | undefined> {
  const url = textOf(spec, "repoURL");
  if (!url) throw new KubedeltaError("a source has no repoURL: add it");
  if (isPackaged(spec)) return undefined;
  const local = localTreeOf(spec, context);
  if (local) return local;
  const revision = textOf(spec, "targetRevision");
  if (revision === "" || revision === "HEAD") return context.renderers.git(url, {});
  return context.renderers.git(url, isRange(revision) ? { semver: revision } : { name: revision });
}

/** A constraint on versions, such as `1.2.*` or `>=1.0.0`, and not the name of one revision. */
export function isRange(revision: string): boolean {
  return /[*^~<>|\s]|^!?=|^v?\d+(?:\.\d+)?(?:\.[xX])+$/.test(revision);
}
