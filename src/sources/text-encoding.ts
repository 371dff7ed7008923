/** Decodes a file as kubectl does: UTF-16 after its byte order mark, else UTF-8. Invalid bytes become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const startsWith = (...mark: number[]): boolean => mark.every((byte, index) => buffer[index] === byte);
  if (startsWith(0xff, 0xfe)) return new TextDecoder("utf-16le").decode(buffer);
  if (startsWith(0xfe, 0xff)) return new TextDecoder("utf-16be").decode(buffer);
  return buffer.toString("utf8", startsWith(0xef, 0xbb, 0xbf) ? 3 : 0);
}
