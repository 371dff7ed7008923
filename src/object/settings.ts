import { KubedeltaError } from "./errors.js";
import { isList, isObject, type Json } from "./json.js";
import { followPath, formatPath, type Path } from "./path.js";
import { suggest } from "./suggest.js";

export interface SettingsFile {
  readonly name: string;
  readonly value: Json;
  lineOf(path: Path): number;
}

/** A place in a file that configures kubedelta. Each reading throws a KubedeltaError with the line if it does not fit. */
export class Setting {
  constructor(
    readonly file: SettingsFile,
    readonly path: Path = [],
  ) {}

  /** Undefined for a key that is absent or empty. */
  get value(): Json | undefined {
    return followPath(this.file.value, this.path).value ?? undefined;
  }

  get line(): number {
    return this.file.lineOf(this.path);
  }

  at(step: string | number): Setting {
    return new Setting(this.file, [...this.path, step]);
  }

  /** The keys of a mapping, which must all be `known`. */
  keys(known: readonly string[], noun = "key"): string[] {
    const { value = {} } = this;
    if (!isObject(value)) throw this.mistake("must be a mapping");
    const unknown = Object.keys(value).find((key) => !known.includes(key));
    if (unknown !== undefined) throw this.at(unknown).error(`unknown ${noun} "${unknown}"${hint(unknown, known)}`);
    return Object.keys(value);
  }

  items(): Setting[] {
    const { value = [] } = this;
    if (!isList(value)) throw this.mistake("must be a list");
    return value.map((_, index) => this.at(index));
  }

  text(): string {
    const { value = "" } = this;
    if (typeof value !== "string") throw this.mistake("must be a string. Quote it");
    if (value.trim() === "") throw this.mistake("is missing");
    return value;
  }

  switch(): boolean {
    if (typeof this.value !== "boolean") throw this.mistake("must be true or false");
    return this.value;
  }

  choice<T extends string>(choices: readonly T[]): T {
    const chosen = choices.find((choice) => choice === this.value);
    if (chosen === undefined) throw this.mistake(`must be one of ${choices.join(", ")}`);
    return chosen;
  }

  /** What `read` gives, unless the key is absent. */
  optional<T>(read: (setting: Setting) => T): T | undefined {
    return this.value === undefined ? undefined : read(this);
  }

  /** Checks the `version` key. It comes before any other check, since a later format may have other keys. */
  requireVersion(known: number): void {
    const version = this.at("version");
    if (typeof version.value === "number" && version.value > known)
      throw version.error(`the file has version ${version.value}, and this kubedelta reads ${known}: upgrade it`);
    if (version.value !== known) throw version.error(`the file must state "version: ${known}"`);
  }

  error(message: string): KubedeltaError {
    return new KubedeltaError(`${this.file.name}:${this.line}: ${message}`);
  }

  private mistake(clause: string): KubedeltaError {
    return this.error(`${formatPath(this.path) || "the file"} ${clause}`);
  }
}

const MAX_LISTED = 8;

/** The rest of a sentence about an unknown word. */
export function hint(word: string, known: readonly string[]): string {
  const meant = suggest(word, known);
  if (meant) return `. Did you mean ${meant}?`;
  const related = known.length > MAX_LISTED ? known.filter((name) => word !== "" && name.startsWith(word)) : known;
  return related.length > 0 ? `. Use ${related.length > 1 ? "one of " : ""}${related.join(", ")}` : "";
}
