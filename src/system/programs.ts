import { spawn } from "node:child_process";
import { once } from "node:events";
import { KubedeltaError } from "../object/errors.js";
import { withoutCredentials } from "./url-logins.js";

export interface Run {
  /** What it is for, as in "cannot render ./chart". */
  readonly task: string;
  readonly input?: string | Uint8Array | undefined;
  /** Added to the environment. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  readonly cwd?: string | undefined;
  /** Words a failure from the program's complaint, which may quote anything that the program has read. */
  readonly describe: (complaint: string) => string;
  /** The whole message for a program that fails without a complaint, where that has one meaning. */
  readonly silentFailure?: string | undefined;
  /** Ends the program. */
  readonly signal?: AbortSignal | undefined;
}

interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

const LONGEST_COMPLAINT = 2000;
const INSTALL_PAGES: Readonly<Record<string, string>> = {
  git: "https://git-scm.com/downloads",
  helm: "https://helm.sh/docs/intro/install/",
  kustomize: "https://kubectl.docs.kubernetes.io/installation/kustomize/",
  kubectl: "https://kubernetes.io/docs/tasks/tools/",
};

/** For where kubectl, which has Kustomize built in, could not stand in either. */
export const NO_KUSTOMIZE = `neither kustomize nor kubectl is on PATH. Install one: ${INSTALL_PAGES.kustomize}`;

/**
 * Runs a program from PATH, with no shell, and gives its output. Undefined when it is not installed.
 * @throws KubedeltaError when it fails.
 */
export async function runProgram(program: string, args: readonly string[], run: Run): Promise<string | undefined> {
  const output = await outputOf(program, args, run);
  return output?.toString();
}

/** The same for a program that nothing can stand in for. */
export async function runRequired(program: string, args: readonly string[], run: Run): Promise<string> {
  const output = await runForBytes(program, args, run);
  return output.toString();
}

/** `runRequired`, for an output that need not be text. */
export async function runForBytes(program: string, args: readonly string[], run: Run): Promise<Buffer> {
  const output = await outputOf(program, args, run);
  if (output === undefined) throw failure(program, run, `is not on PATH. Install it: ${INSTALL_PAGES[program]}`);
  return output;
}

async function outputOf(program: string, args: readonly string[], run: Run): Promise<Buffer | undefined> {
  if (args.some((arg) => arg.includes("\0"))) throw failure(program, run, "cannot be given a NUL character");
  let exit: Exit;
  try {
    exit = await spawnAndWait(program, args, run);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    throw failure(program, run, run.signal?.aborted ? "was given up on" : `did not start (${code ?? message})`);
  }
  if (exit.code === 0) return exit.stdout;
  const complaint = complaintIn(exit.stderr.toString());
  if (complaint) throw failure(program, run, run.describe(complaint));
  if (exit.signal) throw failure(program, run, `was ended by ${exit.signal}`);
  if (run.silentFailure) throw new KubedeltaError(run.silentFailure);
  throw failure(program, run, `ended with exit code ${exit.code}`);
}

async function spawnAndWait(program: string, args: readonly string[], run: Run): Promise<Exit> {
  const env = run.env && { ...process.env, ...run.env };
  const child = spawn(program, args, { cwd: run.cwd, signal: run.signal, env });
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  child.stdout.on("data", (chunk) => stdout.push(chunk));
  child.stderr.on("data", (chunk) => stderr.push(chunk));
  // A program may end before it has read its input. Its exit code tells the rest.
  child.stdin.on("error", () => {});
  child.stdin.end(run.input);
  const [code, signal] = await once(child, "close");
  return { code, signal, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) };
}

function failure(program: string, { task }: Run, why: string): KubedeltaError {
  return new KubedeltaError(`cannot ${task}: ${program} ${why}`);
}

/** Warnings come before the error, and advice on the program's own flags after it. */
function complaintIn(stderr: string): string {
  return stderr
    .slice(Math.max(stderr.search(/^(?:error|fatal): /im), 0))
    .replace(/^(?:error|fatal): /i, "")
    .replace(/\s*Use --debug flag .*/, "")
    .trim();
}

/** The complaint as it is. Only for a program that has read no Secret, or for a user who asked to see them. */
export function verbatim(complaint: string): string {
  return `says: ${complaint}`;
}

/** The complaint of a program that knows no Secret but the credentials in its URLs. */
export function withoutLogins(complaint: string): string {
  const text = withoutCredentials(complaint);
  return verbatim(text.length > LONGEST_COMPLAINT ? `${text.slice(0, LONGEST_COMPLAINT)}…` : text);
}

/** A path that no program takes for a flag. */
export function asOperand(path: string): string {
  return path.startsWith("-") ? `./${path}` : path;
}
