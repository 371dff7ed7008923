import type { Command } from "commander";
import { createProgram } from "../../src/cli/program.js";
import { code, GENERATED, plain, table } from "./markdown.js";

function sectionOf(command: Command): string[] {
  const help = command.createHelp();
  const rows = command.options
    .filter((option) => !option.hidden)
    .map((option) => [code(help.optionTerm(option)), plain(help.optionDescription(option))]);
  if (rows.length === 0) return [];
  return [
    `## ${command.name()}`,
    code(`kubedelta ${command.name()} ${command.usage()}`),
    table(["Flag", "Meaning"], rows),
  ];
}

export function flagsPage(): string {
  return [
    "# Flags",
    GENERATED,
    "These are the flags that each command's `--help` prints. A flag that kubectl has keeps kubectl's meaning.",
    ...createProgram().commands.flatMap(sectionOf),
  ].join("\n\n");
}
