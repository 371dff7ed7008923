import { ok } from "node:assert";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dump } from "js-yaml";
import { DIFF_SHAPES } from "./growth/diff-shapes.js";
import type { Shape } from "./growth/shape.js";
import { UPGRADE_SHAPES } from "./growth/upgrade-shapes.js";
import { type Run, timeKubedelta } from "./measure.js";

const FACTOR = 10;
const TARGET = 12;

/** How the processor time grows when one dimension of the input does. It needs no cluster. */
export async function benchGrowth(): Promise<boolean> {
  const shapes = [...DIFF_SHAPES, ...UPGRADE_SHAPES];
  const width = Math.max(...shapes.map(({ name }) => name.length));
  console.log(`growth: processor time for ${FACTOR} times the input (target: at most ${TARGET} times)`);
  let met = true;
  for (const shape of shapes) {
    const small = await runAt(shape, shape.size);
    const large = await runAt(shape, shape.size * FACTOR);
    ok(small.stdout !== large.stdout, `${shape.name}: the report does not depend on the size`);
    const ratio = large.cpuSeconds / small.cpuSeconds;
    const times = `${small.cpuSeconds.toFixed(2)} s for ${shape.size}, then ${large.cpuSeconds.toFixed(2)} s`;
    console.log(`  ${shape.name.padEnd(width)} ${ratio.toFixed(1).padStart(5)} times (${times})`);
    met &&= ratio <= TARGET;
  }
  return met;
}

async function runAt(shape: Shape, size: number): Promise<Run> {
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-bench-"));
  try {
    for (const [name, documents] of Object.entries(shape.files(size))) {
      const texts = documents.map((document) => dump(document, { noRefs: true }));
      writeFileSync(join(folder, name), texts.join("---\n"));
    }
    return await timeKubedelta(shape.args, shape.exitCode, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
