// Real charts, a real chart repository and a real OCI registry, all in scratch folders and on loopback.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { RepoTree } from "../../src/system/repo-tree.js";

export const USER = "reader";
export const PASSWORD = "open-sesame";
/** With bcrypt's lowest cost, since the registry checks it for each request. */
const PASSWORD_HASH = "$2b$04$abcdefghijklmnopqrstuuXcjcm5avyCiJoD2uS24xa2lb6fjMB3G";
export const hasRegistry = spawnSync("docker-registry", ["--version"]).status === 0;

export async function helm(...args: string[]) {
  const { stdout, stderr } = await promisify(execFile)("helm", args);
  return stdout + stderr;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export function treeAt(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const listed = entries.map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  return new RepoTree(folder, listed);
}

/** Serves the archives in `folder`, and records each request. With `isPrivate`, only to USER. */
export async function startChartRepository(folder: string, isPrivate = false) {
  const login = `Basic ${Buffer.from(`${USER}:${PASSWORD}`).toString("base64")}`;
  const requests: { file: string; hasLogin: boolean }[] = [];
  const server = createServer(({ url = "", headers }, response) => {
    const file = join(folder, basename(url));
    requests.push({ file: basename(url), hasLogin: headers.authorization !== undefined });
    if (isPrivate && headers.authorization !== login) response.writeHead(401).end();
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as { port: number };
  return { url: `http://127.0.0.1:${port}`, requests, stop: () => server.close() };
}

/** It serves only USER. */
export async function startRegistry(folder: string) {
  const config = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: join(folder, "data") } },
    http: { addr: "127.0.0.1:0" },
    auth: { htpasswd: { realm: "charts", path: join(folder, "htpasswd") } },
  };
  writeFiles(folder, { "config.yaml": JSON.stringify(config), htpasswd: `${USER}:${PASSWORD_HASH}` });
  const child = spawn("docker-registry", ["serve", join(folder, "config.yaml")], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const host = await new Promise<string>((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
      const address = /listening on (127\.0\.0\.1:\d+)"/.exec(log)?.[1];
      if (address) resolve(address);
    });
    child.on("exit", () => reject(new Error(`docker-registry ended: ${log}`)));
  });
  return { host, stop: () => child.kill() };
}
