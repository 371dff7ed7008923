import { once } from "node:events";
import { fstatSync, writeFileSync } from "node:fs";
import type { InputProblem } from "../object/manifest.js";
import { inert } from "../render/text/inert.js";
import type { RenderOptions } from "../render/text/style.js";
import { describeProblem } from "../render/text/summary-text.js";

export type ColorChoice = "auto" | "always" | "never";

const WRITE_SIZE = 65_536;
const NARROWEST = 60;

export function renderOptions(color: ColorChoice): RenderOptions {
  const { isTTY, columns } = process.stdout;
  const automatic = isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return {
    color: color === "auto" ? automatic : color === "always",
    width: isTTY && columns ? Math.max(columns, NARROWEST) : undefined,
  };
}

/** Node takes a short write to a file for a whole one, so a disk that fills up would cut the output off in silence. */
export function noticeShortWrites(): void {
  const { fd } = process.stdout;
  if (!fstatSync(fd).isFile()) return;
  process.stdout._write = (chunk: Buffer, _encoding, done) => {
    try {
      writeFileSync(fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/** Writes to standard output no faster than it is read. */
export async function writeOutput(pieces: Iterable<string>): Promise<void> {
  let pending = "";
  for (const piece of pieces) {
    pending += piece;
    if (pending.length < WRITE_SIZE) continue;
    if (!process.stdout.write(pending)) await once(process.stdout, "drain");
    pending = "";
  }
  if (pending !== "") await new Promise((resolve) => process.stdout.write(pending, resolve));
}

export function printProblems(problems: readonly InputProblem[]): void {
  for (const problem of problems) process.stderr.write(`${describeProblem(problem)}\n`);
}

/** Runs `work` with a spinner that shows its last message, where standard error is a terminal and `wanted` holds. */
export async function withProgress<T>(
  wanted: boolean,
  work: (onProgress: ((message: string) => void) | undefined, pause: () => void) => Promise<T>,
): Promise<T> {
  if (!wanted || !process.stderr.isTTY || process.env.TERM === "dumb" || "CI" in process.env)
    return work(undefined, () => {});
  const { default: createSpinner } = await import("yocto-spinner");
  const spinner = createSpinner({ stream: process.stderr });
  let isOver = false;
  try {
    return await work(
      (message) => {
        // A spinner that started again would keep the process alive.
        if (isOver) return;
        if (spinner.isSpinning) spinner.text = inert(message);
        else spinner.start(inert(message));
      },
      () => spinner.stop(),
    );
  } finally {
    isOver = true;
    spinner.stop();
  }
}

/** Asks on standard error. Anything but a yes is a no, and so is the end of the input. */
export async function ask(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  process.stderr.write(`${question} [y/N] `);
  const input = createInterface({ input: process.stdin });
  const { value } = await input[Symbol.asyncIterator]().next();
  input.close();
  if (!process.stdin.isTTY)
    process.stderr.write(value === undefined ? "\nThere is nobody to ask: --yes skips the question.\n" : "\n");
  return /^\s*y(?:es)?\s*$/i.test(value ?? "");
}

/** Whether someone is about to type the input, which a spinner would overwrite. */
export function readsKeyboard(files: readonly string[]): boolean {
  return files.includes("-") && process.stdin.isTTY === true;
}

/** On a terminal a long report would scroll the problems away. In a pipe, the reader may end the run early. */
export async function writeWithProblems(pieces: Iterable<string>, problems: readonly InputProblem[]): Promise<void> {
  if (!process.stdout.isTTY) printProblems(problems);
  await writeOutput(pieces);
  if (process.stdout.isTTY) printProblems(problems);
}
