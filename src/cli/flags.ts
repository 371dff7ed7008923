import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { InputOptions } from "../commands/options/input.js";
import type { ConnectionOptions } from "../live/open.js";

export interface RenderFlags {
  readonly kustomize?: readonly string[];
  readonly chart?: string;
  readonly chartVersion?: string;
  readonly release?: string;
  readonly values?: readonly string[];
  readonly set?: readonly string[];
  readonly setString?: readonly string[];
}

export interface InputFlags extends RenderFlags {
  readonly filename?: readonly string[];
  readonly recursive?: boolean;
  readonly namespace?: string;
}

export interface ConnectionFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly as?: string;
  readonly asGroup?: readonly string[];
  readonly requestTimeout?: number;
}

const MILLISECONDS = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION_PART = /(?<!\d)(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/g;
/** Node's timers fire at once when given more. */
const LONGEST_TIMER = 2 ** 31 - 1;

export function addInputFlags(command: Command, namespaceHelp: string): Command {
  command
    .argument("[FILE...]", "manifest files, directories, or - for standard input")
    .optionsGroup("Input:")
    .option("-f, --filename <FILE>", "the same as a FILE argument; repeatable", appendFiles)
    .option("-R, --recursive", "read directories recursively")
    .option("-n, --namespace <NAME>", namespaceHelp);
  return addRenderFlags(command);
}

export function addRenderFlags(command: Command): Command {
  return command
    .option("-k, --kustomize <DIR>", "build a kustomization; repeatable", append)
    .option("--chart <CHART>", "render a Helm chart, as --release")
    .option("--chart-version <VERSION>", "the version of a chart from a repository")
    .option("--release <NAME>", "the Helm release; alone, its installed manifest is the input")
    .option("--values <FILE>", "Helm's --values; repeatable", appendFiles)
    .option("--set <KEY=VALUE>", "Helm's --set; repeatable", append)
    .option("--set-string <KEY=VALUE>", "Helm's --set-string; repeatable", append);
}

/** `paths` are the command's FILE arguments. */
export function inputOptions(flags: InputFlags, paths: readonly string[] = []): InputOptions {
  const { filename = [], recursive, namespace } = flags;
  return { files: [...filename, ...paths], recursive, namespace, ...renderedSource(flags) };
}

/** Undefined when none of these flags is given. */
export function renderedSource(flags: RenderFlags & Pick<InputFlags, "namespace">): InputOptions | undefined {
  const { kustomize, chart, chartVersion, release, values, set, setString, namespace } = flags;
  const given = { kustomize, chart, chartVersion, release, values, set, setString };
  return Object.values(given).some((value) => value !== undefined) ? { ...given, namespace } : undefined;
}

export function addConnectionFlags(command: Command): Command {
  return command
    .optionsGroup("Cluster:")
    .option("--kubeconfig <FILE>", "the kubeconfig (default: $KUBECONFIG, then ~/.kube/config)")
    .option("--context <NAME>", "the kubeconfig context")
    .option("--as <USER>", "the user to impersonate")
    .option("--as-group <GROUP>", "a group to impersonate; repeatable", append)
    .option(
      "--request-timeout <TIME>",
      "how long to wait for one request, such as 30s or 2m; 0 for ever",
      parseDuration,
    );
}

export function connectionOptions({
  kubeconfig,
  context,
  as,
  asGroup,
  requestTimeout,
}: ConnectionFlags): ConnectionOptions {
  return { kubeconfig, context, as, asGroups: asGroup, requestTimeoutMs: requestTimeout };
}

/** A flag that is true on its own and takes a value only after `=`, so that it never swallows a file name. */
export function switchOption(flags: string, description: string, parse = parseBoolean): Option {
  return new Option(flags, description).argParser(parse);
}

/** commander also calls a flag optional when brackets are part of its value, as in `<[KIND/]NAME>`. */
function isSwitch(option: Option): boolean {
  return option.optional && !option.required;
}

/** How a flag is shown in the help. */
export function optionTerm(option: Option): string {
  return isSwitch(option) ? option.flags.replace(" [", "[=") : option.flags;
}

/** Rewrites what kubectl's parser reads differently from commander: `-o=json`, and a switch followed by a file. */
export function withKubectlSpelling(args: readonly string[], program: Command): string[] {
  const options = program.commands.find((command) => command.name() === args[0])?.options ?? [];
  const rewritten: string[] = [];
  let isValue = false;
  for (const [index, arg] of args.entries()) {
    if (arg === "--" && !isValue) return [...rewritten, ...args.slice(index)];
    rewritten.push(...(isValue ? [arg] : respell(arg, options)));
    const takesValue = options.some(({ required, short, long }) => required && [short, long].includes(arg));
    isValue = takesValue && !isValue;
  }
  return rewritten;
}

function respell(arg: string, options: readonly Option[]): string[] {
  if (options.some((option) => isSwitch(option) && option.long === arg)) return [`${arg}=true`];
  const joined = options.some(({ required, short }) => required && short && arg.startsWith(`${short}=`));
  return joined ? [arg.slice(0, 2), arg.slice(3)] : [arg];
}

export function parseBoolean(text: string): boolean {
  if (/^(?:1|t|true)$/i.test(text)) return true;
  if (/^(?:0|f|false)$/i.test(text)) return false;
  throw new InvalidArgumentError("Use true or false.");
}

/** The value of a switch that may name something. */
export function parseNameOrBoolean(text: string): string | boolean {
  if (text.trim() === "") throw new InvalidArgumentError("It is blank.");
  return text === "true" || text === "false" ? parseBoolean(text) : text;
}

export function append(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function appendList(text: string, earlier: readonly string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  const named = items.filter((item) => item !== "");
  if (named.length === 0) throw new InvalidArgumentError("It is blank.");
  return [...earlier, ...named];
}

/** kubectl splits `-f a.yaml,b.yaml`. A file that has a comma in its name is taken whole. */
function appendFiles(text: string, earlier: readonly string[] = []): string[] {
  const names = existsSync(text) ? [text] : text.split(",");
  if (names.some((name) => name.trim() === "")) throw new InvalidArgumentError("A file name is blank.");
  return [...earlier, ...names];
}

/** Milliseconds, for a timer. */
export function parseDuration(text: string): number {
  const total = millisecondsOf(text);
  if (total === undefined)
    throw new InvalidArgumentError("Use a number of seconds, or a time such as 500ms, 30s or 1m30s.");
  return Math.min(total, LONGEST_TIMER);
}

/** From a Go duration or a whole number of seconds. */
export function millisecondsOf(text: string): number | undefined {
  const duration = /^\d+$/.test(text) ? `${text}s` : text;
  if (duration === "" || duration.replace(DURATION_PART, "") !== "") return undefined;
  let total = 0;
  for (const [, amount, unit] of duration.matchAll(DURATION_PART)) {
    total += Number(amount) * MILLISECONDS[unit as keyof typeof MILLISECONDS];
  }
  return Math.ceil(total);
}

export function addOutputFlags(command: Command, formats: readonly string[], help = "the format"): Command {
  return command
    .optionsGroup("Output:")
    .addOption(new Option("-o, --output <FORMAT>", help).choices(formats).default("text"))
    .addOption(new Option("--color <WHEN>", "when to use colour").choices(["auto", "always", "never"]).default("auto"));
}
