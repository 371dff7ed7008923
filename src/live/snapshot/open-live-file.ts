import { startsLikeSnapshot } from "../../manifests/snapshot-mark.js";
import { KubedeltaError } from "../../object/errors.js";
import type { JsonObject } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import { LARGEST_INPUT } from "../../system/read-bytes.js";
import { decodeText } from "../../system/text-encoding.js";
import { linesOf, type OpenFile, openFile } from "./file-bytes.js";
import { IN_MEMORY, type LineStore, lineStoreFor, parsedStore } from "./line-store.js";
import { readSnapshot } from "./read-snapshot.js";
import { snapshotSource } from "./snapshot-source.js";

export interface LiveFileOptions {
  /** For a caller that will read every object of a snapshot: the part of each that it needs. */
  readonly slim?: (object: JsonObject) => JsonObject;
  readonly snapshotKey?: string | undefined;
}

/** Reads a snapshot or a plain list, whichever the file is. `-` is standard input. */
export async function openLiveFile(path: string, options: LiveFileOptions = {}): Promise<LiveSource> {
  const name = path === "-" ? "<stdin>" : path;
  const file = await openFile(path);
  if (!startsLikeSnapshot(file.head)) return readPlainList(file, name);
  const store = storeFor(path, file, options);
  try {
    const snapshot = await readSnapshot(linesOf(file, name), name, store);
    return snapshotSource(snapshot, name, store, options.snapshotKey);
  } catch (error) {
    store.close();
    throw error;
  }
}

function storeFor(path: string, { encoding }: OpenFile, { slim }: LiveFileOptions): LineStore {
  if (slim) return parsedStore(slim);
  // Offsets count bytes of UTF-8, so a file in another encoding cannot be read again by them.
  return encoding === "utf-8" ? lineStoreFor(path) : IN_MEMORY;
}

async function readPlainList(file: OpenFile, name: string): Promise<LiveSource> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file.chunks) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST_INPUT) {
      throw new KubedeltaError(`${name} is too large for a plain list: use kubedelta snapshot, whose format streams`);
    }
  }
  const { listSource } = await import("./list-source.js");
  return listSource(decodeText(Buffer.concat(chunks)), name);
}
