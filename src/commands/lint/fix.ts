import type { EditGuard } from "../../manifests/kustomize/file-use.js";
import { ManifestText } from "../../manifests/manifest-text.js";
import type { Edit } from "../../object/edit.js";
import { messageOf } from "../../object/errors.js";
import type { InputProblem, Manifest } from "../../object/manifest.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { replaceFile } from "../../system/output-file.js";
import type { LintSource } from "./input.js";

export interface FixResult {
  /** The edits that the source cannot take, each with the reason. */
  readonly declined: ReadonlyMap<Edit, string>;
  /** The source once the other edits are made. Absent when none was. */
  readonly result?: ManifestText | undefined;
  readonly problem?: InputProblem | undefined;
}

const NOT_A_FILE = "only files and standard input can be fixed: pipe this source through `lint --fix -`";

/** Works out which edits a source can take and, with `write`, makes them. */
export async function fixSource(
  source: LintSource,
  edits: ReadonlyMap<Edit, Manifest>,
  { write, guardOf }: { readonly write: boolean; readonly guardOf: (file: string) => EditGuard },
): Promise<FixResult> {
  const { target } = source;
  if (!target || target.isStdin || edits.size === 0) return makeEdits(source, edits, write);
  const guard = guardOf(target.text.name);
  const allowed = new Map<Edit, Manifest>();
  const guarded = new Map<Edit, string>();
  for (const [edit, manifest] of edits) {
    const reason = guard(edit, manifest.object);
    if (reason === undefined) allowed.set(edit, manifest);
    else guarded.set(edit, reason);
  }
  const made = await makeEdits(source, allowed, write);
  return { ...made, declined: new Map([...guarded, ...made.declined]) };
}

async function makeEdits(
  { target }: LintSource,
  edits: ReadonlyMap<Edit, Manifest>,
  write: boolean,
): Promise<FixResult> {
  const declineAll = (reason: string): Map<Edit, string> => new Map([...edits.keys()].map((edit) => [edit, reason]));
  if (!target || edits.size === 0) return { declined: declineAll(NOT_A_FILE) };
  const { text, isStdin } = target;
  const edited = await text.edit(edits).catch((error) => ({
    bytes: text.bytes,
    declined: declineAll(`kubedelta failed on the text: ${messageOf(error)}`),
  }));
  const { bytes, declined } = edited;
  if (!write || declined.size === edits.size) return { declined };
  try {
    const result = new ManifestText(text.name, bytes);
    if (result.manifests.length !== text.manifests.length || result.problems.length !== text.problems.length)
      throw new Error("the edited text would not read back as the same objects");
    if (!isStdin) await replaceFile(text.name, text.bytes, bytes);
    return { declined, result };
  } catch (error) {
    return { declined, problem: { file: text.name, message: `not fixed: ${whyUnreadable(error)}` } };
  }
}
