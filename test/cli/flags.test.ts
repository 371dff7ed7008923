import { describe, expect, it } from "vitest";
import { withKubectlSpelling } from "../../src/cli/flags.js";
import { createProgram } from "../../src/cli/program.js";

/** Parses as the command does, and runs nothing. */
function parse(...args: string[]) {
  const program = createProgram();
  for (const command of program.commands) command.action(() => {}).configureOutput({ writeErr() {} });
  program.parse(withKubectlSpelling(args, program), { from: "user" });
  const command = program.commands.find((one) => one.name() === args[0]);
  return { flags: command.opts(), operands: command.args };
}

/** Every flag as its command's help prints it, such as `-n, --namespace <NAME>` or `--prune[=false]`. */
const FLAGS = createProgram().commands.flatMap((command) => {
  const terms = command.helpInformation().matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)(?: <(\S+)>|\[=(\S+)\])?/gm);
  const operands = command.registeredArguments.slice(0, 1).map(({ argChoices }) => argChoices?.[0] ?? "operand");
  return [...terms]
    .filter(([, , long]) => long !== "--help")
    .map(([, short, long, placeholder, switchValue]) => {
      const option = command.options.find((one) => one.long === long);
      return { command: command.name(), short, long, placeholder, switchValue, option, operands };
    });
});
const VALUED = FLAGS.filter(({ placeholder }) => placeholder);

/** A value that the flag's own parser takes, and that is not its default. */
function sampleFor(option) {
  const candidates = [...(option.argChoices ?? []), "7", "caution", "danger", "2/4"];
  return candidates.find((value) => {
    try {
      return (option.parseArg?.(value, undefined) ?? value) !== option.defaultValue;
    } catch {
      return false;
    }
  });
}

it("finds every flag in the help", () => {
  const shown = createProgram().commands.flatMap(({ options }) => options.filter(({ hidden }) => !hidden));
  expect(FLAGS.map(({ long }) => long).sort()).toEqual(shown.map(({ long }) => long).sort());
});

describe("in the spelling of its help", () => {
  it.each(VALUED)("$command $long takes its value", ({ command, short, long, option, operands }) => {
    const value = sampleFor(option);
    const expected = option.parseArg?.(value, undefined) ?? value;
    for (const name of [long, short].filter(Boolean)) {
      for (const spelling of [[name, value], [`${name}=${value}`]]) {
        const parsed = parse(command, ...spelling, ...operands);
        expect([parsed.flags[option.attributeName()], parsed.operands]).toEqual([expected, operands]);
      }
    }
  });

  it.each(FLAGS.filter(({ placeholder }) => !placeholder))("$command $long leaves the next word", (flag) => {
    const { command, short, long, switchValue, option, operands } = flag;
    const spellings = [long, short].filter(Boolean).map((name) => [name, !option.negate]);
    if (switchValue) spellings.push([`${long}=false`, false]);
    for (const [spelling, expected] of spellings) {
      const parsed = parse(command, spelling, ...operands);
      expect([parsed.flags[option.attributeName()], parsed.operands]).toEqual([expected, operands]);
    }
  });
});

it("takes a value that looks like a flag as it is", () => {
  expect(parse("upgrade", "--reason", "--impact", "--impact", "new").flags).toMatchObject({
    reason: "--impact",
    impact: true,
  });
  expect(parse("diff", "--", "--prune", "-n=a").operands).toEqual(["--prune", "-n=a"]);
});

describe("a blank value", () => {
  /** kubectl 1.34 or Helm 4.2 runs with an empty one as it does without the flag. */
  const AS_NONE = "--namespace --context --kubeconfig --as --selector --chart-version --set --set-string".split(" ");
  /** With none, these would quietly check something else. */
  const REFUSED = ["serve --namespace", "plan --context"];
  const meansNone = ({ command, long }) => AS_NONE.includes(long) && !REFUSED.includes(`${command} ${long}`);

  it.each(VALUED.filter(meansNone))("of $command $long is none", ({ command, long, operands }) => {
    expect(parse(command, long, "", ...operands)).toEqual(parse(command, ...operands));
    if (long !== "--selector") expect(() => parse(command, long, " ", ...operands)).toThrow(`${long} is blank`);
  });

  it.each(VALUED.filter((flag) => !meansNone(flag)))("of $command $long is refused", ({ command, long, operands }) => {
    for (const blank of ["", " \t"]) expect(() => parse(command, long, blank, ...operands)).toThrow(long);
  });

  it("overrules an earlier value, and adds nothing to a list", () => {
    const { flags } = parse("snapshot", "-n", "a", "-n", "", "-A", "--set", "a=1", "--set", "", "--set", "b=2");
    expect([flags.namespace, flags.set]).toEqual([undefined, ["a=1", "b=2"]]);
  });

  it.each([
    [["diff", "a.yaml", ""], "argument 2 of diff is blank"],
    [["status", " "], "argument 1 of status is blank"],
    [["diff", "-f", "a.yaml,"], "A file name is blank"],
    [["diff", "--exclude", ","], "It is blank"],
  ])("in %j is refused", (args, message) => {
    expect(() => parse(...args)).toThrow(message);
  });
});
