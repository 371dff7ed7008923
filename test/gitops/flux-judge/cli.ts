// Runs the real `flux diff ks`. It prints only a summary, so a relay on loopback notes each dry run and its answer.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { parseJson, stringifyJson } from "../../../src/object/json-text.js";
import { scratchFolder, writeFiles } from "../../plan/support.js";
import { findTool } from "../../support/binaries.js";

export const APPLY = "application/apply-patch+yaml";
const ATTEMPTS = 10;

/** When a dry run fails, the CLI begins to exit before it prints, so a busy machine can lose its output. */
function isWhole({ verdicts, dryRuns }) {
  return [...dryRuns].every(([name, { status }]) => status !== 201 || verdicts.has(name));
}

export async function startFlux(plane) {
  let dryRuns = new Map();
  const relay = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const sent = text ? parseJson(text) : undefined;
    const answer = await plane.request(request.method, request.url, sent, request.headers["content-type"]);
    if (request.method === "PATCH") dryRuns.set(sent.metadata.name, { sent, ...answer });
    response.writeHead(answer.status, { "content-type": "application/json" });
    response.end(stringifyJson(answer.body));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const home = scratchFolder();
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "relay",
    clusters: [{ name: "relay", cluster: { server: `http://127.0.0.1:${relay.address().port}` } }],
    contexts: [{ name: "relay", context: { cluster: "relay" } }],
  };
  writeFiles(home, { kubeconfig: JSON.stringify(config) });

  /** `verdicts` has the word that Flux prints for an object, and `dryRuns` what it sent and got. Both are by name. */
  async function diff(kustomization: string, manifests) {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const result = await runOnce(kustomization, manifests);
      if (isWhole(result)) return result;
    }
    throw new Error(`In ${ATTEMPTS} runs, Flux never printed all that it would create`);
  }

  async function runOnce(kustomization: string, manifests) {
    dryRuns = new Map();
    writeFiles(home, { "source/all.yaml": documents(manifests) });
    const args = ["diff", "ks", kustomization, "--path=source", "--progress-bar=false", "--kube-api-qps=1000"];
    const options = { cwd: home, env: { HOME: home, KUBECONFIG: join(home, "kubeconfig") }, maxBuffer: 2 ** 28 };
    const { stdout, stderr } = await new Promise((resolve) => {
      execFile(join(findTool("flux"), "flux"), args, options, (_, stdout, stderr) => resolve({ stdout, stderr }));
    });
    const lines = stdout.matchAll(/^► \S+\/(\S+) (created|drifted|skipped|deleted)$/gm);
    const verdicts = new Map([...lines].map(([, name, verdict]) => [name, verdict]));
    return { verdicts, dryRuns, stderr };
  }

  return { diff, stop: () => relay.close() };
}

export const documents = (manifests) => manifests.map((manifest) => `---\n${stringifyJson(manifest)}\n`).join("");
