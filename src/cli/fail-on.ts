import { InvalidArgumentError, Option } from "commander";
import { misspellingHint } from "../object/suggest.js";
import { inert } from "../render/text/inert.js";
import { appendList } from "./flags.js";

const NONE = "none";

/** `--fail-on`, which takes a list of one command's words. */
export class FailOnOption extends Option {
  /** For completion. commander's own choices cannot be listed with commas. */
  readonly words: readonly string[];

  constructor(description: string, choices: readonly string[]) {
    super("--fail-on <LIST>", description);
    this.words = [...choices, NONE];
    this.argParser((text, earlier: readonly string[] = []) => parseFailOn(text, earlier, choices));
  }
}

function parseFailOn(text: string, earlier: readonly string[], choices: readonly string[]): string[] {
  if (text === NONE && earlier.length === 0) return [];
  const words = appendList(text);
  const wrong = words.find((word) => !choices.includes(word));
  if (wrong === undefined) return [...earlier, ...words];
  const list = `Use a list of ${choices.join(", ")}; or none alone.`;
  throw new InvalidArgumentError(`It cannot take ${inert(wrong)}${misspellingHint(wrong, choices) || "."} ${list}`);
}
