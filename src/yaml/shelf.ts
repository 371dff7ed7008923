// A parsed document takes several times the memory of its text, and the text several times that of its deflated form.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { CRD_KIND } from "../object/identity.js";
import { getKey, isObject, type Json, type JsonDraft, type JsonObject, setKey } from "../object/json.js";
import { parseJson, stringifyJson } from "../object/json-text.js";
import { latestMemoized, memoized } from "../object/memoized.js";
import type { Document } from "./documents.js";
import { parseYaml } from "./parse.js";

/** Larger pages deflate no better, and take longer to get one document from. */
const PAGE_BYTES = 32 << 10;
const PLACE = Symbol("place");

/** The texts of some documents, one after another. */
class Page {
  private parts: Buffer[] = [];
  private deflated: Uint8Array | undefined;
  size = 0;

  add(text: string): void {
    const bytes = Buffer.from(text);
    this.parts.push(bytes);
    this.size += bytes.length;
  }

  deflate(): void {
    // A Buffer would keep the whole of the block that it was cut from.
    this.deflated = new Uint8Array(deflateRawSync(Buffer.concat(this.parts), { level: 1 }));
    this.parts = [];
  }

  text(start: number, end: number): string {
    const bytes = this.deflated ? inflated(this.deflated) : Buffer.concat(this.parts);
    return bytes.toString("utf8", start, end);
  }
}

/**
 * Gives documents that equal those put on it, but hold only their scalars and `metadata`. Reading another field parses
 * the text again, which is cheap for a reader that finishes one document before it takes the next.
 */
export class Shelf {
  private page = new Page();

  put(document: Document): Document {
    if ("fault" in document || document.repeats) return document;
    const { text, firstLine, value } = document;
    // Text that starts so may have been read as JSON, and each item of a List would cost a parse of all.
    if (!isObject(value) || value.items !== undefined || /^\s*\{/.test(text)) return document;
    // Each custom resource is held against every CRD, which would be parsed again each time.
    if (value.kind === CRD_KIND.kind) return document;
    const { page } = this;
    const start = page.size;
    page.add(text);
    if (page.size >= PAGE_BYTES) {
      page.deflate();
      this.page = new Page();
    }
    return new Shelved(value, firstLine, page, start, page.size);
  }
}

class Shelved {
  readonly value: JsonObject;

  constructor(
    parsed: JsonObject,
    readonly firstLine: number,
    private readonly page: Page,
    private readonly start: number,
    private readonly end: number,
  ) {
    this.value = thinned(parsed, this);
  }

  get text(): string {
    return this.page.text(this.start, this.end);
  }
}

const inflated = latestMemoized((content: Uint8Array) => inflateRawSync(content));
const parsedAgain = latestMemoized(({ text }: Shelved) => parseYaml(text) as JsonObject);

function thinned(parsed: JsonObject, place: Shelved): JsonObject {
  const thin: JsonDraft = {};
  for (const [key, field] of Object.entries(parsed)) {
    if (key === "metadata" || typeof field !== "object") setKey(thin, key, detached(field));
    else Object.defineProperty(thin, key, descriptorOf(key));
  }
  return Object.defineProperty(thin, PLACE, { value: place });
}

/** A string that was cut from a text keeps all of that text in memory. */
function detached(value: Json): Json {
  return parseJson(stringifyJson(value));
}

/** One descriptor for each key lets V8 give all objects of a kind the same shape. */
const descriptorOf = memoized(
  (key: string): PropertyDescriptor => ({
    enumerable: true,
    get(this: { readonly [PLACE]: Shelved }): Json | undefined {
      return getKey(parsedAgain(this[PLACE]), key);
    },
  }),
);
