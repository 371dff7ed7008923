import { noteWork } from "../object/workload.js";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

const BYTE_ORDER_MARK = "\ufeff";

/** kubectl's rule: UTF-16 after its byte order mark, and UTF-8 otherwise. */
export function encodingOf(bytes: Uint8Array): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return "utf-8";
}

/** The text of a file, without its byte order mark. Invalid bytes become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  noteWork(bytes.length);
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** The reverse of `decodeText`: in the encoding, and with the byte order mark, of `model`. */
export function encodeLike(model: Uint8Array, text: string): Buffer {
  const encoding = encodingOf(model);
  const marked = BYTE_ORDER_MARK + text;
  if (encoding === "utf-16le") return Buffer.from(marked, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(marked, "utf16le").swap16();
  const hasMark = model[0] === 0xef && model[1] === 0xbb && model[2] === 0xbf;
  return Buffer.from(hasMark ? marked : text);
}
