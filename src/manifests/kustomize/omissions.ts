import { realpathSync, statSync } from "node:fs";
import { join, parse, relative } from "node:path";
import { readBytes } from "../../system/read-bytes.js";
import { decodeText } from "../../system/text-encoding.js";
import { documentsOf } from "../../yaml/documents.js";
import { kustomizationIn } from "./build.js";
import { readKustomization } from "./kustomization.js";

/** The local resource files of a kustomization, or of one that it includes, that Kustomize passes over as empty. */
export function omissionsOfKustomization(folder: string): string[] {
  if (kustomizationIn(folder) === undefined) return [];
  const start = realpathSync(folder);
  const paths = new Set([start]);
  const empty: string[] = [];
  // A set's iterator reaches what is added on the way.
  for (const path of paths) {
    if (statSync(path).isDirectory()) for (const included of includedBy(path)) paths.add(included);
    else if (isEmpty(path)) empty.push(join(folder, relative(start, path)));
  }
  return empty.map((file) => `${file} holds no object`);
}

/** The build has read the same files, wherever they are. */
function includedBy(folder: string): string[] {
  const file = kustomizationIn(folder);
  if (file === undefined) return [];
  const { resources, components } = readKustomization(file, parse(folder).root);
  return [...resources, ...components];
}

function isEmpty(file: string): boolean {
  for (const document of documentsOf(decodeText(readBytes(file)))) {
    if ("fault" in document || document.value) return false;
  }
  return true;
}
