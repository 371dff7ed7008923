import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { openCluster } from "../../src/live/cluster/cluster-source.js";
import { openMirror } from "../../src/serve/mirror/mirror.js";
import { kubeconfig, scratchFolder } from "../cluster/loopback.js";
import { waitFor } from "../support/control-plane.js";

const MAPS = { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true };
const DISCOVERY = {
  "/version": { gitVersion: "v1.34.3" },
  "/apis": { groups: [] },
  "/api/v1": { kind: "APIResourceList", resources: [{ ...MAPS, name: MAPS.plural, verbs: ["list"] }] },
};
const { write } = scratchFolder();
const until = (what: string, condition: () => unknown) => waitFor(what, async () => Boolean(await condition()), 20);

/** A mirror of a server that has only ConfigMaps, and whose faults the test decides. */
async function start(pace = {}, requestTimeoutMs?: number) {
  const objects = new Map<string, unknown>();
  const watches = new Set<ServerResponse>();
  const server = { version: 0, lists: 0, watchedFrom: [] as string[], isSilent: false, refusal: 0 };
  const http = createServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
    const send = (body: unknown, status = 200) => void response.writeHead(status).end(JSON.stringify(body));
    if (server.isSilent) return;
    if (pathname in DISCOVERY) return send(DISCOVERY[pathname]);
    if (pathname === "/api/v1/pods") return;
    if (pathname !== "/api/v1/configmaps") return send({ kind: "Status" }, 403);
    if (server.refusal) return send({ kind: "Status" }, server.refusal);
    if (!searchParams.has("watch")) {
      server.lists++;
      return send({ metadata: { resourceVersion: String(server.version) }, items: [...objects.values()] });
    }
    server.watchedFrom.push(searchParams.get("resourceVersion"));
    watches.add(response.on("close", () => watches.delete(response)));
    response.flushHeaders();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  function store(name: string, value: string) {
    const metadata = { name, namespace: "default", uid: name, resourceVersion: String(++server.version) };
    objects.set(name, { metadata, data: { value } });
    return objects.get(name);
  }
  const emit = (type: string, object: unknown) => {
    for (const watch of watches) watch.write(`${JSON.stringify({ type, object })}\n`);
  };
  for (const name of ["a", "b"]) store(name, "1");

  const config = write("config", kubeconfig({ server: `http://127.0.0.1:${http.address().port}` }));
  const cluster = await openCluster({ kubeconfig: config, requestTimeoutMs }, {});
  const reasons: (string | undefined)[] = [];
  let mirror: Awaited<ReturnType<typeof openMirror>>;
  mirror = await openMirror(cluster, {
    namespaces: [],
    pace,
    log() {},
    onFreshness: () => reasons.push(mirror?.whyStale()),
  });
  onTestFinished(() => {
    mirror.close();
    cluster.close();
    http.close().closeAllConnections();
  });
  const changes: (string | undefined)[] = [];
  const { source } = mirror.view({ listsWhole: true, onChange: (named) => changes.push(named?.name) });
  const read = async () =>
    (
      await source.get(
        MAPS,
        ["a", "b"].map((name) => ({ name, namespace: "default" })),
      )
    ).map((answer) => (answer.state === "found" ? answer.value.data.value : answer.state));
  expect(await read()).toEqual(["1", "1"]);
  return { server, objects, watches, store, emit, mirror, source, changes, reasons, read };
}

it("tells only of the objects that were read, and joins an event that comes in pieces", async () => {
  const { store, emit, watches, changes, read } = await start();
  emit("ADDED", store("other", "1"));
  const bytes = Buffer.from(`${JSON.stringify({ type: "MODIFIED", object: store("a", "é") })}\n`);
  const middle = bytes.indexOf("é") + 1;
  for (const watch of watches) watch.write(bytes.subarray(0, middle), () => watch.write(bytes.subarray(middle)));
  await until("the change", () => changes.length);
  expect([changes, await read()]).toEqual([["a"], ["é", "1"]]);
});

it("goes on from a bookmark when the server ends a watch, without a list or a gap", async () => {
  const { server, emit, watches, reasons } = await start();
  emit("BOOKMARK", { metadata: { resourceVersion: "77" } });
  for (const watch of watches) watch.end();
  await until("the next watch", () => server.watchedFrom.length === 2);
  expect([server.watchedFrom, server.lists, reasons.filter(Boolean)]).toEqual([["2", "77"], 1, []]);
});

it("lists again after 410 Gone, and tells of just what it had missed", async () => {
  const { objects, emit, changes, read, mirror } = await start();
  objects.delete("b");
  emit("ERROR", { kind: "Status", code: 410 });
  await until("the deletion", () => changes.length);
  expect([changes, await read(), mirror.whyStale()]).toEqual([["b"], ["1", "absent"], undefined]);
});

it("drops a watch that stays silent past its time", async () => {
  const { store, changes, read, reasons } = await start({ watchSeconds: 1 });
  store("a", "2");
  await until("the change", () => changes.length);
  expect(await read()).toEqual(["2", "1"]);
  expect(reasons.join()).toContain("went silent");
});

it("is stale while the whole server is silent, and until it has caught up", async () => {
  const { server, store, mirror, read } = await start({ heartbeatMs: 400 });
  server.isSilent = true;
  await until("the silence to show", () => mirror.whyStale() === "the API server does not answer");
  store("b", "2");
  expect(await read()).toEqual(["1", "1"]);
  server.isSilent = false;
  await until("the watch to be current", () => mirror.whyStale() === undefined);
  expect(await read()).toEqual(["1", "2"]);
});

it("gives up the objects of a kind that stays refused, and takes it up again", async () => {
  const { server, watches, mirror, read, changes } = await start({ refusedMs: 50 });
  server.refusal = 403;
  for (const watch of watches) watch.end();
  await until("the refusal", () => changes.length);
  expect([await read(), mirror.whyStale()]).toEqual([["unreadable", "unreadable"], undefined]);
  server.refusal = 0;
  await until("the permission", () => changes.length === 2);
  expect(await read()).toEqual(["1", "1"]);
});

it("does not let one kind that hangs make the others stale", async () => {
  const { source, mirror } = await start({ heartbeatMs: 400 }, 700);
  expect(await source.list({ ...MAPS, kind: "Pod", plural: "pods" })).toMatchObject({
    reason: expect.stringContaining("timed out"),
  });
  expect(mirror.whyStale()).toBeUndefined();
});

it("does not quote an event that it cannot parse", async () => {
  const { watches, reasons } = await start();
  for (const watch of watches) watch.write('{"type":"ADDED","object":{"data":planted}}\n');
  await until("the fault", () => reasons.some(Boolean));
  expect(reasons.find(Boolean)).toBe(
    "could not watch configmaps in all namespaces: the answer is not a stream of events",
  );
});

it("ends a watch that no view needs", async () => {
  const { watches, source } = await start();
  expect(watches.size).toBe(1);
  source.close();
  await until("the watch to end", () => watches.size === 0);
});
