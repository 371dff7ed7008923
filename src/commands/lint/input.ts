import { statSync } from "node:fs";
import type { SourceFile } from "../../manifests/files.js";
import { ManifestText } from "../../manifests/manifest-text.js";
import { filesOf } from "../../manifests/read.js";
import { startsLikeSnapshot } from "../../manifests/snapshot-mark.js";
import type { ManifestInput } from "../../object/manifest.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { decodeText } from "../../system/text-encoding.js";
import { type InputOptions, readInput } from "../options/input.js";

export interface LintSource {
  readonly input: ManifestInput;
  /** Where a fix would go. Absent for a source that is rendered, or read from git, a pipe or memory. */
  readonly target?: { readonly text: ManifestText; readonly isStdin: boolean } | undefined;
}

const SNAPSHOT_HEAD = 4096;

/** The same sources as `readInput`. Files and standard input keep their text, so that they can be fixed. */
export async function readLintSources(options: InputOptions, stdin: Uint8Array | undefined): Promise<LintSource[]> {
  const { files = [], recursive = false } = options;
  const local = [...new Set(files.filter((file) => !file.startsWith("git://")))];
  const others = files.filter((file) => !local.includes(file));
  // With no source at all, a release would stand for its installed manifest.
  const objects = options.objects ?? (local.length > 0 ? [] : undefined);
  const rest = await readInput({ ...options, files: others, objects });
  const sources: LintSource[] = [];
  for (const path of local) {
    const found = path === "-" && stdin ? [{ name: "<stdin>", read: () => stdin }] : await filesOf(path, recursive);
    for (const file of found) sources.push(sourceOf(file, path === "-"));
  }
  return [...sources, { input: rest }];
}

function sourceOf(file: SourceFile, isStdin: boolean): LintSource {
  const unreadable = (message: string): LintSource => ({
    input: { manifests: [], problems: [{ file: file.name, message }] },
  });
  if ("fault" in file) return unreadable(file.fault);
  try {
    const bytes = file.read();
    if (startsLikeSnapshot(decodeText(bytes.subarray(0, SNAPSHOT_HEAD))))
      return unreadable("this is a snapshot, not a manifest");
    const text = new ManifestText(file.name, bytes);
    return { input: text, target: isStdin || statSync(file.name).isFile() ? { text, isStdin } : undefined };
  } catch (error) {
    return unreadable(whyUnreadable(error));
  }
}
