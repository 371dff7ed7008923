import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Makes the chart of an earlier revision ready to render. False when there was no chart at `then`. */
export function preparePastChart(now: string, then: string): boolean {
  if (!existsSync(then)) return false;
  if (!statSync(then).isDirectory()) return true;
  if (!existsSync(join(then, "Chart.yaml"))) return false;
  lendDependencies(now, then);
  return true;
}

/** The archives in `charts/` are seldom committed. Today's will do where the lock is the same and none is built from a folder. */
function lendDependencies(now: string, then: string): void {
  const lockName = existsSync(join(then, "Chart.lock")) ? "Chart.lock" : "Chart.yaml";
  if (!existsSync(join(now, lockName)) || !existsSync(join(now, "charts"))) return;
  const lock = readFileSync(join(now, lockName), "utf8");
  if (lock !== readFileSync(join(then, lockName), "utf8") || lock.includes("file://")) return;
  mkdirSync(join(then, "charts"), { recursive: true });
  if (readdirSync(join(then, "charts")).some(isArchive)) return;
  for (const name of readdirSync(join(now, "charts")).filter(isArchive))
    copyFileSync(join(now, "charts", name), join(then, "charts", name));
}

function isArchive(name: string): boolean {
  return name.endsWith(".tgz");
}
