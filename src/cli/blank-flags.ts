import type { Command, Option } from "commander";
import { treatmentOf } from "../commands/options/blanks.js";

/** Holds every flag and argument of a command to the library's rule for blank values. */
export function checkBlanks(command: Command): void {
  for (const option of command.options.filter(({ required }) => required)) {
    // This runs after commander has stored the value.
    command.on(`option:${option.name()}`, (value: string) => checkFlag(command, option, value));
  }
  command.hook("preAction", () => {
    const index = command.args.findIndex((argument) => argument.trim() === "");
    if (index >= 0) command.error(`error: argument ${index + 1} of ${command.name()} is blank`);
  });
}

function checkFlag(command: Command, option: Option, value: string): void {
  const name = option.attributeName();
  const treatment = treatmentOf(name, value);
  if (treatment === "keep") return;
  const stored: unknown = command.getOptionValue(name);
  // A list of namespaces that loses its only item would stand for the whole cluster.
  const widensScope = name === "namespace" && Array.isArray(stored);
  if (treatment === "refuse" || widensScope) command.error(`error: the value of ${option.long} is blank`);
  if (Array.isArray(stored) && stored.length > 1) command.setOptionValue(name, stored.slice(0, -1));
  else command.setOptionValue(name, undefined);
}
