import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { waitFor } from "../support/control-plane.js";

const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));

export type Running = Awaited<ReturnType<typeof startServe>>;

/** Runs the built `serve` on a free port of loopback, until it is ready. */
export async function startServe(cwd: string, args: string[], env: Record<string, string> = {}) {
  const serve = await launchServe(cwd, ["--listen=0", ...args], env);
  await serve.logged("ready", 180);
  return serve;
}

/** The same, until it listens. It is out of reach of any real kubeconfig. */
export async function launchServe(cwd: string, args: string[], env: Record<string, string>) {
  const child = spawn(process.execPath, [CLI, "serve", ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, TMPDIR: cwd, ...env },
  });
  const exited = once(child, "close");
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", (line) => lines.push(line));
  const logs = (message: string | RegExp) =>
    lines
      .flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []))
      .filter((one) => (typeof message === "string" ? one.message === message : message.test(one.message)));

  async function until(what: string, condition: () => unknown, seconds = 60) {
    const holds = async () => {
      if (child.exitCode !== null) throw new Error(`serve ended with ${child.exitCode}`);
      return Boolean(await condition());
    };
    await waitFor(what, holds, seconds).catch((error) => {
      throw new Error([error.message, ...lines.slice(-30)].join("\n"));
    });
  }
  async function logged(message: string | RegExp, seconds = 60) {
    await until(`the log entry ${message}`, () => logs(message).length > 0, seconds).catch((error) => {
      kill();
      throw error;
    });
    return logs(message)[0];
  }

  const url = `http://127.0.0.1:${new URL((await logged("listening")).url).port}`;
  const authorization = env.KUBEDELTA_TOKEN ? { authorization: `Bearer ${env.KUBEDELTA_TOKEN}` } : {};
  /** Unlike `fetch`, this may set the Host header. */
  async function get(path: string, headers: Record<string, string | undefined> = authorization, method = "GET") {
    const [reply] = await once(request(url + path, { headers, method, agent: false }).end(), "response");
    return { status: reply.statusCode, headers: reply.headers, text: Buffer.concat(await reply.toArray()).toString() };
  }
  const json = async (name: string) => JSON.parse((await get(`/api/v1/${name}`)).text);
  const entry = async (name: string) => (await json("diff")).resources.find((one) => one.name === name);
  async function metric(series: string) {
    const line = (await get("/metrics")).text.split("\n").find((one) => one.startsWith(`${series} `));
    return line === undefined ? undefined : Number(line.slice(series.length));
  }
  async function stop() {
    child.kill("SIGTERM");
    process.off("exit", kill);
    return (await exited)[0];
  }
  return { child, lines, logs, logged, until, get, json, entry, metric, stop };
}

export function scratch(): string {
  return mkdtempSync(join(tmpdir(), "kubedelta-serve-"));
}

/** Writes in one step, so that no poll sees half a file. */
export function put(folder: string, name: string, content: unknown): void {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, typeof content === "string" ? content : JSON.stringify(content));
  renameSync(`${path}.new`, path);
}

/** Commits these files and all else in the folder, which becomes a repository if it is none. Gives the commit. */
export function commit(folder: string, files: Record<string, unknown>): string {
  for (const [name, content] of Object.entries(files)) put(folder, name, content);
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder },
      encoding: "utf8",
      stdio: "pipe",
    });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "--message=change");
  return git("rev-parse", "HEAD").trim();
}

export function configMap(name: string, value: string, namespace = "default") {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace }, data: { value } };
}
