import { onTestFinished } from "vitest";
import { launchServe } from "./running.js";

/** Runs the built `serve` for one test. */
export async function startReplica(cwd: string, args: string[], env: Record<string, string> = {}) {
  const replica = await launchServe(cwd, args, env);
  onTestFinished(() => void replica.child.kill("SIGKILL"));
  return replica;
}
