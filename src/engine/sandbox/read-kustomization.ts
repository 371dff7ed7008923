import { kustomizationsIn } from "../../manifests/kustomize/folder.js";
import { foldedKey } from "../../manifests/kustomize/references.js";
import { KubedeltaError } from "../../object/errors.js";
import { isObject, type Json, type JsonObject } from "../../object/json.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { documentsOf } from "../../yaml/documents.js";

/** A field of a later Kustomize could name a file that nobody has checked, so only these are let through. */
const KNOWN_FIELDS = new Set(
  `apiVersion bases buildMetadata commonAnnotations commonLabels components configMapGenerator configurations crds
  generatorOptions generators helmCharts helmGlobals images imageTags kind labels metadata namePrefix nameSuffix namespace
  openapi patches patchesJson6902 patchesStrategicMerge replacements replicas resources secretGenerator sortOptions
  transformers validators vars`
    .split(/\s+/)
    .map(foldedKey),
);

/** @throws KubedeltaError unless the folder has exactly one. */
export function onlyKustomizationIn(tree: RepoTree, folder: string): string {
  const [file, second] = kustomizationsIn(tree, folder);
  if (file === undefined) throw new KubedeltaError(`the folder ${folder} has no kustomization.yaml`);
  if (second !== undefined) throw new KubedeltaError(`the folder ${folder} has several kustomization files`);
  return file;
}

/** @throws KubedeltaError for malformed YAML. */
export function checkedValuesIn(text: string, file: string): Json[] {
  return [...documentsOf(text)].flatMap((document) => {
    if ("value" in document) return document.value === null ? [] : [document.value];
    const { line = 1, reason } = document.fault;
    throw new KubedeltaError(`${file}:${document.firstLine + line - 1}: ${reason}`);
  });
}

export function kustomizationAt(tree: RepoTree, file: string): JsonObject {
  const [value] = checkedValuesIn(tree.text(file), file);
  if (!isObject(value)) throw new KubedeltaError(`${file} is empty, or is no kustomization`);
  return value;
}

export function refuseUnknownFields(kustomization: JsonObject, file: string): void {
  const unknown = Object.keys(kustomization).find((key) => !KNOWN_FIELDS.has(foldedKey(key)));
  if (unknown === undefined) return;
  if (unknown === "helmChartInflationGenerator") throw new KubedeltaError(`${file}: replace ${unknown} by helmCharts`);
  // A line that lost its indentation may be a part of a Secret.
  const name = /^[a-z]{1,30}$/i.test(unknown) ? ` ${unknown}` : "";
  throw new KubedeltaError(`${file} has an unknown field${name}`);
}
