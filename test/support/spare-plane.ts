// A control plane takes seconds to start, and tests spend much of their time waiting. So the next file's plane starts
// while this file runs. Each file still gets one that nothing has touched.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { launchControlPlane } from "./control-plane.js";

/** Its input closes when the worker ends, which vitest brings about by a signal, so that no exit handler runs. */
const CLEAR_AWAY = 'read -r _; kill -KILL "$@"; rm -rf "$0"';

let spare: Awaited<ReturnType<typeof launchSpare>> | undefined;
let isFirst = true;

/** A ready control plane with the usual flags. */
export async function takeControlPlane() {
  const launched = await (spare?.take() ?? launchControlPlane());
  // A run of one file has no use for a spare.
  spare = isFirst ? undefined : await launchSpare();
  isFirst = false;
  return launched.ready();
}

async function launchSpare() {
  const launched = await launchControlPlane();
  const args = ["-c", CLEAR_AWAY, launched.folder, ...launched.pids.map(String)];
  const keeper = spawn("sh", args, { stdio: ["pipe", "ignore", "ignore"] });
  const exit = once(keeper, "exit");
  async function take() {
    keeper.kill("SIGKILL");
    await exit;
    return launched;
  }
  return { take };
}
