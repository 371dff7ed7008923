// V8's optimizer is tuned for processes that run long. In a diff, inlining costs more time to compile than it saves.

/** With fewer, little is optimized, and loading `node:v8` is not repaid. */
const MANY_OBJECTS = 200;
/** With more, the run is long enough for V8's own settings. */
const VERY_MANY_OBJECTS = 5000;

let mayTune = false;

/** V8's flags hold for the whole process, so the command allows this and the library does not. */
export function allowTuning(): void {
  mayTune = true;
}

/** Call it once the cluster is open: Node's own modules load more slowly after a flag has changed. */
export async function tuneForObjects(count: number): Promise<void> {
  if (!mayTune || count < MANY_OBJECTS || count > VERY_MANY_OBJECTS) return;
  await stopInlining();
}

export async function stopInlining(): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--no-turbo-inlining");
}

/** Trades time for memory. By itself, V8 lets the heap grow to four times what is in use before it collects. */
export async function spareMemory(): Promise<void> {
  if (!mayTune) return;
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--heap-growing-percent=10");
  // What was parsed so far is kept, from which V8 would conclude that all that is parsed belongs in the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
}
