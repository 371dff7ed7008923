import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** Swaps a file's content in one step, through any symbolic link, and keeps its mode and owner. */
export function replaceFile(name: string, before: Uint8Array, after: Uint8Array): void {
  const path = realpathSync(name);
  const current = readFileSync(path);
  // The same file may be named twice.
  if (current.equals(after)) return;
  if (!current.equals(before)) throw new Error("it changed after it was read");
  // A rename would get past a file that is read-only.
  accessSync(path, constants.W_OK);
  const { mode, uid, gid } = statSync(path);
  const draft = join(dirname(path), `.kubedelta-${randomUUID()}.tmp`);
  try {
    writeFileSync(draft, after, { flag: "wx", mode: 0o600, flush: true });
    keepOwner(draft, uid, gid);
    chmodSync(draft, mode & 0o7777);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

function keepOwner(path: string, uid: number, gid: number): void {
  try {
    chownSync(path, uid, gid);
  } catch (error) {
    // Only root may give a file away.
    if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
  }
}
