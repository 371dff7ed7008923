import { EventEmitter, once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { dump } from "js-yaml";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import { waitFor } from "../support/control-plane.js";
import { widgetCrd } from "../support/widgets.js";
import { create, kubeconfig, startFaultProxy } from "./loopback.js";

const SPACES = Array.from({ length: 6 }, (_, index) => `ahead-${index}`);
const COUNT = 48;
const CRD = widgetCrd(
  {},
  { group: "ahead.example.com", root: { properties: {}, "x-kubernetes-preserve-unknown-fields": true } },
);

/** The namespaces come one after another, so that the first batch holds too few for one list of all. */
function objectsAt(index, text) {
  const metadata = { name: `ahead-${index}`, namespace: SPACES[Math.floor(index / 9) % SPACES.length] };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { ...metadata, labels: { text } } },
    { apiVersion: "v1", kind: "Secret", metadata, stringData: { text } },
    { apiVersion: "ahead.example.com/v1", kind: "Widget", metadata, spec: { text } },
  ];
}

function collectionOf({ apiVersion, kind, metadata }) {
  const root = apiVersion === "v1" ? "api" : "apis";
  return `/${root}/${apiVersion}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s`;
}

/** A diff of files reads ahead. One of the same objects, given as values, does not, and is the judge. */
export function readAheadSuite(plane, write) {
  const desired = Array.from({ length: COUNT + 6 }, (_, index) => objectsAt(index, index % 7 ? "old" : "new")).flat();

  async function run(input, { fault, ...options } = {}) {
    const proxy = await startFaultProxy(plane, fault);
    const cluster = { server: proxy.url, "certificate-authority": plane.caFile };
    const file = write("kubeconfig", kubeconfig(cluster, { token: plane.tokens.admin }));
    const { resources, summary, warnings } = await diff({ ...input, kubeconfig: file, ...options });
    const entries = resources.map(({ kind, name, action, changes, reasons }) => ({
      kind,
      name,
      action,
      paths: changes.map(({ path }) => path),
      reasons: reasons.map(({ message }) => message),
    }));
    return { report: { entries, summary, warnings }, proxy };
  }
  const asFile = () => ({
    files: [write("ahead.yaml", desired.map((one) => dump(one, { noRefs: true })).join("---\n"))],
  });

  describe("a diff of many files, which reads ahead,", () => {
    beforeAll(async () => {
      await create(plane, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", CRD);
      for (const name of SPACES) await create(plane, "/api/v1/namespaces", { metadata: { name } });
      const isServed = async () => (await plane.request("GET", "/apis/ahead.example.com/v1/widgets")).status === 200;
      await waitFor("the CRD", isServed);
      const stored = Array.from({ length: COUNT }, (_, index) => objectsAt(index, "old")).flat();
      await Promise.all(stored.map((object) => create(plane, collectionOf(object), object)));
    });

    it("reports the same as one that does not, and asks for nothing twice", async () => {
      const { report, proxy } = await run(asFile());
      expect(report.summary).toMatchObject({ create: 18, update: 21, unchanged: 123 });
      expect(report).toEqual((await run({ objects: desired })).report);
      expect(proxy.urls("")).toEqual([...new Set(proxy.urls(""))]);
    });

    it("lists while the connection is still being checked", async () => {
      const events = new EventEmitter();
      const listed = once(events, "listed");
      const fault = async ({ url }) => {
        if (url.includes("serviceaccounts")) events.emit("listed");
        if (url === "/version") await listed;
        return false;
      };
      const { proxy } = await run(asFile(), { fault });
      expect(proxy.urls("/version")).toHaveLength(1);
    });

    it("never asks for a kind that is left out", async () => {
      const { report, proxy } = await run(asFile(), { exclude: ["Secret"] });
      expect(report.summary.excluded).toBe(COUNT + 6);
      expect(proxy.urls("secrets")).toEqual([]);
    });

    it.each([
      ["lists are forbidden", /\?limit=/, 403],
      ["a kind cannot be read at all", /widgets(?:[/?]|$)/, 403],
      ["a group's discovery fails", /example\.com\/v1$/, 400],
    ])("reports the same when %s", async (_, pattern, code) => {
      const fault = ({ url }, response) => pattern.test(url) && response.writeHead(code).end("{}");
      expect((await run(asFile(), { fault })).report).toEqual((await run({ objects: desired }, { fault })).report);
    });

    it("tells of no progress after its end, though a read is still under way", async () => {
      const stored = Array.from({ length: COUNT }, (_, index) => dump(objectsAt(index, "old")[2]));
      const files = [write("unchanged.yaml", stored.join("---\n---\n"))];
      const messages = [];
      const events = new EventEmitter();
      const held = once(events, "held");
      const fault = async ({ url }) => {
        if (url === "/version") await held;
        if (!url.includes("validatingwebhookconfigurations")) return false;
        events.emit("held");
        return true;
      };
      const onProgress = (message) => messages.push(message);
      const { report, proxy } = await run({ files, serverSide: true }, { fault, onProgress });
      expect(report.summary.unchanged).toBe(COUNT);
      await waitFor("the connections to close", () => [...proxy.sockets].every(({ destroyed }) => destroyed));
      await setImmediate();
      expect(messages.filter((message) => message.startsWith("Trying again"))).toEqual([]);
    });

    it.each([
      ["a later source fails", () => ({ ...asFile(), kustomize: ["no-such-folder"] }), /no-such-folder/],
      ["the documents are empty", () => ({ files: [write("empty.yaml", "---\n".repeat(200))] }), /holds no objects/],
    ])("does not wait for the server when %s", async (_, input, message) => {
      const fault = vi.fn(() => false);
      await expect(run(input(), { fault })).rejects.toThrow(message);
      expect(fault).not.toHaveBeenCalled();
    });

    it("ends in the usual words when the credentials are refused", async () => {
      const fault = (_, response) => response.writeHead(401).end("{}");
      await expect(run(asFile(), { fault })).rejects.toThrow(/refused the credentials.*Log in again/);
    });
  });
}
