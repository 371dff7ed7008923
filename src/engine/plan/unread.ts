import { KubedeltaError } from "../../object/errors.js";
import { isList, isObject, type Json } from "../../object/json.js";
import { DEFAULT_APPROVALS } from "../../upgrade/policy/approvals.js";
import { type Change, SIDES } from "./change.js";
import type { RepositoryIdentity } from "./identity.js";
import type { OwnerPair } from "./pairs.js";

const MAY_BE_DEPLOYED = /\.(?:ya?ml|json|jsonnet|libsonnet|tpl|env|properties|cue)$/;
const HIDDEN = /(?:^|\/)\./;
const NAMED = 3;

/** The changed files that look like manifests or values, and that no owner reads. */
export function unreadChanges(change: Change, pairs: readonly OwnerPair[]): string[] {
  const { changedFiles, movedSubmodules } = change;
  const unread = new Set([...changedFiles].filter((file) => MAY_BE_DEPLOYED.test(file) && !HIDDEN.test(file)));
  unread.delete("kubedelta.yaml");
  unread.delete(DEFAULT_APPROVALS);
  for (const side of SIDES) {
    const tree = change[side];
    const read = new Set(pairs.flatMap((pair) => pair[side]?.recipe?.files ?? []));
    for (const file of read) unread.delete(file);
    if (tree.hasLinks) for (const file of read) unread.delete(tree.targetOf(file) ?? file);
  }
  return [...unread, ...movedSubmodules].sort();
}

/**
 * Says which changes the plan does not cover.
 * @throws KubedeltaError when that is because no owner seems to name this repository, as "nothing" would then be false.
 */
export function warnOfUnread(
  changed: readonly string[],
  { movedSubmodules }: Change,
  pairs: readonly OwnerPair[],
  identity: RepositoryIdentity,
): string[] {
  const unread = changed.filter((path) => !movedSubmodules.includes(path));
  return [
    ...movedSubmodules.map((path) => `The submodule ${path} changes. Its files are not read, so they are not checked.`),
    ...warnOfFiles(unread, pairs, identity),
  ];
}

function warnOfFiles(unread: readonly string[], pairs: readonly OwnerPair[], identity: RepositoryIdentity): string[] {
  if (unread.length === 0) return [];
  const more = unread.length > NAMED ? ` and ${unread.length - NAMED} more` : "";
  const files = unread.slice(0, NAMED).join(", ") + more;
  const [stranger] = identity.strangers();
  const isMisnamed = stranger !== undefined && pairs.some(({ node }) => namesAny(node.manifest?.object.spec, unread));
  const hasFailure = pairs.some(({ node }) => node.failure !== undefined);
  if (!isMisnamed && hasFailure) return [`No owner that could be rendered reads ${files}.`];
  if (!isMisnamed) return [`No owner reads ${files}, so that part of the change deploys nothing.`];
  throw new KubedeltaError(
    `no owner reads ${files}, and none names a remote of this repository. If it is ${stranger} or another that they name, say so with --repo-url`,
  );
}

/** Whether an owner's settings give one of these files, or a folder above it, as a path. */
function namesAny(value: Json | undefined, files: readonly string[]): boolean {
  if (isObject(value) || isList(value)) return Object.values(value).some((inner) => namesAny(inner, files));
  if (typeof value !== "string") return false;
  const path = value.replace(/^(?:\$[\w-]+|\.)?\//, "").replace(/\/?(?:\*.*)?$/, "");
  return files.some((file) => file === path || file.startsWith(`${path}/`));
}
