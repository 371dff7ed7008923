import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { newSnapshotKey } from "../../src/live/snapshot/snapshot-key.js";
import { createSnapshotWriter } from "../../src/live/snapshot/snapshot-writer.js";
import { found } from "../../src/object/live-source.js";
import { digestRelease } from "../../src/tools/helm/release-digests.js";
import { diffAgainst, parseLines } from "../support/offline.js";

const KEY = "a key that is long enough";
const SECRETS = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };
const DEPLOYMENTS = { apiVersion: "apps/v1", kind: "Deployment", plural: "deployments", namespaced: true };
const MARKS = {
  labels: { "app.kubernetes.io/managed-by": "Helm" },
  annotations: { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "shop" },
};

function deployment(ports: number[], names: string[], metadata = {}) {
  const container = {
    name: "web",
    image: "web:1",
    ports: ports.map((containerPort) => ({ containerPort })),
    env: names.map((name) => ({ name, value: "the same" })),
  };
  const labels = { app: "web" };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web", namespace: "shop", ...metadata },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container] } } },
  };
}

function record(revision: number, status: string, object) {
  const body = { name: "web", manifest: JSON.stringify(object), config: { token: "a Helm value" } };
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: `sh.helm.release.v1.web.v${revision}`, namespace: "shop", labels: { owner: "helm", status } },
    data: { release: btoa(gzipSync(JSON.stringify(body)).toString("base64")) },
  };
}

/** The deployed manifest has items that are still live, and items that someone has removed. A later upgrade failed. */
async function saved({ includeSecrets = false, key = undefined }) {
  let text = "";
  const write = async (part) => {
    text += part;
  };
  const info = { name: "prod", serverVersion: "v1.34.3", defaultNamespace: "shop" };
  const digestKey = newSnapshotKey(key);
  const writer = createSnapshotWriter(write, info, includeSecrets, digestKey && { key: digestKey, digestRelease });
  await writer.objects([
    record(1, "superseded", deployment([], [])),
    record(2, "deployed", deployment([80, 81, 82], ["GONE", "LEAVES", "STAYS"])),
    record(3, "failed", deployment([80], ["FOREIGN"])),
    deployment([83, 81, 80], ["STAYS", "FOREIGN", "LEAVES"], MARKS),
  ]);
  for (const resource of [SECRETS, DEPLOYMENTS]) {
    await writer.resource(resource, found(resource));
    await writer.list(resource, "shop", found(1));
  }
  await writer.finish();
  return text;
}

const NEXT = [deployment([80], ["STAYS"])];
const HELM = { release: "web", snapshotKey: KEY };

it("removes the list items that left the chart, wherever they have moved, as with the record itself", async () => {
  const exact = await diffAgainst(await saved({ includeSecrets: true }), NEXT, HELM);
  const { resources } = await diffAgainst(await saved({ key: KEY }), NEXT, HELM);
  expect(resources).toEqual(exact.resources);
  const removed = resources[0].changes.filter(({ op }) => op === "remove").map(({ path }) => path);
  expect(removed).toEqual([expect.stringContaining("LEAVES"), expect.stringContaining("containerPort=81")]);
});

it("keeps no value of a record, and no sign of which are equal", async () => {
  const text = await saved({ key: KEY });
  expect(text).not.toMatch(/GONE|a Helm value|token/);
  const kept = JSON.stringify(parseLines(text).flatMap(({ digests }) => digests?.release.objects ?? []));
  const digests = kept.match(/[\w+/]{22}==/g);
  expect(digests.length).toBeGreaterThan(10);
  expect(new Set(digests).size).toBe(digests.length);
});
