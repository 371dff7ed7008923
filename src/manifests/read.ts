// Finds files as ExpandPathsToFileVisitors in k8s.io/cli-runtime/pkg/resource does.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ManifestInput } from "../object/manifest.js";
import { whyUnreadable } from "../system/file-errors.js";
import { readBytes, readStandardInput } from "../system/read-bytes.js";
import { decodeText } from "../system/text-encoding.js";
import { withoutCredentials } from "../system/url-logins.js";
import { MANIFEST_FILE, type SourceFile, withoutManifests } from "./files.js";
import { type Ignores, joinInputs, parseDocuments } from "./parse.js";
import { startsLikeSnapshot } from "./snapshot-mark.js";

export interface ReadOptions {
  readonly recursive?: boolean | undefined;
  readonly ignores?: Ignores | undefined;
}

export const STDIN = "<stdin>";

/**
 * Reads files, folders, `-` (standard input), `file://PATH` and `git://REF?path=PATH`, in kubectl's order.
 * What cannot be read is a problem; nothing throws.
 */
export async function readManifests(paths: readonly string[], options: ReadOptions = {}): Promise<ManifestInput> {
  const inputs: ManifestInput[] = [];
  for await (const input of streamManifests(paths, options)) inputs.push(input);
  return joinInputs(inputs);
}

/** The same, a document at a time, with one file in memory. */
export async function* streamManifests(
  paths: readonly string[],
  { recursive = false, ignores }: ReadOptions = {},
): AsyncGenerator<ManifestInput> {
  for (const [index, path] of paths.entries()) {
    if (path === "-" && paths.indexOf("-") < index) {
      yield problem(STDIN, "standard input is given twice");
      continue;
    }
    for (const file of await filesOf(path, recursive)) yield* parseFile(file, ignores);
  }
}

/** The files that one path or URL names. */
export async function filesOf(source: string, recursive: boolean): Promise<SourceFile[]> {
  if (/^https?:\/\//.test(source))
    return [
      { name: withoutCredentials(source), fault: "URLs are not read. Pipe it in: curl -fsSL URL | kubedelta diff -" },
    ];
  if (source.startsWith("git://")) {
    const { gitFiles } = await import("./git.js");
    return gitFiles(source, recursive);
  }
  const path = source === "-" ? STDIN : source.replace(/^file:\/\//, "");
  try {
    if (source === "-") {
      const bytes = await readStandardInput();
      return [{ name: path, read: () => bytes }];
    }
    if (!statSync(path).isDirectory()) return [fileAt(path)];
  } catch (error) {
    return [{ name: path, fault: whyUnreadable(error) }];
  }
  const files = filesIn(path, recursive);
  return files.length > 0 ? files : [withoutManifests(path, recursive)];
}

/** Like kubectl, this goes by the bytes of the names, and follows links to files but not to folders. */
function filesIn(folder: string, recursive: boolean): SourceFile[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) return recursive ? filesIn(path, recursive) : [];
        return MANIFEST_FILE.test(entry.name) ? [fileAt(path)] : [];
      });
  } catch (error) {
    return [{ name: folder, fault: whyUnreadable(error) }];
  }
}

function fileAt(path: string): SourceFile {
  return { name: path, read: () => readBytes(path) };
}

function parseFile(file: SourceFile, ignores: Ignores | undefined): Iterable<ManifestInput> {
  if ("fault" in file) return [problem(file.name, file.fault)];
  let text: string;
  try {
    text = decodeText(file.read());
  } catch (error) {
    return [problem(file.name, whyUnreadable(error))];
  }
  if (startsLikeSnapshot(text))
    return [problem(file.name, "this is a snapshot, not a manifest. Give it to diff --live")];
  return parseDocuments(text, file.name, ignores);
}

function problem(file: string, message: string): ManifestInput {
  return { manifests: [], problems: [{ file, message }] };
}
