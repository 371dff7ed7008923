import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { CLI } from "../cli/run.js";
import { waitFor } from "../support/control-plane.js";

/** Runs the built `serve` for one test, out of reach of any real kubeconfig. */
export async function startReplica(cwd: string, args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [CLI, "serve", ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...env },
  });
  const exited = once(child, "close");
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", (line) => lines.push(line));
  const logs = (message: RegExp) =>
    lines.flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : [])).filter((one) => message.test(one.message));

  async function until(what: string, condition: () => unknown) {
    const holds = async () => {
      if (child.exitCode !== null) throw new Error(`serve ended with ${child.exitCode}`);
      return Boolean(await condition());
    };
    await waitFor(what, holds, 60).catch((error) => Promise.reject(new Error([error.message, ...lines].join("\n"))));
  }
  async function logged(message: RegExp) {
    await until(`the log entry ${message}`, () => logs(message).length > 0);
    return logs(message)[0];
  }

  const { port } = new URL((await logged(/^listening/)).url);
  const get = (path: string, headers = {}) => fetch(`http://127.0.0.1:${port}${path}`, { headers });
  async function metric(series: string) {
    const line = (await (await get("/metrics")).text()).split("\n").find((one) => one.startsWith(`${series} `));
    return line && Number(line.slice(series.length));
  }
  async function stop() {
    child.kill("SIGTERM");
    return (await exited)[0];
  }
  return { lines, logs, logged, until, get, metric, stop };
}

/** Writes a new certificate for loopback into `mount`, by the swap of links with which the kubelet updates a Secret. */
export function mountCertificate(mount: string, generation: string) {
  const folder = join(mount, `..${generation}`);
  mkdirSync(folder, { recursive: true });
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -out tls.crt -keyout tls.key";
  const names = ["-subj", `/CN=${generation}`, "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...request.split(" "), ...names], { cwd: folder, stdio: "ignore" });
  symlinkSync(`..${generation}`, join(mount, "..next"));
  renameSync(join(mount, "..next"), join(mount, "..data"));
  for (const name of ["tls.crt", "tls.key"]) {
    symlinkSync(`..data/${name}`, join(mount, "..next"));
    renameSync(join(mount, "..next"), join(mount, name));
  }
  return readFileSync(join(mount, "tls.crt"));
}
