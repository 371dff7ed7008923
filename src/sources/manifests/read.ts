import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../../object/errors.js";
import type { ManifestInput } from "../../object/manifest.js";
import { startsLikeSnapshot } from "../live/snapshot-format.js";
import { decodeText } from "../text-encoding.js";
import { parseManifests } from "./parse.js";

const STDIN = "<stdin>";
const MANIFEST_FILE = /\.(?:json|yaml|yml)$/;

const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: "no such file or directory",
  ENOTDIR: "no such file or directory",
  EACCES: "permission denied",
  EISDIR: "it is a directory",
  ELOOP: "too many levels of symbolic links",
  ERR_STRING_TOO_LONG: "the file is larger than 512 MB. Split it",
  ERR_FS_FILE_TOO_LARGE: "the file is larger than 512 MB. Split it",
};

/** Reads files, folders and `-` (standard input), in kubectl's order. What cannot be read is a problem; nothing throws. */
export async function readManifests(
  paths: readonly string[],
  { recursive = false }: { readonly recursive?: boolean | undefined } = {},
): Promise<ManifestInput> {
  const parts: ManifestInput[][] = [];
  for (const [index, path] of paths.entries()) {
    if (path !== "-") parts.push(readPath(path, recursive));
    else if (paths.indexOf("-") < index) parts.push([problem(STDIN, "standard input is given twice")]);
    else parts.push([await readStandardInput()]);
  }
  const inputs = parts.flat();
  return { manifests: inputs.flatMap((input) => input.manifests), problems: inputs.flatMap((input) => input.problems) };
}

async function readStandardInput(): Promise<ManifestInput> {
  try {
    const bytes = await buffer(process.stdin);
    return parseFile(STDIN, () => bytes);
  } catch (error) {
    return unreadable(STDIN, error);
  }
}

function readPath(path: string, recursive: boolean): ManifestInput[] {
  if (/^https?:\/\//.test(path))
    return [problem(path, "URLs are not read. Pipe it in: curl -fsSL URL | kubedelta diff -")];
  try {
    if (!statSync(path).isDirectory()) return [parseFile(path, () => readFileSync(path))];
  } catch (error) {
    return [unreadable(path, error)];
  }
  const inputs = readFolder(path, recursive);
  if (inputs.length > 0) return inputs;
  return [
    problem(
      path,
      `no .yaml, .yml or .json file in this directory${recursive ? "" : ". Use -R to read subdirectories"}`,
    ),
  ];
}

/** Like kubectl, this goes by the bytes of the names, and follows links to files but not to folders. */
function readFolder(folder: string, recursive: boolean): ManifestInput[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) return recursive ? readFolder(path, recursive) : [];
        return MANIFEST_FILE.test(entry.name) ? [parseFile(path, () => readFileSync(path))] : [];
      });
  } catch (error) {
    return [unreadable(folder, error)];
  }
}

function parseFile(file: string, read: () => Uint8Array): ManifestInput {
  let text: string;
  try {
    text = decodeText(read());
  } catch (error) {
    return unreadable(file, error);
  }
  if (startsLikeSnapshot(text)) return problem(file, "this is a snapshot, not a manifest. Give it to diff --live");
  return parseManifests(text, file);
}

function unreadable(file: string, error: unknown): ManifestInput {
  return problem(file, SYSTEM_ERRORS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error));
}

function problem(file: string, message: string): ManifestInput {
  return { manifests: [], problems: [{ file, message }] };
}
