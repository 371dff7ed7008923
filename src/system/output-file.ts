import { randomUUID } from "node:crypto";
import {
  accessSync,
  constants,
  createWriteStream,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { KubedeltaError, messageOf } from "../object/errors.js";
import { cleanUp } from "./clean-up.js";

export interface Output {
  /** Resolves once the content is handed on, so that a slow reader slows the writer. */
  write(content: string | Uint8Array): Promise<void>;
  commit(): Promise<void>;
  /** Leaves no trace of an output that was not committed. */
  close(): void;
}

const OWNER_ONLY = 0o600;
const NEW_FILE_MODE = 0o666;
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
    return fileOutput(file, ownerOnly);
  } catch (error) {
    throw error instanceof KubedeltaError ? error : cannotWrite(file, error);
  }
}

export async function writeWhole(file: string, text: string, { ownerOnly = false } = {}): Promise<void> {
  await writeAndCommit(openOutput(file, ownerOnly), text);
}

/** Swaps the content of a file that still holds `before`, through any symbolic link, and keeps its mode and owner. */
export async function replaceFile(name: string, before: Uint8Array, after: Uint8Array): Promise<void> {
  const path = realpathSync(name);
  const current = readFileSync(path);
  // The same file may be named twice.
  if (current.equals(after)) return;
  if (!current.equals(before)) throw new Error("it changed after it was read");
  // A rename would get past a file that is read-only.
  accessSync(path, constants.W_OK);
  await writeAndCommit(replacement(path, name, OWNER_ONLY, statSync(path)), after);
}

async function writeAndCommit(output: Output, content: string | Uint8Array): Promise<void> {
  try {
    await output.write(content);
    await output.commit();
  } finally {
    output.close();
  }
}

function fileOutput(file: string, ownerOnly: boolean): Output {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (!existing) return replacement(file, file, ownerOnly ? OWNER_ONLY : NEW_FILE_MODE);
  if (existing.isFile()) return replacement(realpathSync(file), file, ownerOnly ? OWNER_ONLY : existing.mode);
  // A FIFO or a device is written to, never replaced.
  if (ownerOnly && !existing.isDirectory()) throw notPrivate(file);
  const fd = openSync(file, "w");
  return streamOutput(createWriteStream("", { fd }), file);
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

/** Writes a draft beside `path`, and renames it on commit. Until then it has `mode`, and then that of any `original`. */
function replacement(path: string, name: string, mode: number, original?: Stats): Output {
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
        if (original) copyPermissions(original, fd);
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

function copyPermissions({ uid, gid, mode }: Stats, fd: number): void {
  try {
    fchownSync(fd, uid, gid);
  } catch (error) {
    // Only root may give a file away.
    if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
  }
  fchmodSync(fd, mode & 0o7777);
}

function streamOutput(stream: Writable, name: string): Output {
  // Each write reports its own failure.
  stream.on("error", () => {});
  return { write: writerOf(stream, name), commit: () => finished(stream.end()), close: () => stream.destroy() };
}

function writerOf(stream: Writable, name: string): Output["write"] {
  return (content) =>
    new Promise((resolve, reject) => {
      stream.write(content, (error) => {
        if (error) reject(cannotWrite(name, stream.errored ?? error));
        else resolve();
      });
    });
}

function cannotWrite(name: string, error: unknown): KubedeltaError {
  const cause = SYSTEM_ERRORS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
  return new KubedeltaError(`cannot write ${name}: ${cause}`);
}

function notPrivate(name: string): KubedeltaError {
  return new KubedeltaError(`Secret values go only into a file that nobody else can read, and ${name} is not one`);
}
