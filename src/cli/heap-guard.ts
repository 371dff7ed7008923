// A full heap ends Node with a crash dump, which no handler can catch. So the run looks at the heap as it works, and ends first.
import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import { mostValuesIn, watchWorkload } from "../object/workload.js";

/** Shares of the heap. V8 itself gives up when it keeps collecting and more than 0.8 stays in use. */
const SHARES = { startsDebugger: 0.25, collects: 0.86, ends: 0.78 };
/** The most bytes that parsing makes of one character. */
const BYTES_PER_CHARACTER = 32;
/** The bytes of a parsed value, about. The worst take under three times as many, which a debugger leaves room for. */
const BYTES_PER_VALUE = 24;
/** A text may take two bytes for each character, and must fit beside a copy of itself. */
const TEXT_ROOM = 4;

const load = createRequire(import.meta.url);
const v8 = (): typeof import("node:v8") => load("node:v8");

/** `end` gets the size of the heap in bytes, and must end the process. */
export function guardHeap(end: (limit: number) => void): void {
  let knownLimit: number | undefined;
  let isDebugged = false;
  watchWorkload((next) => {
    knownLimit ??= heapLimit();
    const limit = knownLimit;
    const used = usedBytes();
    const length = typeof next === "string" ? next.length : next;
    const isFull = used > limit * SHARES.collects && liveBytes() > limit * SHARES.ends;
    if (isFull || length * TEXT_ROOM > limit || (typeof next === "string" && hasTooManyValues(next, limit))) end(limit);
    if (isDebugged || used + length * BYTES_PER_CHARACTER < limit * SHARES.startsDebugger) return;
    isDebugged = true;
    if (process.features.inspector) startDebugger(() => end(limit));
  });
}

/** V8's own figure includes the space for new objects, which is most of it when a small heap was asked for. */
function heapLimit(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(" ");
  const megabytes = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=([1-9]\d*)/g)].at(-1)?.[1];
  return megabytes === undefined ? v8().getHeapStatistics().heap_size_limit : Number(megabytes) * 2 ** 20;
}

/** New objects have a space of their own, and most are garbage. */
function usedBytes(): number {
  const spaces = v8()
    .getHeapSpaceStatistics()
    .filter(({ space_name }) => space_name !== "new_space");
  return spaces.reduce((sum, { space_used_size }) => sum + space_used_size, 0);
}

function liveBytes(): number {
  v8().setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
  return v8().getHeapStatistics().used_heap_size;
}

/** Parsing is a single step, with no look in between. */
function hasTooManyValues(text: string, limit: number): boolean {
  return text.length * BYTES_PER_VALUE > limit && mostValuesIn(text) * BYTES_PER_VALUE > limit;
}

/**
 * For a step that passes the limit between two looks. Under a debugger, V8 then allows four times the heap, and pauses.
 * This one is within the process and opens no port. It takes some 50 ms to start, which only a large run pays.
 */
function startDebugger(onFull: () => void): void {
  const { Session } = load("node:inspector") as typeof import("node:inspector");
  const session = new Session();
  session.connect();
  session.on("Debugger.paused", ({ params }) => {
    if (params.reason === "OOM") onFull();
  });
  // A pause at the entry of a function with closures crashes V8. In ignored scripts, it goes on to the next look instead.
  session.on("Debugger.scriptParsed", ({ params: { scriptId } }) => {
    session.post("Debugger.setBlackboxedRanges", { scriptId, positions: [{ lineNumber: 0, columnNumber: 0 }] });
  });
  session.post("Debugger.enable");
}
