import type { Json } from "../object/json.js";
import { cached } from "../object/memoized.js";
import { afterSpaces, LINE_BREAK } from "./scan.js";

/** The value of a key, on the lines below it. */
interface Block {
  /** Whole lines, with the blank lines and comments that follow. */
  readonly text: string;
  readonly depth: number;
  readonly value: Json;
}

interface Position {
  readonly text: string;
  at: number;
  indent: number;
}

/** Each is compared with the text, so a key with very many different values must not keep them all. */
const BLOCKS_OF_A_KEY = 64;
/** A line that starts like this is part of the block, or may be. */
const UNCLEAR_START = "\n#-";

/**
 * The blocks that were read so far, in any document. Where the same lines stand under the same key again, they are not
 * read, and both places share one value. Most of a CRD is such a copy: of its last release, or of an embedded type.
 */
export class KnownBlocks {
  private readonly byIndent: Map<string, Block[]>[] = [];

  /** The blocks that stood under such a key. */
  under(key: string, indent: number): Block[] {
    this.byIndent[indent] ??= new Map();
    return cached(this.byIndent[indent], key, () => []);
  }
}

/** Moves past the block that starts at the cursor, which is at the start of a line, if it is one of these. */
export function recall(blocks: readonly Block[], cursor: Position, indent: number, depth: number): Json | undefined {
  const { text, at } = cursor;
  for (const block of blocks) {
    const end = at + block.text.length;
    if (end >= text.length || text.charCodeAt(end - 1) !== LINE_BREAK || block.depth < depth) continue;
    const next = afterSpaces(text, end);
    const endsThere = next - end <= indent && !UNCLEAR_START.includes(text.charAt(next));
    if (!endsThere || text.slice(at, end) !== block.text) continue;
    cursor.at = next;
    cursor.indent = next - end;
    return block.value;
  }
  return undefined;
}

/** Keeps the block that was read from `start` to the line of the cursor. */
export function remember(blocks: Block[], cursor: Position, start: number, depth: number, value: Json): void {
  if (cursor.indent < 0) return;
  if (blocks.length === BLOCKS_OF_A_KEY) blocks.shift();
  blocks.push({ text: cursor.text.slice(start, cursor.at - cursor.indent), depth, value });
}
