import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export interface Run {
  readonly seconds: number;
  readonly stdout: string;
  /** Only for kubedelta. */
  readonly peakMegabytes: number;
  /** User and system time. Only for kubedelta. */
  readonly cpuSeconds: number;
}

const CLI = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const RESOURCE_USAGE = fileURLToPath(new URL("./resource-usage.cjs", import.meta.url));

/** Times a process from its start to its exit. @throws when it exits with another code than `expectedCode`. */
export async function timeProcess(
  program: string,
  args: readonly string[],
  expectedCode: number,
  cwd?: string,
): Promise<Run> {
  // Node parses extra certificates at every start, used or not.
  const env = { ...process.env, KUBECTL_EXTERNAL_DIFF: undefined, NODE_EXTRA_CA_CERTS: undefined };
  const start = performance.now();
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  const outputs = Promise.all(child.stdio.slice(1).map((stream) => text(stream as Readable)));
  const [code] = await once(child, "close");
  const seconds = (performance.now() - start) / 1000;
  const [stdout = "", stderr = "", usageText] = await outputs;
  if (code !== expectedCode) {
    throw new Error(`${program} exited with ${code}, not ${expectedCode}:\n${stderr || stdout.slice(-2000)}`);
  }
  if (!usageText) return { seconds, stdout, peakMegabytes: Number.NaN, cpuSeconds: Number.NaN };
  const usage: NodeJS.ResourceUsage = JSON.parse(usageText);
  const peakMegabytes = (usage.maxRSS * 1024) / 1e6;
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { seconds, stdout, peakMegabytes, cpuSeconds };
}

export function timeKubedelta(args: readonly string[], expectedCode: number, cwd?: string): Promise<Run> {
  return timeProcess(process.execPath, ["--require", RESOURCE_USAGE, CLI, ...args], expectedCode, cwd);
}

export function medianSeconds(runs: readonly Run[]): number {
  return runs.map(({ seconds }) => seconds).sort((a, b) => a - b)[runs.length >> 1] ?? Number.NaN;
}

export function describeRuns(runs: readonly Run[]): string {
  return `${medianSeconds(runs).toFixed(2)} s (runs: ${runs.map(({ seconds }) => seconds.toFixed(2)).join(", ")})`;
}

export function peakOf(runs: readonly Run[]): number {
  return Math.max(...runs.map(({ peakMegabytes }) => peakMegabytes));
}

/** The runs of each contender. They take turns, so that a busy moment of the machine hits them alike. */
export async function inTurns(
  contenders: readonly ((round: number) => Promise<Run> | undefined)[],
  rounds = 5,
): Promise<Run[][]> {
  const runs = contenders.map((): Run[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const run = await contender(round);
      if (run) runs[index]?.push(run);
    }
  }
  return runs;
}
