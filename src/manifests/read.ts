// Finds files as ExpandPathsToFileVisitors in k8s.io/cli-runtime/pkg/resource does.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Manifest, ManifestInput } from "../object/manifest.js";
import { whyUnreadable } from "../system/file-errors.js";
import { readBytes, readStandardInput } from "../system/read-bytes.js";
import { decodeText } from "../system/text-encoding.js";
import { withoutCredentials } from "../system/url-logins.js";
import { documentsOf } from "../yaml/documents.js";
import type { KnownBlocks } from "../yaml/known-blocks.js";
import { Shelf } from "../yaml/shelf.js";
import { MANIFEST_FILE, type SourceFile, withoutManifests } from "./files.js";
import { type Ignores, joinInputs, parseDocument } from "./parse.js";
import { startsLikeSnapshot } from "./snapshot-mark.js";

export interface ReadOptions {
  readonly recursive?: boolean | undefined;
  readonly ignores?: Ignores | undefined;
  /** For files that repeat much of each other. */
  readonly known?: KnownBlocks | undefined;
  /** The documents after this many are shelved, which saves memory and costs time. */
  readonly shelvesAfter?: number | undefined;
  /** Gets the manifests of each `BATCH` documents as soon as they are read. */
  readonly onBatch?: ((manifests: readonly Manifest[]) => Promise<void>) | undefined;
}

export const STDIN = "<stdin>";

const BATCH = 64;

/**
 * Reads files, folders, `-` (standard input), `file://PATH` and `git://REF?path=PATH`, in kubectl's order.
 * What cannot be read is a problem; nothing throws.
 */
export async function readManifests(paths: readonly string[], options: ReadOptions = {}): Promise<ManifestInput> {
  const { onBatch } = options;
  const inputs: ManifestInput[] = [];
  for await (const files of filesOfEach(paths, options)) {
    for (const input of parseFiles(files, options, inputs.length)) {
      inputs.push(input);
      if (onBatch && inputs.length % BATCH === 0) await onBatch(joinInputs(inputs.slice(-BATCH)).manifests);
    }
  }
  return joinInputs(inputs);
}

/** The same, a document at a time, with one file in memory. */
export async function* streamManifests(
  paths: readonly string[],
  options: Pick<ReadOptions, "recursive" | "ignores"> = {},
): AsyncGenerator<ManifestInput> {
  for await (const files of filesOfEach(paths, options)) yield* parseFiles(files, options);
}

async function* filesOfEach(
  paths: readonly string[],
  { recursive = false }: ReadOptions,
): AsyncGenerator<SourceFile[]> {
  for (const [index, path] of paths.entries()) {
    const isRepeated = path === "-" && paths.indexOf("-") < index;
    yield isRepeated ? [{ name: STDIN, fault: "standard input is given twice" }] : await filesOf(path, recursive);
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
      .map((entry) => ({ entry, bytes: Buffer.from(entry.name) }))
      .sort((a, b) => Buffer.compare(a.bytes, b.bytes))
      .flatMap(({ entry }) => {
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

function* parseFiles(
  files: readonly SourceFile[],
  { ignores, known, shelvesAfter = Number.POSITIVE_INFINITY }: ReadOptions,
  documentsBefore = 0,
): Generator<ManifestInput> {
  const shelf = new Shelf();
  let documents = documentsBefore;
  for (const file of files) {
    const content = contentOf(file);
    if ("fault" in content) {
      yield { manifests: [], problems: [{ file: file.name, message: content.fault }] };
      continue;
    }
    for (const document of documentsOf(content.text, known)) {
      documents++;
      yield parseDocument(documents > shelvesAfter ? shelf.put(document) : document, file.name, ignores);
    }
  }
}

function contentOf(file: SourceFile): { readonly text: string } | { readonly fault: string } {
  if ("fault" in file) return file;
  try {
    const text = decodeText(file.read());
    return startsLikeSnapshot(text)
      ? { fault: "this is a snapshot, not a manifest. Give it to diff --live" }
      : { text };
  } catch (error) {
    return { fault: whyUnreadable(error) };
  }
}
