// Matches `newEnv` and `Env.Envsubst` of Argo CD: the variables of its build environment.
import { digString, entriesOf, isList, isObject, type Json } from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import { weaklyMemoized } from "../../../object/memoized.js";
import type { Path } from "../../../object/path.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import { instanceNameIn } from "./installation.js";
import { type Source, textOf } from "./source.js";

/** As Go's `os.Expand` reads it: `${name}`, a `${` that is never closed, a shell's special variable, or `$name`. */
const VARIABLE = /\$(?:\{([^}]*)\}|\{|([*#$@!?\d-]|\w+))/g;
const COMMIT = /^[0-9a-f]{40}$/;
const SHORT_COMMIT = 7;

/** The commit that Argo CD will see does not exist yet. This changes when it would, and never reads as a number. */
const standInCommitOf = weaklyMemoized((tree: RepoTree) => `f${tree.digest(tree.files).slice(0, 39)}`);

const VARIABLES = new Map<string, (source: Source) => string>([
  ["$", () => "$"],
  ["ARGOCD_APP_NAME", ({ application, context }) => instanceNameIn(application, context)],
  ["ARGOCD_APP_NAMESPACE", ({ application }) => digString(application, "spec", "destination", "namespace") ?? ""],
  ["ARGOCD_APP_PROJECT_NAME", ({ application }) => digString(application, "spec", "project") || "default"],
  ["ARGOCD_APP_REVISION", revisionOf],
  ["ARGOCD_APP_REVISION_SHORT", (source) => revisionOf(source).slice(0, SHORT_COMMIT)],
  ["ARGOCD_APP_REVISION_SHORT_8", (source) => revisionOf(source).slice(0, 8)],
  ["ARGOCD_APP_SOURCE_REPO_URL", ({ spec }) => textOf(spec, "repoURL")],
  ["ARGOCD_APP_SOURCE_PATH", ({ spec }) => textOf(spec, "path")],
  ["ARGOCD_APP_SOURCE_TARGET_REVISION", ({ spec }) => textOf(spec, "targetRevision")],
]);

/** Any other variable is empty. None comes from our own environment. */
export function substitute(text: string, source: Source): string {
  return text.replace(VARIABLE, (_, braced?: string, bare?: string) => {
    return VARIABLES.get(braced ?? bare ?? "")?.(source) ?? "";
  });
}

function revisionOf({ spec, tree }: Source): string {
  const target = textOf(spec, "targetRevision");
  return !tree || COMMIT.test(target) ? target : standInCommitOf(tree);
}

/** Marks the fields that hold the stand-in for the commit. */
export function withUnknownRevision(manifests: readonly Manifest[], source: Source): readonly Manifest[] {
  if (!placesOf("ARGOCD_APP_REVISION", source.spec, []).length) return manifests;
  const revision = revisionOf(source);
  if (revision === textOf(source.spec, "targetRevision")) return manifests;
  const reason = "holds $ARGOCD_APP_REVISION, the commit that Argo CD will deploy";
  const standIns = [revision, revision.slice(0, 8), revision.slice(0, SHORT_COMMIT)];
  return manifests.map((manifest) => {
    const unknown = placesOf(revision.slice(0, SHORT_COMMIT), manifest.object, []).map((path) => ({
      path,
      reason,
      standIns,
    }));
    return unknown.length > 0 ? { ...manifest, unknown: [...(manifest.unknown ?? []), ...unknown] } : manifest;
  });
}

function placesOf(text: string, value: Json, path: Path): Path[] {
  if (isList(value)) return value.flatMap((item, index) => placesOf(text, item, [...path, index]));
  if (isObject(value)) return entriesOf(value).flatMap(([key, child]) => placesOf(text, child, [...path, key]));
  return typeof value === "string" && value.includes(text) ? [path] : [];
}
