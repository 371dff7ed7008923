import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { KubedeltaError } from "../../object/errors.js";
import { witnessFiles } from "../../render/upgrade/witness-files.js";
import type { UpgradeReport } from "../../report/upgrade-report.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { writeWhole } from "../../system/output-file.js";

export async function writeWitnesses(report: UpgradeReport, folder: string): Promise<void> {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === "EEXIST" ? "it is a file" : whyUnreadable(error);
    throw new KubedeltaError(`cannot write witnesses into ${folder}: ${cause}`);
  }
  for (const { name, text } of witnessFiles(report)) await writeWhole(join(folder, name), text);
}
