import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const VERSION = process.env.KUBEDELTA_TEST_KUBERNETES ?? "1.34.3";
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "kubedelta", `kubernetes-${VERSION}`);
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
  if (!findBinaries() && folderWith("micromamba", PATH)) {
    const packages = [`kubernetes-server=${VERSION}`, `kubernetes-client=${VERSION}`, "etcd"];
    const args = ["create", "--yes", "--quiet", "--prefix", CACHE, "--override-channels", "--channel", "conda-forge"];
    execFileSync("micromamba", [...args, ...packages], { stdio: ["ignore", 2, 2] });
  }
  return findBinaries();
}

export const NO_BINARIES =
  "etcd, kube-apiserver and kubectl were not found. Put them on PATH or in KUBEBUILDER_ASSETS, or install micromamba.";
