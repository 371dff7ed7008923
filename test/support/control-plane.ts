import { execFile, spawn } from "node:child_process";
import { generateKeyPairSync, randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request as httpsRequest } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseJson, stringifyJson } from "../../src/object/json-text.js";
import { installBinaries, NO_BINARIES } from "./binaries.js";

/** `admin` may do anything. The others may do nothing until a test binds a role to them. */
const USERS = ["admin", "reader", "viewer", "limited"];

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;
export type ControlPlaneOptions = Parameters<typeof launchControlPlane>[0];

/** Starts a real etcd and kube-apiserver on loopback, and waits until they are ready. */
export async function startControlPlane(options?: ControlPlaneOptions) {
  return (await launchControlPlane(options)).ready();
}

/** Starts the programs, and does not wait for them. Later flags override earlier ones. */
export async function launchControlPlane({ flags = [] as string[], serviceAccountAdmission = false } = {}) {
  const binaries = installBinaries();
  if (!binaries) throw new Error(NO_BINARIES);
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-control-plane-"));
  const file = (name: string) => join(folder, name);
  const [etcdUrl, peerUrl, url] = (await freePorts(3)).map(
    (port, i) => `${i < 2 ? "http" : "https"}://127.0.0.1:${port}`,
  );
  const tokens = Object.fromEntries(USERS.map((user) => [user, randomUUID()]));
  const rows = USERS.map((user) => `${tokens[user]},${user},${user}${user === "admin" ? ",system:masters" : ""}\n`);
  writeFileSync(file("tokens.csv"), rows.join(""));
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(file("sa.key"), privateKey.export({ type: "sec1", format: "pem" }));

  const log = openSync(file("log"), "a");
  const children = [
    [
      binaries.etcd,
      `--data-dir=${file("etcd")}`,
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      "--unsafe-no-fsync",
    ],
    [
      binaries.apiserver,
      `--etcd-servers=${etcdUrl}`,
      `--cert-dir=${folder}`,
      `--secure-port=${new URL(url).port}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--token-auth-file=${file("tokens.csv")}`,
      "--authorization-mode=RBAC",
      "--service-cluster-ip-range=10.96.0.0/16",
      `--service-account-key-file=${file("sa.key")}`,
      `--service-account-signing-key-file=${file("sa.key")}`,
      "--service-account-issuer=https://127.0.0.1",
      "--allow-privileged",
      // A webhook's Service is then reached by its endpoints, never by a cluster IP that some real network may route.
      "--enable-aggregator-routing",
      // No controller runs to make each namespace's default account, without which this plugin refuses Pods.
      ...(serviceAccountAdmission ? [] : ["--disable-admission-plugins=ServiceAccount"]),
      ...flags,
    ],
  ].map(([program, ...args]) => spawn(program, args, { stdio: ["ignore", log, log] }));
  const running = () => children.filter((child) => child.exitCode === null && child.signalCode === null);
  const kill = () => {
    for (const child of running()) child.kill("SIGKILL");
  };
  process.once("exit", kill);

  // An idle connection goes before the server would drop it under a request.
  const agent = new Agent({ keepAlive: true, timeout: 30_000 });
  const caFile = file("apiserver.crt");
  let ca: Buffer | undefined;

  /** One request as `admin`. The reply's body is parsed where it is JSON. */
  async function request(method: string, path: string, body?: unknown, contentType = "application/json") {
    const headers = { authorization: `Bearer ${tokens.admin}`, "content-type": contentType };
    const sent = httpsRequest(url + path, { method, agent, ca, headers });
    const [reply] = await once(sent.end(body === undefined ? undefined : stringifyJson(body)), "response");
    const text = Buffer.concat(await reply.toArray()).toString();
    const warnings = (reply.headersDistinct.warning ?? []).map((header) => JSON.parse(header.slice("299 - ".length)));
    return {
      status: reply.statusCode,
      body: reply.headers["content-type"]?.includes("json") ? parseJson(text) : text,
      warnings,
    };
  }

  function kubeconfigFor(user: string) {
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "test",
      clusters: [{ name: "test", cluster: { server: url, "certificate-authority": caFile } }],
      users: [{ name: user, user: { token: tokens[user] } }],
      contexts: [{ name: "test", context: { cluster: "test", user } }],
    };
    writeFileSync(file(`${user}.kubeconfig`), JSON.stringify(config));
    return file(`${user}.kubeconfig`);
  }
  const kubeconfig = kubeconfigFor("admin");

  /** Runs the real kubectl as `admin`. It does not throw on a non-zero exit. */
  function kubectl(args: string[], input = "") {
    return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const all = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${file("cache")}`, ...args];
      const child = execFile(binaries.kubectl, all, { maxBuffer: 2 ** 30 }, (_, stdout, stderr) =>
        resolve({ code: child.exitCode ?? -1, stdout, stderr }),
      );
      child.stdin.on("error", () => {}).end(input);
    });
  }

  /**
   * Starts the real kube-controller-manager, with only these controllers. Install CRDs first: it learns of new kinds
   * only every 30 s.
   */
  function startControllers(controllers: string[], moreFlags: string[] = []) {
    const args = [
      `--kubeconfig=${kubeconfig}`,
      `--controllers=${controllers.join(",")}`,
      "--leader-elect=false",
      "--secure-port=0",
      `--flex-volume-plugin-dir=${file("volume-plugins")}`,
      "--horizontal-pod-autoscaler-sync-period=1s",
      "--kube-api-qps=1000",
      "--kube-api-burst=1000",
      ...moreFlags,
    ];
    children.push(spawn(join(binaries.folder, "kube-controller-manager"), args, { stdio: ["ignore", log, log] }));
  }

  function startScheduler() {
    const args = [`--kubeconfig=${kubeconfig}`, "--leader-elect=false", "--secure-port=0"];
    children.push(spawn(join(binaries.folder, "kube-scheduler"), args, { stdio: ["ignore", log, log] }));
  }

  async function stop() {
    const exits = running().map((child) => once(child, "exit"));
    agent.destroy();
    kill();
    await Promise.all(exits);
    process.off("exit", kill);
    rmSync(folder, { recursive: true, force: true });
  }

  /** Ends the API server without warning. etcd goes on. */
  async function killApiServer() {
    const exit = once(children[1], "exit");
    children[1].kill("SIGKILL");
    await exit;
  }

  /** Holds etcd still, with its connections open, until the function that this gives is called. */
  function freezeEtcd() {
    children[0].kill("SIGSTOP");
    return () => void children[0].kill("SIGCONT");
  }

  /** Starts it again, on the same port and with the same data. */
  async function restartApiServer() {
    const [program, ...args] = children[1].spawnargs;
    children[1] = spawn(program, args, { stdio: ["ignore", log, log] });
    await untilReady();
  }

  async function untilReady() {
    await waitFor("the API server to be ready", async () => {
      if (running().length < children.length) throw new Error(readFileSync(file("log"), "utf8").slice(-2000));
      try {
        ca = readFileSync(caFile);
        const replies = await Promise.all(
          ["/readyz", "/api/v1/namespaces/default"].map((path) => request("GET", path)),
        );
        return replies.every(({ status }) => status === 200);
      } catch {
        return false;
      }
    });
  }

  async function ready() {
    try {
      await untilReady();
    } catch (error) {
      await stop();
      throw error;
    }
    return {
      serverVersion: (await request("GET", "/version")).body.gitVersion,
      url,
      etcdUrl,
      folder,
      caFile,
      tokens,
      binaries,
      kubeconfig,
      kubeconfigFor,
      request,
      kubectl,
      startControllers,
      startScheduler,
      killApiServer,
      freezeEtcd,
      restartApiServer,
      stop,
    };
  }

  return { folder, pids: children.map(({ pid }) => pid), ready };
}

export async function waitFor(what: string, condition: () => Promise<boolean> | boolean, seconds = 120) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(100)) {
    if (await condition()) return;
  }
  throw new Error(`Gave up waiting for ${what} after ${seconds} s`);
}

/** Below the range from which the system gives ports to connections, one of which could take ours before it is used. */
export async function freePorts(count: number) {
  const ports = new Set<number>();
  while (ports.size < count) {
    const port = randomInt(10_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").then(
      () => true,
      () => false,
    );
    if (!isFree) continue;
    await once(server.close(), "close");
    ports.add(port);
  }
  return [...ports];
}
