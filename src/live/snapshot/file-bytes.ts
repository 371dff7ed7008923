import { createReadStream } from "node:fs";
import { KubedeltaError } from "../../object/errors.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { decodeText, type Encoding, encodingOf } from "../../system/text-encoding.js";

const HEAD_BYTES = 256;
const NEWLINE = 0x0a;
const LONGEST_LINE = 64 << 20;

export interface OpenFile {
  /** The start of the text, decoded. */
  readonly head: string;
  /** All the bytes, from the first. */
  readonly chunks: AsyncIterable<Buffer>;
  readonly encoding: Encoding;
}

/** Opens a file, or `-` for standard input, and looks at its start. It reads each byte once, as a FIFO demands. */
export async function openFile(file: string): Promise<OpenFile> {
  const rest = readChunks(file);
  let start = Buffer.alloc(0);
  while (start.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield start;
      yield* rest;
    } finally {
      await rest.return(undefined);
    }
  }
  return { head: decodeText(start.subarray(0, HEAD_BYTES)), chunks: chunks(), encoding: encodingOf(start) };
}

async function* readChunks(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === "-" ? process.stdin : createReadStream(file, { highWaterMark: 1 << 20 });
  } catch (error) {
    throw new KubedeltaError(`cannot read ${file}: ${whyUnreadable(error)}`);
  }
}

/** Each line in UTF-8, without its line feed. */
export async function* linesOf({ chunks, encoding }: OpenFile, name: string): AsyncGenerator<Buffer> {
  const decoder = encoding === "utf-8" ? undefined : new TextDecoder(encoding);
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;
  let lineNumber = 1;
  for await (const raw of chunks) {
    const chunk = decoder ? Buffer.from(decoder.decode(raw, { stream: true })) : raw;
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      const part = chunk.subarray(from, end);
      yield unfinished.length > 0 ? Buffer.concat([...unfinished, part]) : part;
      unfinished = [];
      unfinishedBytes = 0;
      lineNumber++;
      from = end + 1;
    }
    if (from < chunk.length) unfinished.push(chunk.subarray(from));
    unfinishedBytes += chunk.length - from;
    if (unfinishedBytes > LONGEST_LINE)
      throw new KubedeltaError(`${name}:${lineNumber}: this line is longer than ${LONGEST_LINE >> 20} MiB`);
  }
  if (unfinished.length > 0) yield Buffer.concat(unfinished);
}
