import { strictEqual } from "node:assert";
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { UpgradeReport } from "../src/report/upgrade-report.js";
import { widget, widgetCrd } from "../test/support/widgets.js";
import { timeKubedelta } from "./measure.js";

const OBJECTS = 100_000;
const TARGET_MEGABYTES = 500;
const FIELDS = Array.from({ length: 50 }, (_, index) => `setting${index}`);

/** The memory that checking 100,000 objects takes, all of them affected: from a server, and from a snapshot of it. */
export async function benchImpact(): Promise<boolean> {
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-bench-"));
  const [kubeconfig = "", next = "", snapshot = ""] = ["kubeconfig", "new.json", "snapshot"].map((name) =>
    join(folder, name),
  );
  const server = createServer((request, response) => {
    const body = answer(new URL(request.url ?? "", "http://127.0.0.1"));
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  }).listen(0, "127.0.0.1");
  try {
    await once(server, "listening");
    writeFileSync(next, JSON.stringify(crdWith({ maximum: 5 })));
    writeFileSync(kubeconfig, JSON.stringify(configFor((server.address() as AddressInfo).port)));
    const cluster = `--kubeconfig=${kubeconfig}`;
    await timeKubedelta(["snapshot", next, cluster, "--custom-resources", `--output-file=${snapshot}`], 0);
    console.log(`impact: ${OBJECTS} objects, ${(statSync(snapshot).size / 1e6).toFixed(0)} MB of JSON`);
    let met = true;
    for (const [label, flag] of Object.entries({
      "from a server  ": cluster,
      "from a snapshot": `--live=${snapshot}`,
    })) {
      const { stdout, seconds, peakMegabytes } = await timeKubedelta(["upgrade", next, flag, "-o=json"], 1);
      strictEqual((JSON.parse(stdout) as UpgradeReport).crds[0]?.impact?.affectedCount, OBJECTS);
      console.log(
        `  ${label}   ${seconds.toFixed(1)} s, ${peakMegabytes.toFixed(0)} MB (target: under ${TARGET_MEGABYTES})`,
      );
      met &&= peakMegabytes < TARGET_MEGABYTES;
    }
    return met;
  } finally {
    server.close();
    rmSync(folder, { recursive: true });
  }
}

function crdWith(bounds: object): object {
  const texts = Object.fromEntries(FIELDS.map((name) => [name, { type: "string" }]));
  return widgetCrd({ ...texts, size: { type: "integer", ...bounds } });
}

/** It stands in for an API server, which would take many minutes to fill. */
function answer({ pathname, searchParams }: URL): object | undefined {
  if (pathname === "/api/v1") return { kind: "APIResourceList", resources: [] };
  if (pathname === "/apis/apiextensions.k8s.io/v1") {
    const crds = { name: "customresourcedefinitions", kind: "CustomResourceDefinition", namespaced: false };
    return { kind: "APIResourceList", resources: [{ ...crds, verbs: ["get", "list"] }] };
  }
  if (pathname.endsWith("/widgets.example.com")) return crdWith({});
  if (pathname !== "/apis/example.com/v1/widgets") return undefined;
  const start = Number(searchParams.get("continue"));
  const end = Math.min(start + Number(searchParams.get("limit")), OBJECTS);
  const items = Array.from({ length: end - start }, (_, offset) => stored(start + offset));
  return { metadata: { continue: end < OBJECTS ? String(end) : "" }, items };
}

function stored(index: number): object {
  const spec = { size: 9, ...Object.fromEntries(FIELDS.map((name) => [name, `value of ${name} in ${index}`])) };
  const fieldsV1 = { "f:spec": Object.fromEntries(Object.keys(spec).map((name) => [`f:${name}`, {}])) };
  const managedFields = [{ manager: "deployer", operation: "Apply", apiVersion: "example.com/v1", fieldsV1 }];
  const object = widget(`widget-${index}`, spec);
  return { ...object, metadata: { ...object.metadata, managedFields } };
}

function configFor(port: number): object {
  return {
    "current-context": "bench",
    clusters: [{ name: "bench", cluster: { server: `http://127.0.0.1:${port}` } }],
    users: [{ name: "bench", user: {} }],
    contexts: [{ name: "bench", context: { cluster: "bench", user: "bench" } }],
  };
}
