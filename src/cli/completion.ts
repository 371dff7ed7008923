import { Argument, type Command, type Option } from "commander";
import { FailOnOption } from "./fail-on.js";
import { writeOutput } from "./terminal.js";

const MORE_HELP = `
Examples:
  source <(kubedelta completion bash)
  source <(kubedelta completion zsh)
  kubedelta completion fish | source`;

/** zsh runs bash's script, once its own completion is on. */
const ZSH_BRIDGE = `(( $+functions[compdef] )) || { autoload -U compinit && compinit; }
autoload -U +X bashcompinit && bashcompinit
`;

/** What can follow one command. */
interface Words {
  readonly command: string;
  readonly summary: string;
  readonly options: readonly Option[];
  /** Empty where its arguments are files. */
  readonly operands: readonly string[];
}

export function addCompletionCommand(program: Command): void {
  program
    .command("completion")
    .summary("print a script that completes commands and flags")
    .addArgument(new Argument("<SHELL>").choices(["bash", "zsh", "fish"]))
    .addHelpText("after", MORE_HELP)
    .action(async (shell: string) => {
      const { MANUAL } = await import("../render/manual.js");
      const operands: Record<string, readonly string[]> = {
        explain: [...MANUAL.keys()],
        help: program.commands.map((command) => command.name()),
      };
      const commands = program.createHelp().visibleCommands(program);
      const all = commands.map((command) => ({
        command: command.name(),
        summary: command.summary() || command.description(),
        options: command.createHelp().visibleOptions(command),
        operands: operands[command.name()] ?? command.registeredArguments[0]?.argChoices ?? [],
      }));
      const bridge = shell === "zsh" ? ZSH_BRIDGE : "";
      await writeOutput([shell === "fish" ? fishScript(all) : bridge + bashScript(all)]);
    });
}

function namesOf({ short, long }: Option): string[] {
  return [short, long].filter((name) => name !== undefined);
}

function valuesOf(option: Option): readonly string[] | undefined {
  return option instanceof FailOnOption ? option.words : option.argChoices;
}

function bashScript(all: readonly Words[]): string {
  const cases = all.flatMap(({ command, options, operands }) => [
    ...options
      .filter(({ required }) => required)
      .map(
        (option) =>
          `    ${namesOf(option)
            .map((name) => `"${command} ${name} "*`)
            .join("|")}) words="${valuesOf(option)?.join(" ") ?? ""}" ;;`,
      ),
    `    "${command} "*" -") words="${options.flatMap(({ long }) => long ?? []).join(" ")}" ;;`,
    `    "${command} "*) words="${operands.join(" ")}" ;;`,
  ]);
  return `_kubedelta() {
  local current="\${COMP_WORDS[COMP_CWORD]}" previous="\${COMP_WORDS[COMP_CWORD-1]}" words=""
  # Bash splits --flag=value at the equals sign.
  if [[ $current == "=" ]]; then current=""; elif [[ $previous == "=" ]]; then previous="\${COMP_WORDS[COMP_CWORD-2]}"; fi
  case "\${COMP_WORDS[1]} $previous \${current:0:1}" in
${cases.join("\n")}
  esac
  if ((COMP_CWORD == 1)); then words="${all.map(({ command }) => command).join(" ")}"; fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _kubedelta kubedelta
`;
}

function fishScript(all: readonly Words[]): string {
  const quoted = (text: string): string => `'${text.replace(/[\\']/g, "\\$&")}'`;
  const lines = all.flatMap(({ command, summary, options, operands }) => {
    const within = `-n '__fish_seen_subcommand_from ${command}'`;
    return [
      `-n __fish_use_subcommand -f -a ${command} -d ${quoted(summary)}`,
      ...(operands.length > 0 ? [`${within} -f -a ${quoted(operands.join(" "))}`] : []),
      ...options.map((option) => {
        const { short, long, required, description } = option;
        const values = valuesOf(option);
        const value = values ? `-x -a ${quoted(values.join(" "))}` : required && "-r";
        return [
          within,
          short && `-s ${short.slice(1)}`,
          long && `-l ${long.slice(2)}`,
          value,
          `-d ${quoted(description)}`,
        ]
          .filter(Boolean)
          .join(" ");
      }),
    ];
  });
  return lines.map((line) => `complete -c kubedelta ${line}\n`).join("");
}
