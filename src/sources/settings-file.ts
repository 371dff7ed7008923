import { KubedeltaError } from "../object/errors.js";
import type { SettingsFile } from "../object/settings.js";
import { whyUnreadable } from "./file-errors.js";
import { locatorOf } from "./manifests/locate.js";
import { readBytes } from "./read-bytes.js";
import { decodeText } from "./text-encoding.js";
import { YamlError } from "./yaml-error.js";
import { describeRepeat, parseYamlWithRepeats, type Repeat } from "./yaml-repeats.js";

export interface SettingsText extends SettingsFile {
  readonly text: string;
}

const LARGEST_SETTINGS = 16 << 20;

/** Undefined for a file that does not exist and need not. @throws KubedeltaError when it is unreadable or not YAML. */
export function readSettingsFile(name: string, mustExist: boolean): SettingsText | undefined {
  let text: string;
  try {
    text = decodeText(readBytes(name, LARGEST_SETTINGS));
  } catch (error) {
    if (!mustExist && (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new KubedeltaError(`cannot read ${name}: ${whyUnreadable(error)}`);
  }
  try {
    const { value, repeats = [] } = parseYamlWithRepeats(text);
    refuseLosses(repeats);
    return { name, text, value, lineOf: locatorOf({ text, firstLine: 1, value }) };
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new KubedeltaError(`${name}${error.line ? `:${error.line}` : ""}: ${error.reason}`);
  }
}

/** At any depth, since a forgotten dash joins two rules into one that means something else. */
function refuseLosses(repeats: readonly Repeat[]): void {
  const loss = repeats.find(({ loses }) => loses);
  if (loss) throw new YamlError(`${describeRepeat(loss)}, which would drop the first value`, loss.lines[1]);
}
