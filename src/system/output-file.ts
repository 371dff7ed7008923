import { randomUUID } from "node:crypto";
import {
  createWriteStream,
  fchmodSync,
  fstatSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { KubedeltaError, messageOf } from "../object/errors.js";
import { cleanUp } from "./clean-up.js";

export interface Output {
  /** Resolves once the text is handed on, so that a slow reader slows the writer. */
  write(text: string): Promise<void>;
  commit(): Promise<void>;
  /** Leaves no trace of an output that was not committed. */
  close(): void;
}

const OWNER_ONLY = 0o600;
const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: "its directory does not exist",
  EACCES: "permission denied",
  EISDIR: "it is a directory",
  ENOSPC: "the disk is full",
  EPIPE: "the reader has gone",
};

/** A file that appears whole or not at all. Without a name, or with `-`, standard output. */
export function openOutput(file: string | undefined, ownerOnly: boolean): Output {
  if (file === undefined || file === "-") return standardOutput(ownerOnly);
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (!existing || existing.isFile()) {
      return replacement(
        existing ? realpathSync(file) : file,
        file,
        ownerOnly ? OWNER_ONLY : (existing?.mode ?? 0o666),
      );
    }
    // A FIFO or a device is written to, never replaced.
    if (ownerOnly && !existing.isDirectory()) throw notPrivate(file);
    return streamOutput(createWriteStream("", { fd: openSync(file, "w") }), file);
  } catch (error) {
    throw error instanceof KubedeltaError ? error : cannotWrite(file, error);
  }
}

export async function writeWhole(file: string, text: string, { ownerOnly = false } = {}): Promise<void> {
  const output = openOutput(file, ownerOnly);
  try {
    await output.write(text);
    await output.commit();
  } finally {
    output.close();
  }
}

function standardOutput(ownerOnly: boolean): Output {
  const name = "standard output";
  if (ownerOnly) {
    if (!fstatSync(1).isFile()) throw notPrivate(name);
    try {
      fchmodSync(1, OWNER_ONLY);
    } catch {
      throw notPrivate(name);
    }
  }
  const ignore = (): void => {};
  process.stdout.on("error", ignore);
  return {
    write: writerOf(process.stdout, name),
    commit: async () => {},
    close: () => process.stdout.off("error", ignore),
  };
}

function replacement(path: string, name: string, mode: number): Output {
  const draft = join(dirname(path), `.${basename(path).slice(0, 40)}.${randomUUID()}.tmp`);
  const fd = openSync(draft, "wx", mode & 0o777);
  const output = streamOutput(createWriteStream("", { fd }), name);
  const close = cleanUp(() => {
    output.close();
    rmSync(draft, { force: true });
  });
  return {
    write: output.write,
    async commit() {
      try {
        fsyncSync(fd);
        await output.commit();
        renameSync(draft, path);
      } catch (error) {
        throw cannotWrite(name, error);
      }
    },
    close,
  };
}

function streamOutput(stream: Writable, name: string): Output {
  // Each write reports its own failure.
  stream.on("error", () => {});
  return { write: writerOf(stream, name), commit: () => finished(stream.end()), close: () => stream.destroy() };
}

function writerOf(stream: Writable, name: string): Output["write"] {
  return (text) =>
    new Promise((resolve, reject) => {
      stream.write(text, (error) => (error ? reject(cannotWrite(name, stream.errored ?? error)) : resolve()));
    });
}

function cannotWrite(name: string, error: unknown): KubedeltaError {
  const cause = SYSTEM_ERRORS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
  return new KubedeltaError(`cannot write ${name}: ${cause}`);
}

function notPrivate(name: string): KubedeltaError {
  return new KubedeltaError(`Secret values go only into a file that nobody else can read, and ${name} is not one`);
}
