// Matches `findManifests` of Argo CD's repo server.
import { posix } from "node:path";
import { joinInputs, parseManifests } from "../../../manifests/parse.js";
import { KubedeltaError } from "../../../object/errors.js";
import { dig, digList } from "../../../object/json.js";
import type { ManifestInput } from "../../../object/manifest.js";
import { weaklyMemoized } from "../../../object/memoized.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import { fitsGlob } from "../model/glob.js";
import { type SourceInFolder, type SourceRenderer, textOf } from "./source.js";

const MANIFEST_FILE = /\.(?:yaml|yml|json|jsonnet)$/;
const SKIP_MARKER = "+argocd:skip-file-rendering";
const MANIFEST_KEYS = ["apiVersion:", "kind:", "metadata:"];

/** Jsonnet may import from anywhere in the repository. */
const jsonnetFilesOf = weaklyMemoized((tree: RepoTree) => tree.files.filter((path) => /\.(?:j|lib)sonnet$/.test(path)));

export const directory: SourceRenderer<SourceInFolder> = {
  inputs(source) {
    const { tree, folder, spec } = source;
    const files = tree.filesIn(folder).filter((path) => isRead(path, source));
    const settings = badLinksOf(source);
    if (!files.some(isJsonnet)) return { files, settings };
    const libraries = digList(spec, "directory", "jsonnet", "libs").map((path) => tree.locate(String(path)));
    const imported = [folder, ...libraries].flatMap((path) => tree.filesIn(path));
    return { files: [...imported, ...jsonnetFilesOf(tree)], settings };
  },

  async render(source) {
    const { tree, folder } = source;
    const [link] = badLinksOf(source);
    if (link) throw new KubedeltaError(`the link ${link} leads to nothing in the repository: remove it`);
    const files = tree.filesIn(folder).filter((path) => isRead(path, source) && !tree.text(path).includes(SKIP_MARKER));
    const jsonnet = files.find(isJsonnet);
    if (jsonnet) {
      const remedy = "Commit what it renders, or give that to kubedelta diff";
      throw new KubedeltaError(`${jsonnet} is Jsonnet, which kubedelta does not run. ${remedy}`);
    }
    return joinInputs(files.sort(inWalkOrder).map((path) => manifestsIn(tree.text(path), path)));
  },
};

function isRead(path: string, { spec, folder }: SourceInFolder): boolean {
  const inner = folder === "." ? path : path.slice(folder.length + 1);
  if (inner.includes("/") && dig(spec, "directory", "recurse") !== true) return false;
  if (!MANIFEST_FILE.test(inner) && dig(spec, "directory", "disableExtensionFilter") !== true) return false;
  const exclude = textOf(spec.directory, "exclude");
  const include = textOf(spec.directory, "include");
  if (exclude && fitsGlob(inner, exclude)) return false;
  return !include || fitsGlob(inner, include);
}

function badLinksOf(source: SourceInFolder): string[] {
  return source.tree.badLinksIn(source.folder).filter((path) => isRead(path, source));
}

function isJsonnet(path: string): boolean {
  return path.endsWith(".jsonnet");
}

/** Go walks the folder `a` before the file `a.yaml`. The order decides which of two duplicates wins. */
function inWalkOrder(a: string, b: string): number {
  return a.replaceAll("/", "\0") < b.replaceAll("/", "\0") ? -1 : 1;
}

/** Argo CD passes over a YAML file that does not look like manifests, such as one of values. */
function manifestsIn(text: string, path: string): ManifestInput {
  const input = parseManifests(text, path);
  const isOtherYaml =
    input.manifests.length === 0 &&
    posix.extname(path) !== ".json" &&
    !MANIFEST_KEYS.every((key) => text.includes(key)) &&
    !/^kind:/m.test(text);
  return isOtherYaml ? { manifests: [], problems: [] } : input;
}
