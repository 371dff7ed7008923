// Matches `Generator.GenerateManifest` of Flux's kustomize package.
import { posix } from "node:path";
import { KUSTOMIZATION_FILES } from "../../../manifests/kustomize/build.js";
import { KubedeltaError, messageOf } from "../../../object/errors.js";
import { dig, digList, digString, isObject, type Json, type JsonDraft, type JsonObject } from "../../../object/json.js";
import { parseYaml } from "../../../yaml/parse.js";
import { withAncestors } from "../model/patterns.js";
import { type Artifact, filesIn } from "./artifact.js";
import { fieldsOf, stringsAt } from "./owner.js";

/** The fields of a Kustomization's spec that go into the file. */
export const BUILD_FIELDS = [
  "targetNamespace",
  "namePrefix",
  "nameSuffix",
  "patches",
  "patchesStrategicMerge",
  "patchesJson6902",
  "images",
  "components",
  "ignoreMissingComponents",
  "buildMetadata",
];
const TYPE = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization" };
const CONTENT_FIELDS = [
  "resources",
  "bases",
  "components",
  "configMapGenerator",
  "secretGenerator",
  "generators",
  "helmCharts",
];

export interface Build {
  readonly path: string;
  /** The folder's own kustomization file. */
  readonly file: string | undefined;
  /** Undefined where Flux builds that file as it is. */
  readonly kustomization: JsonObject | undefined;
  /** It lists nothing, which Flux allows and Kustomize does not. */
  readonly isEmpty: boolean;
}

/** @throws KubedeltaError when the artifact lacks the folder, or its kustomization file cannot be read. */
export function buildOf(spec: Json | undefined, artifact: Artifact): Build {
  const path = artifact.tree.locate(digString(spec, "path") ?? ".");
  const [badLink] = artifact.tree.badLinksIn(path).filter((link) => /\.ya?ml$/.test(link));
  if (filesIn(artifact, path).length === 0) {
    const cause = artifact.tree.isFolder(path) ? "leaves out, by .sourceignore or spec.ignore," : "does not have";
    throw new KubedeltaError(`its source ${cause} the folder ${path}: correct spec.path, or add the folder`);
  }
  const file = kustomizationIn(artifact, path);
  if (!file && badLink) throw new KubedeltaError(`the link ${badLink} leads to nothing in the repository: remove it`);
  const stated = file ? readKustomization(artifact, file) : { ...TYPE, resources: scan(artifact, path) };
  const edits = editsOf(stated, spec, componentsOf(spec, artifact, path));
  const edited = { ...stated, ...edits };
  return {
    path,
    file,
    kustomization: file && Object.keys(edits).length === 0 ? undefined : edited,
    isEmpty: isBare(edited),
  };
}

/** A field that is misspelt must reach Kustomize, or everything would read as deleted. */
function isBare(kustomization: JsonObject): boolean {
  const harmless = [...Object.keys(TYPE), ...CONTENT_FIELDS, ...BUILD_FIELDS, "namespace"];
  const lists = CONTENT_FIELDS.map((field) => kustomization[field] ?? []);
  const isEmpty = lists.every((list) => Array.isArray(list) && list.length === 0);
  return isEmpty && Object.keys(kustomization).every((field) => harmless.includes(field));
}

function kustomizationIn({ tree, ignores }: Artifact, folder: string): string | undefined {
  const files = KUSTOMIZATION_FILES.map((name) => posix.join(folder, name));
  return files.find((file) => tree.isFile(file) && !ignores(file));
}

function readKustomization({ tree }: Artifact, file: string): JsonObject {
  let value: Json;
  try {
    value = parseYaml(tree.text(file)) ?? {};
  } catch (error) {
    throw new KubedeltaError(`${file} cannot be read: ${messageOf(error)}`);
  }
  if (!isObject(value)) throw new KubedeltaError(`${file} is no kustomization: it must be a YAML mapping`);
  return { ...TYPE, ...value };
}

/** Each YAML file at any depth. A folder with a kustomization file stands for all that is in it. */
function scan(artifact: Artifact, folder: string): string[] {
  const resources = filesIn(artifact, folder).flatMap((file) => {
    const inner = posix.relative(folder, file);
    const folders = withAncestors(inner).slice(0, -1);
    const base = folders.find((path) => kustomizationIn(artifact, posix.join(folder, path)));
    return base ?? (/\.ya?ml$/.test(file) ? inner : []);
  });
  return [...new Set(resources)].map((path) => `./${path}`);
}

function componentsOf(spec: Json | undefined, { tree }: Artifact, folder: string): string[] {
  return stringsAt(spec, "components").filter((component) => {
    if (/^\/|:/.test(component)) throw new KubedeltaError("Flux takes only relative paths in spec.components");
    return dig(spec, "ignoreMissingComponents") !== true || tree.isFolder(tree.locate(folder, component));
  });
}

function editsOf(stated: JsonObject, spec: Json | undefined, components: readonly string[]): JsonObject {
  const edits: JsonDraft = { ...fieldsOf(spec, ["namePrefix", "nameSuffix", "buildMetadata"]) };
  const namespace = digString(spec, "targetNamespace");
  if (namespace) edits.namespace = namespace;
  for (const [field, added] of Object.entries({ ...patchesOf(spec), components })) {
    if (added.length > 0) edits[field] = [...digList(stated, field), ...added];
  }
  const images = digList(spec, "images");
  if (images.length > 0) edits.images = images.reduce(withImage, digList(stated, "images"));
  return edits;
}

/** The patches of a Kustomization's spec or a post-renderer, as Kustomize takes them. Older APIs have the last two. */
export function patchesOf(spec: Json | undefined): Record<string, readonly Json[]> {
  return {
    patches: digList(spec, "patches").map((patch) => fieldsOf(patch, ["patch", "target"])),
    patchesStrategicMerge: digList(spec, "patchesStrategicMerge").map((patch) => JSON.stringify(patch)),
    patchesJson6902: digList(spec, "patchesJson6902").map((patch) => ({
      ...fieldsOf(patch, ["target"]),
      patch: JSON.stringify(digList(patch, "patch")),
    })),
  };
}

/** An entry for the same image keeps the name, or the tag and digest, that the new one does not state. */
function withImage(images: readonly Json[], image: Json): readonly Json[] {
  const added = fieldsOf(image, ["name", "newName", "newTag", "digest"]);
  const index = images.findIndex((entry) => dig(entry, "name") === added.name);
  if (index < 0) return [...images, added];
  const kept = added.newTag || added.digest ? ["newName"] : ["newName", "newTag", "digest"];
  return images.with(index, { ...fieldsOf(images[index], kept), ...added });
}
