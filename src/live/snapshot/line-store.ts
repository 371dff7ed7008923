import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { KubedeltaError } from "../../object/errors.js";
import { digObject, type Json, type JsonObject } from "../../object/json.js";

/** A line's bytes, or where they are in the file. */
type RawLine = Buffer | { readonly offset: number; readonly length: number };
export type KeptLine = RawLine | { readonly record: Json };

export function isInFile(line: KeptLine): boolean {
  return !Buffer.isBuffer(line) && "offset" in line;
}

/** Keeps the lines of a snapshot until they are wanted. */
export interface LineStore {
  keep(line: Buffer, offset: number, record: Json): KeptLine;
  text(line: RawLine): string;
  close(): void;
}

const LARGEST_IN_MEMORY = 32 << 20;

export const IN_MEMORY: LineStore = { keep: (line) => line, text: String, close() {} };

/**
 * For a reader that wants every object, and no integer beyond 2^53. It saves parsing each twice.
 * `slim` gives the part of an object to keep, so that the rest is garbage while that is still cheap.
 */
export function parsedStore(slim: (object: JsonObject) => JsonObject): LineStore {
  return {
    ...IN_MEMORY,
    keep(_line, _offset, record) {
      const object = digObject(record, "object");
      return { record: object ? { object: slim(object) } : record };
    },
  };
}

/** A large UTF-8 file is read again line by line, so its size costs no memory. A pipe can be read only once. */
export function lineStoreFor(path: string, largestInMemory = LARGEST_IN_MEMORY): LineStore {
  const stats = path === "-" ? undefined : statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size <= largestInMemory) return IN_MEMORY;
  const fd = openSync(path, "r");
  return {
    keep: ({ length }, offset) => ({ offset, length }),
    text(line) {
      if (Buffer.isBuffer(line)) return line.toString();
      const bytes = Buffer.allocUnsafe(line.length);
      readSync(fd, bytes, 0, line.length, line.offset);
      const { size, mtimeMs } = fstatSync(fd);
      if (size !== stats.size || mtimeMs !== stats.mtimeMs)
        throw new KubedeltaError(`${path} changed while it was read`);
      return bytes.toString();
    },
    close: () => closeSync(fd),
  };
}
