import { gunzipSync } from "node:zlib";
import { digString, isObject, type JsonObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";

export const RECORD_NAME = /^sh\.helm\.release\.v1\.(.+)\.v(\d+)$/;
const LARGEST_RECORD = 64 << 20;

/** JSON, in gzip unless it is very old, in base64. A Secret adds its own base64. A string is a clause that says what is wrong. */
export function decodeRecord(record: JsonObject): JsonObject | string {
  try {
    const stored = digString(record, "data", "release") ?? "";
    const encoded = record.kind === "Secret" ? Buffer.from(stored, "base64").toString() : stored;
    const bytes = Buffer.from(encoded, "base64");
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    const json = isGzip ? gunzipSync(bytes, { maxOutputLength: LARGEST_RECORD }) : bytes;
    const body = parseJson(json.toString());
    return isObject(body) && typeof body.name === "string" ? body : "is damaged";
  } catch (error) {
    // The error's own message would quote the text.
    const isTooLarge = (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";
    return isTooLarge ? `unpacks to more than ${LARGEST_RECORD >> 20} MiB` : "is damaged";
  }
}
