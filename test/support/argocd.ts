import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe } from "vitest";
import { freeFormCrd } from "../gitops/objects.js";
import { ARGOCD_TOOLS, findTool } from "./binaries.js";
import { type ControlPlane, waitFor } from "./control-plane.js";
import { untilCrdsServed } from "./crds.js";
import { describeLive } from "./live.js";

const SANDBOX = fileURLToPath(new URL("argocd-sandbox.js", import.meta.url));
const API = "/apis/argoproj.io/v1alpha1/namespaces/argocd";
const IN_CLUSTER = "https://kubernetes.default.svc";
const MERGE_PATCH = "application/merge-patch+json";
const REFRESH = "argocd.argoproj.io/refresh";
// The sandbox has a network of its own, where these ports are always free.
const REDIS = "--redis=127.0.0.1:6379";
const CLIENT_FLAGS = ["--namespace=argocd", "--repo-server-plaintext"];
const REPO_SERVER = "127.0.0.1:8081";
// Its probes would take the repo server's port.
const APPLICATION_SET_FLAGS = [`--argocd-repo-server=${REPO_SERVER}`, "--probe-addr=127.0.0.1:8091"];

export type Argocd = Awaited<ReturnType<typeof startArgocd>>;

export interface ArgocdOptions {
  /** The data of argocd-cm. */
  settings?: Record<string, string>;
  /** Runs the ApplicationSet controller in place of the application controller, so that nothing is deployed. */
  applicationSets?: boolean;
}

/** A suite with a control plane and an Argo CD of its own. Both are usable inside tests and hooks. */
export function describeArgocd(
  name: string,
  suite: (argocd: Argocd, plane: ControlPlane) => void,
  options?: ArgocdOptions,
) {
  describe.skipIf(!ARGOCD_TOOLS.every(findTool))("with Argo CD", () => {
    describeLive(name, (plane) => {
      const argocd = {} as Argocd;
      beforeAll(async () => {
        Object.assign(argocd, await startArgocd(plane, options));
      });
      afterAll(() => argocd.stop?.());
      suite(argocd, plane);
    });
  });
}

