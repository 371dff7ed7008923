import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const VERSION = process.env.KUBEDELTA_TEST_KUBERNETES ?? "1.34.3";
const CACHES = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "kubedelta");
const CACHE = join(CACHES, `kubernetes-${VERSION}`);
const PATH = (process.env.PATH ?? "").split(delimiter).filter(Boolean);

const folderWith = (name: string, folders: string[]) => folders.find((folder) => existsSync(join(folder, name)));

/** etcd, kube-apiserver and kubectl: from KUBEBUILDER_ASSETS, PATH or an earlier install. Undefined without them. */
export function findBinaries() {
  const folders = [process.env.KUBEBUILDER_ASSETS ?? "", ...PATH, join(CACHE, "bin")].filter(Boolean);
  const home = folderWith("kube-apiserver", folders);
  if (!home) return undefined;
  // The kubectl beside the server has its version; one earlier on PATH may not.
  const [etcd, kubectl] = ["etcd", "kubectl"].map((name) => folderWith(name, [home, ...folders]));
  if (!etcd || !kubectl) return undefined;
  return {
    folder: home,
    apiserver: join(home, "kube-apiserver"),
    etcd: join(etcd, "etcd"),
    kubectl: join(kubectl, "kubectl"),
  };
}

/** Like `findBinaries`, but installs them from conda-forge when they are missing and micromamba is there. */
export function installBinaries() {
  if (!findBinaries()) install(CACHE, [`kubernetes-server=${VERSION}`, `kubernetes-client=${VERSION}`, "etcd"]);
  return findBinaries();
}

export const NO_BINARIES =
  "etcd, kube-apiserver and kubectl were not found. Put them on PATH or in KUBEBUILDER_ASSETS, or install micromamba.";

function install(prefix: string, packages: string[]) {
  if (!folderWith("micromamba", PATH)) return;
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  execFileSync("micromamba", [...args, ...packages], { stdio: ["ignore", 2, 2] });
}

const TOOLS = {
  helm3: { program: "helm", from: "kubernetes-helm", version: "3.19.0" },
  helm4: { program: "helm", from: "kubernetes-helm", version: "4.2.0" },
  kustomize: { program: "kustomize", from: "kustomize", version: "5.8.1" },
  argocd: { program: "argocd", from: "argocd-cli", version: "3.4.3" },
  flux: { program: "flux", from: "flux", version: "2.8.8" },
  redis: { program: "redis-server", from: "redis-server", version: "8.8.0" },
  bubblewrap: { program: "bwrap", from: "bubblewrap", version: "0.11.1" },
  prometheus: { program: "prometheus", from: "prometheus", version: "2.34.0" },
};
export type Tool = keyof typeof TOOLS;

/** Argo CD runs in a network namespace, which only Linux has. */
export const ARGOCD_TOOLS: Tool[] = ["argocd", "redis", "bubblewrap"];

const prefixOf = (tool: Tool) => join(CACHES, `${TOOLS[tool].program}-${TOOLS[tool].version}`);

/** The folder with this version of the tool. PATH does not count, since it can hold only one Helm. */
export function findTool(tool: Tool) {
  return folderWith(TOOLS[tool].program, [join(prefixOf(tool), "bin")]);
}

/** Installs the tools that are missing, where micromamba is there. True when all are found. */
export function installTools() {
  const all = Object.keys(TOOLS) as Tool[];
  const tools = all.filter((tool) => process.platform === "linux" || !ARGOCD_TOOLS.includes(tool));
  for (const tool of tools)
    if (!findTool(tool)) install(prefixOf(tool), [`${TOOLS[tool].from}=${TOOLS[tool].version}`]);
  return tools.every(findTool);
}

export const NO_TOOLS = `Helm 3, Helm 4, Kustomize, Argo CD and Prometheus were not all found in ${CACHES}. Install micromamba.`;
