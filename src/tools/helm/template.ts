import { readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join, relative, sep } from "node:path";
import { cached } from "../../object/memoized.js";
import { temporaryFolder } from "../../system/clean-up.js";
import { type Run, runRequired } from "../../system/programs.js";
import type { Capabilities } from "./capabilities.js";
import type { Lookups } from "./lookups.js";

/** Helm gets what it needs of the cluster from kubedelta, and neither credentials nor an address. */
export const ENVIRONMENT = {
  KUBECONFIG: devNull,
  HELM_DEBUG: "false",
  HELM_DRIVER: "",
  HELM_KUBEAPISERVER: "",
  HELM_KUBECAFILE: "",
  HELM_KUBECONTEXT: "",
  HELM_KUBETOKEN: "",
};

export function template(args: readonly string[], run: Run): Promise<string> {
  return runRequired("helm", ["template", ...args], { ...run, env: ENVIRONMENT });
}

/** Runs Helm with these arguments, and with these variables added to its environment. */
export type RunHelm = (args: readonly string[], env: Readonly<Record<string, string>>) => Promise<string>;

export function helmOnPath(run: Run): RunHelm {
  return (args, env) => runRequired("helm", args, { ...run, env });
}

/** `helm template`, with `lookup` answered from `lookups`. */
export async function templateWithLookups(
  args: readonly string[],
  helm: RunHelm,
  lookups: Lookups,
  capabilities: Capabilities,
): Promise<string> {
  const { openRelay } = await import("./lookup-relay.js");
  const { folder, remove } = temporaryFolder("lookup");
  const relay = await openRelay(lookups, capabilities);
  try {
    const kubeconfig = join(folder, "kubeconfig");
    writeFileSync(kubeconfig, kubeconfigFor(relay.url));
    // Helm 4 holds what it prints against the server, and prints nothing if that fails. It does not check files.
    const output = join(folder, "output");
    const flags = ["--dry-run=server", "--disable-openapi-validation", `--output-dir=${output}`];
    const env = { ...ENVIRONMENT, KUBECONFIG: kubeconfig, KUBECACHEDIR: folder, HELM_BURST_LIMIT: "10000" };
    return writtenDocuments(await helm(["template", ...flags, ...args], env), output);
  } finally {
    relay.close();
    remove();
  }
}

function kubeconfigFor(server: string): string {
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "relay",
    contexts: [{ name: "relay", context: { cluster: "relay" } }],
    clusters: [{ name: "relay", cluster: { server } }],
  });
}

/** What Helm would have printed. It logs a line for each document that it appends to a file, in the order of the apply. */
function writtenDocuments(log: string, output: string): string {
  const unread = new Map<string, string[]>();
  const files = [...log.matchAll(/^wrote (.+)$/gm)].map(([, file = ""]) => file);
  const documents = files.map((file, index) => {
    const heading = `---\n# Source: ${relative(output, file).replaceAll(sep, "/")}\n`;
    const rest = cached(unread, file, () => readFileSync(file, "utf8").split(heading).slice(1));
    const taken = rest.splice(0, files.includes(file, index + 1) ? 1 : rest.length);
    return taken.map((body) => heading + body).join("");
  });
  return documents.join("");
}
