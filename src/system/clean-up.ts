import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const pending = new Set<() => void>();

/** Gives a function that runs `work`, which also runs if the process exits or is interrupted first. */
export function cleanUp(work: () => void): () => void {
  function run(): void {
    if (!pending.delete(run)) return;
    if (pending.size === 0) listen("off");
    work();
  }
  if (pending.size === 0) listen("prependListener");
  pending.add(run);
  return run;
}

export function temporaryFolder(purpose: string): { readonly folder: string; readonly remove: () => void } {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `kubedelta-${purpose}-`)));
  return { folder, remove: cleanUp(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 })) };
}

function listen(method: "prependListener" | "off"): void {
  process[method]("exit", runAll);
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

function runAll(): void {
  for (const run of pending) run();
}

/** A program with a handler of its own ends in its own time. Otherwise the signal must still end the process. */
function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  runAll();
  process.kill(process.pid, signal);
}
