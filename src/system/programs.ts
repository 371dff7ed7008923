import { spawn } from "node:child_process";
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
  /** Ends the program. */
  readonly signal?: AbortSignal | undefined;
}

const LONGEST_COMPLAINT = 2000;

/**
 * Runs a program from PATH, with no shell, and gives its output. Undefined when it is not installed.
 * @throws KubedeltaError when it fails.
 */
export function runProgram(program: string, args: readonly string[], run: Run): Promise<string | undefined> {
  const failure = (why: string): KubedeltaError => new KubedeltaError(`cannot ${run.task}: ${program} ${why}`);
  if (args.some((arg) => arg.includes("\0"))) return Promise.reject(failure("cannot be given a NUL character"));
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: run.cwd, signal: run.signal, env: { ...process.env, ...run.env } });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.on("data", (chunk) => stderr.push(chunk));
    // A program may end before it has read its input. Its exit code tells the rest.
    child.stdin.on("error", () => {}).end(run.input);
    child.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      code === "ENOENT"
        ? resolve(undefined)
        : reject(failure(run.signal?.aborted ? "was given up on" : `did not start (${code ?? message})`)),
    );
    child.on("close", (code, signal) => {
      if (code === 0) return resolve(Buffer.concat(stdout).toString());
      const complaint = complaintIn(Buffer.concat(stderr).toString());
      const ending = signal ? `was ended by ${signal}` : `ended with exit code ${code}`;
      reject(failure(complaint ? run.describe(complaint) : ending));
    });
  });
}

/** The same for a program that nothing can stand in for. */
export async function runRequired(program: string, args: readonly string[], run: Run): Promise<string> {
  const output = await runProgram(program, args, run);
  if (output === undefined) throw new KubedeltaError(`cannot ${run.task}: ${program} is not on PATH`);
  return output;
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
