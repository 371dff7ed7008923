// What a run says when it ends for want of memory.

/** What V8 throws when one string, list or map outgrows it. */
const OUTGROWN = /^(?:Invalid (?:string|array) length|(?:Map|Set) maximum size exceeded|Cannot create a string longer)/;

let unfinished: (() => string) | undefined;

/** For a command that writes: what the user must know if it ends here. */
export function ifHeapRunsOut(describe: () => string): void {
  unfinished = describe;
}

/** Our words for an error that only says that something is too large for V8. */
export function whyOutgrown(error: unknown): string | undefined {
  if (!(error instanceof Error) || !OUTGROWN.test(error.message)) return undefined;
  return withUnfinished("a text or list grew larger than Node can hold. Split the input, and run on each part");
}

export function outOfMemory(limit: number): string {
  const megabytes = Math.round(limit / 2 ** 20);
  const advice = `Allow more, as with NODE_OPTIONS=--max-old-space-size=${2 * megabytes}, or split the input`;
  return withUnfinished(`out of memory: this run needs more than Node's heap of ${megabytes} MB. ${advice}`);
}

function withUnfinished(message: string): string {
  return unfinished ? `${message}.\n${unfinished()}` : message;
}