/** Starts Argo CD's real application controller and repo server, for the namespace argocd. It reads `file://` repositories. */
async function startArgocd(plane: ControlPlane, { settings = {}, applicationSets }: ArgocdOptions = {}) {
  await install(plane, settings);
  // Argo CD deletes hooks and prunes in the foreground, which only the garbage collector finishes.
  plane.startControllers(["garbagecollector"]);
  const sandbox = await startSandbox(plane, applicationSets);

  async function send(method: string, path: string, body?: object, contentType?: string) {
    const reply = await plane.request(method, `${API}/${path}`, body, contentType);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.body.message}`);
    return reply.body;
  }
  const get = (name: string) => send("GET", `applications/${name}`);
  const patch = (name: string, body: object) => send("PATCH", `applications/${name}`, body, MERGE_PATCH);

  /** Gives the Application once it meets the condition. */
  async function until(name: string, what: string, condition: (application) => unknown) {
    let application = await get(name);
    const holds = async () => {
      if (!sandbox.isRunning()) throw new Error("Argo CD has ended");
      application = await get(name);
      return Boolean(condition(application));
    };
    await waitFor(`${name} ${what}`, holds, 60).catch((error) => {
      throw new Error([error.message, JSON.stringify(application.status), sandbox.log().slice(-3000)].join("\n"));
    });
    return application;
  }

  /** A project that may deploy anything anywhere. */
  function addProject(name: string, spec = {}, labels = {}) {
    const everything = {
      sourceRepos: ["*"],
      destinations: [{ server: "*", namespace: "*" }],
      clusterResourceWhitelist: [{ group: "*", kind: "*" }],
    };
    return send("POST", "appprojects", argoObject("AppProject", { name, labels }, { ...everything, ...spec }));
  }

  /** An Application that deploys to the namespace of its own name. It resolves when Argo CD has compared it. */
  async function addApplication(name: string, spec: object) {
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name } });
    const usual = { project: "default", destination: { server: IN_CLUSTER, namespace: name } };
    await send("POST", "applications", argoObject("Application", { name }, { ...usual, ...spec }));
    return refresh(name);
  }

  /** Has Argo CD fetch the newest commit and compare it. */
  async function refresh(name: string) {
    const isDone = ({ metadata }) => !metadata.annotations?.[REFRESH];
    // The first comparison may come before the repo server listens.
    return onceConnected(async () => {
      await patch(name, { metadata: { annotations: { [REFRESH]: "hard" } } });
      return until(name, "to be refreshed", isDone);
    });
  }

  /** Waits for the operation to end, and gives its state. */
  async function finished(name: string) {
    const hasEnded = ({ operation, status }) => !operation && status.operationState?.finishedAt;
    return (await until(name, "to end its operation", hasEnded)).status.operationState;
  }

  /**
   * For an operation that no window holds back any more. Argo CD may have judged it by a cached project, or as an
   * automated one, and tries again only when the Application is next refreshed.
   */
  async function finishedPastWindows(name: string) {
    const isReleased = async () => !(await refresh(name)).operation;
    await waitFor(`${name} to pass its windows`, isReleased, 60);
    return finished(name);
  }

  /** What `argocd app sync` does. It resolves when the status shows the result. */
  async function sync(name: string, operation = {}) {
    await patch(name, { operation: { sync: operation }, status: { operationState: null } });
    const state = await finished(name);
    await refresh(name);
    return state;
  }

  /** The Applications that the controller makes of an ApplicationSet, or else the error that it reports. */
  async function generate(applicationSet) {
    const { name } = applicationSet.metadata;
    await send("POST", "applicationsets", applicationSet);
    let condition: { status: string; message: string } | undefined;
    const isReconciled = async () => {
      if (!sandbox.isRunning()) throw new Error("Argo CD has ended");
      const { status } = await send("GET", `applicationsets/${name}`);
      condition = status?.conditions?.find(({ type }) => type === "ErrorOccurred");
      if (!condition?.message.includes("connection refused")) return condition !== undefined;
      const annotations = { "argocd.argoproj.io/application-set-refresh": "true" };
      await send("PATCH", `applicationsets/${name}`, { metadata: { annotations } }, MERGE_PATCH);
      return false;
    };
    await waitFor(`${name} to be reconciled`, isReconciled, 60).catch((error) => {
      throw new Error([error.message, sandbox.log().slice(-3000)].join("\n"));
    });
    const { items } = await send("GET", "applications");
    const applications = items.filter(({ metadata }) => metadata.ownerReferences?.[0].name === name);
    return { applications, error: condition?.status === "True" ? condition.message : undefined };
  }

  /**
   * The controller writes the answer to its own status patch into its cache. That can hide an operation or a refresh
   * that was asked for just then, until the Application is next written.
   */
  let unseen = new Set<string>();
  async function remindOfRequests() {
    const { items } = await send("GET", "applications");
    const waiting = items.filter(
      ({ metadata, operation, status }) => metadata.annotations?.[REFRESH] || (operation && !status?.operationState),
    );
    const names: string[] = waiting.map(({ metadata }) => metadata.name);
    const overdue = names.filter((name) => unseen.has(name));
    unseen = new Set(names);
    for (const name of overdue) await patch(name, { metadata: { annotations: { reminder: randomUUID() } } });
  }
  // A reminder that fails, as when the server stops, is only a missed one.
  const reminders = setInterval(() => remindOfRequests().catch(() => {}), 2000);

  function stop() {
    clearInterval(reminders);
    return sandbox.stop();
  }

  await addProject("default");
  return {
    get,
    patch,
    patchProject: (name: string, body: object) => send("PATCH", `appprojects/${name}`, body, MERGE_PATCH),
    until,
    addProject,
    addApplication,
    generate,
    refresh,
    finished,
    finishedPastWindows,
    sync,
    log: sandbox.log,
    stop,
  };
}

async function onceConnected(compare: () => Promise<{ status }>) {
  let application = await compare();
  const isConnected = async () => {
    if (!JSON.stringify(application.status.conditions ?? []).includes("connection refused")) return true;
    application = await compare();
    return false;
  };
  await waitFor("the repo server", isConnected, 60);
  return application;
}

function argoObject(kind: string, metadata: object, spec: object) {
  return { apiVersion: "argoproj.io/v1alpha1", kind, metadata, spec };
}

async function install(plane: ControlPlane, settings: Record<string, string>) {
  const metadata = (name: string) => ({ name, namespace: "argocd", labels: { "app.kubernetes.io/part-of": "argocd" } });
  const applicationSetCrd = freeFormCrd("argoproj.io", "v1alpha1", "ApplicationSet");
  Object.assign(applicationSetCrd.spec.versions[0], { subresources: { status: {} } });
  const objects = [
    applicationSetCrd,
    ...["Application", "AppProject"].map((kind) => freeFormCrd("argoproj.io", "v1alpha1", kind)),
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "argocd" } },
    { apiVersion: "v1", kind: "ConfigMap", metadata: metadata("argocd-cm"), data: settings },
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: metadata("argocd-secret"),
      stringData: { "server.secretkey": randomUUID() },
    },
  ];
  const { code, stderr } = await plane.kubectl(["apply", "-f-"], objects.map((one) => JSON.stringify(one)).join("\n"));
  if (code !== 0) throw new Error(stderr);
  await untilCrdsServed(plane);
}

/**
 * The controller serves metrics on every address, and no flag changes that. So all of Argo CD runs in a network
 * namespace that has only loopback, and reaches the API server through a Unix socket.
 */
async function startSandbox(plane: ControlPlane, applicationSets?: boolean) {
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-argocd-"));
  const file = (name: string) => join(folder, name);
  mkdirSync(file("plugins"));
  const apiPort = Number(new URL(plane.url).port);
  const relay = createServer((client) => pipeline(client, connect(apiPort, "127.0.0.1"), client, () => {}));
  await once(relay.listen(file("api.sock")), "listening");

  const component = (name: string, ...args: string[]) => ({
    path: join(findTool("argocd"), "argocd"),
    args,
    env: { ARGOCD_BINARY_NAME: name },
  });
  const programs = [
    { path: join(findTool("redis"), "redis-server"), args: ["--bind", "127.0.0.1", "--save", ""] },
    component("argocd-repo-server", REDIS, "--disable-tls"),
    applicationSets
      ? component("argocd-applicationset-controller", ...CLIENT_FLAGS, ...APPLICATION_SET_FLAGS)
      : component("argocd-application-controller", REDIS, ...CLIENT_FLAGS, `--repo-server=${REPO_SERVER}`),
  ];
  const env = {
    PATH: [findTool("helm3"), findTool("kustomize"), process.env.PATH].filter(Boolean).join(":"),
    HOME: folder,
    TMPDIR: folder,
    KUBECONFIG: plane.kubeconfig,
    ARGOCD_FAKE_IN_CLUSTER: "true",
    ARGOCD_GPG_ENABLED: "false",
    ARGOCD_ASK_PASS_SOCK: file("ask-pass.sock"),
    ARGOCD_PLUGINSOCKFILEPATH: file("plugins"),
    ARGOCD_SYNC_WAVE_DELAY: "0",
    // Each apply parses OpenAPI documents, and so leaves much garbage.
    GOGC: "400",
  };
  const isolation = ["--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--die-with-parent"];
  const setting = JSON.stringify({ apiPort, apiSocket: file("api.sock"), programs });
  const log = openSync(file("log"), "a");
  const child = spawn(join(findTool("bubblewrap"), "bwrap"), [...isolation, process.execPath, SANDBOX, setting], {
    cwd: folder,
    env,
    stdio: ["ignore", log, log],
  });
  const exit = once(child, "exit");

  async function stop() {
    child.kill("SIGKILL");
    await exit;
    relay.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  return {
    isRunning: () => child.exitCode === null && child.signalCode === null,
    log: () => readFileSync(file("log"), "utf8"),
    stop,
  };
}
