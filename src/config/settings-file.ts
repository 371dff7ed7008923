import type { ZodMiniType } from "zod/mini";
import { KubedeltaError } from "../object/errors.js";
import { isObject, type Json } from "../object/json.js";
import { followPath, type Path } from "../object/path.js";
import { whyUnreadable } from "../system/file-errors.js";
import { readBytes } from "../system/read-bytes.js";
import { decodeText } from "../system/text-encoding.js";
import { YamlError } from "../yaml/error.js";
import { locatorOf } from "../yaml/locate.js";
import { describeRepeat, parseYamlWithRepeats } from "../yaml/repeats.js";
import { describeMistake } from "./mistakes.js";

const LARGEST_SETTINGS = 16 << 20;

/** A YAML file that configures kubedelta. Every mistake in it is a KubedeltaError that starts with its line. */
export class SettingsFile {
  readonly value: Json;
  readonly lineOf: (path: Path) => number;

  constructor(
    readonly name: string,
    readonly text: string,
  ) {
    this.value = parseStrictly(name, text);
    this.lineOf = locatorOf({ text, firstLine: 1, value: this.value });
  }

  /** Undefined for a key that is absent, and null for one without a value. */
  at(path: Path): Json | undefined {
    return followPath(this.value, path).value;
  }

  /** The part of the file at a path, if it fits the schema. */
  parse<T>(path: Path, schema: ZodMiniType<T>): T {
    const result = schema.safeParse(this.at(path));
    if (result.success) return result.data;
    const mistake = describeMistake(result.error.issues, this.value, path);
    throw this.error(mistake.path, mistake.message);
  }

  /** It comes before any other check, since a later format may have other keys. */
  requireVersion(known: number): void {
    const version = isObject(this.value) ? this.value.version : undefined;
    if (typeof version === "number" && version > known)
      throw this.error(["version"], `the file has version ${version}, and this kubedelta reads ${known}: upgrade it`);
    if (version !== known) throw this.error(["version"], `the file must state "version: ${known}"`);
  }

  placeOf(path: Path): string {
    return `${this.name}:${this.lineOf(path)}`;
  }

  error(path: Path, message: string): KubedeltaError {
    return new KubedeltaError(`${this.placeOf(path)}: ${message}`);
  }
}

/** @throws KubedeltaError when the file is missing, unreadable or not YAML. */
export function readSettingsFile(name: string): SettingsFile {
  const file = readSettingsFileIfPresent(name);
  if (!file) throw new KubedeltaError(`cannot read ${name}: ${whyUnreadable({ code: "ENOENT" })}`);
  return file;
}

export function readSettingsFileIfPresent(name: string): SettingsFile | undefined {
  let text: string;
  try {
    text = decodeText(readBytes(name, LARGEST_SETTINGS));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new KubedeltaError(`cannot read ${name}: ${whyUnreadable(error)}`);
  }
  return new SettingsFile(name, text);
}

/** A forgotten dash joins two rules into one that means something else, so no repeated key may lose a value. */
function parseStrictly(name: string, text: string): Json {
  try {
    const { value, repeats = [] } = parseYamlWithRepeats(text);
    const repeat = repeats.find(({ loses }) => loses);
    if (repeat) throw new YamlError(describeRepeat(repeat), repeat.lines[1]);
    return value;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new KubedeltaError(`${name}${error.line ? `:${error.line}` : ""}: ${error.reason}`);
  }
}
