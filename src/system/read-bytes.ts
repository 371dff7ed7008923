import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { LimitError } from "../object/limits.js";

/** Just under the longest string that Node can hold. */
export const LARGEST_INPUT = 500 << 20;
const CHUNK_BYTES = 1 << 16;

/** A whole file, which may be a pipe or a device that never ends. @throws LimitError past `limit`. */
export function readBytes(path: string, limit = LARGEST_INPUT): Buffer {
  const fd = openSync(path, "r");
  try {
    const stats = fstatSync(fd);
    if (stats.size > limit) throw tooLarge("it", limit);
    if (stats.isFile()) return readFileSync(fd);
    const chunks: Buffer[] = [];
    const scratch = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let size = 0; size <= limit; ) {
      const length = readSync(fd, scratch);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(scratch.subarray(0, length)));
      size += length;
    }
    throw tooLarge("it", limit);
  } finally {
    closeSync(fd);
  }
}

/** @throws LimitError past the size of the largest file. */
export async function readStandardInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST_INPUT) throw tooLarge("standard input", LARGEST_INPUT);
  }
  return Buffer.concat(chunks);
}

function tooLarge(what: string, limit: number): LimitError {
  return new LimitError(`${what} is larger than ${limit >> 20} MiB`);
}
