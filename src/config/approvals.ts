import * as z from "zod/mini";
import { digList, isObject, type JsonObject } from "../object/json.js";
import { writeWhole } from "../system/output-file.js";
import { APPROVALS_VERSION, type Approval, NO_APPROVALS } from "../upgrade/policy/approvals.js";
import { mapping, optional, optionalOrEmpty, text } from "./fields.js";
import { readSettingsFile, readSettingsFileIfPresent } from "./settings-file.js";

export interface ApprovalsFile {
  /** What new entries are added to. */
  readonly text: string;
  readonly approvals: readonly Approval[];
  /** The same, with every field as it is written. */
  readonly entries: readonly JsonObject[];
  /** Of the entries that can approve nothing. They are no error, since the others must go on counting. */
  readonly warnings: readonly string[];
}

/** A report shows only its start, but so few characters could be matched on purpose by another change. */
const WHOLE_FINGERPRINT = /^[\da-f]{16}$/;

function approvalsSchema() {
  const remark = z.optional(z.unknown());
  const entry = mapping({
    fingerprint: text(),
    crd: optionalOrEmpty(),
    rule: optionalOrEmpty(),
    at: remark,
    change: remark,
    reason: text(),
  });
  return mapping({ version: z.literal(APPROVALS_VERSION), approvals: optional(z.array(entry)) });
}

/** A file that holds only comments approves nothing. */
export function readApprovalsFile(path: string, mustExist: boolean): ApprovalsFile {
  const file = mustExist ? readSettingsFile(path) : readSettingsFileIfPresent(path);
  if (!file || file.value === null) {
    const comments = file?.text.trim();
    return { text: comments ? `${comments}\n${NO_APPROVALS}` : NO_APPROVALS, approvals: [], entries: [], warnings: [] };
  }
  file.requireVersion(APPROVALS_VERSION);
  const entries = file.parse([], approvalsSchema()).approvals ?? [];
  const approvals = entries.map(({ fingerprint, reason, crd, rule }, index) => {
    const line = file.lineOf(["approvals", index]);
    return { fingerprint, reason, crd, rule, file: file.name, line };
  });
  const warnings = approvals.filter(({ fingerprint }) => !WHOLE_FINGERPRINT.test(fingerprint)).map(describeMisshapen);
  return { text: file.text, approvals, entries: digList(file.value, "approvals").filter(isObject), warnings };
}

function describeMisshapen({ file, line, fingerprint }: Approval): string {
  const remedy = "an entry needs all 16 characters of its fingerprint, in lower case, as --approve writes them";
  return `${file}:${line}: ${fingerprint} approves nothing: ${remedy}.`;
}

/** Adds entries to the file as it was read, and keeps its comments. */
export async function recordApprovals(
  path: string,
  { text }: ApprovalsFile,
  entries: readonly JsonObject[],
): Promise<void> {
  if (entries.length === 0) return;
  const { appendToYamlList } = await import("../yaml/append.js");
  await writeWhole(path, appendToYamlList(text, "approvals", entries));
}
