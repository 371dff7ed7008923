import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { openCluster } from "../../src/live/cluster/cluster-source.js";
import { KubedeltaError } from "../../src/object/errors.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import {
  create,
  grant,
  kubeconfig,
  makeCertificate,
  scratchFolder,
  startConnectProxy,
  startFaultProxy,
  startSocksProxy,
} from "./loopback.js";
import { readAheadSuite } from "./read-ahead.js";

const { folder, write } = scratchFolder();
const client = makeCertificate(folder, "client", "/CN=certified/O=system:masters");
const MAPS = { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true };
const COUNT = 150;
const nameAt = (index) => ({ namespace: "shop", name: `map-${String(index).padStart(3, "0")}` });
const names = (count, from = 0) => Array.from({ length: count }, (_, index) => nameAt(from + index));
const MISSING = { namespace: "shop", name: "missing" };
const TEAMS = ["a", "b", "c", "d", "e"].map((team) => `team-${team}`);
const namesOf = (answers) => answers.map((answer) => answer.value?.metadata.name ?? answer.state);
const EXEC_API = "client.authentication.k8s.io/v1";

function suite(plane) {
  async function open({ cluster = {}, user = { token: plane.tokens.admin }, env = {}, ...options } = {}) {
    const file = write(
      "kubeconfig",
      kubeconfig({ server: plane.url, "certificate-authority": plane.caFile, ...cluster }, user),
    );
    const source = await openCluster({ kubeconfig: file, ...options }, env);
    onTestFinished(source.close);
    return source;
  }
  async function behindProxy(fault, options = {}) {
    const proxy = await startFaultProxy(plane, fault);
    return { proxy, source: await open({ ...options, cluster: { server: proxy.url } }) };
  }
  const readOne = async (source) => (await source.get(MAPS, [nameAt(0)]))[0];
  const expectToRead = async (options) => expect(await readOne(await open(options))).toMatchObject({ state: "found" });

  beforeAll(async () => {
    for (const name of ["shop", ...TEAMS]) await create(plane, "/api/v1/namespaces", { metadata: { name } });
    const all = [...names(COUNT), ...TEAMS.flatMap((namespace) => ["x", "y"].map((name) => ({ namespace, name })))];
    const data = { text: "padding ".repeat(500) };
    await Promise.all(
      all.map((metadata) => create(plane, `/api/v1/namespaces/${metadata.namespace}/configmaps`, { metadata, data })),
    );
    const rule = (verb, more) => [{ apiGroups: [""], resources: ["configmaps"], verbs: [verb], ...more }];
    await grant(plane, "getter", rule("get"));
    await grant(plane, "lister", rule("list"));
    await grant(plane, "picky", rule("get", { resourceNames: [nameAt(60).name] }));
    await waitFor(
      "RBAC",
      async () => (await plane.kubectl(["get", "cm", nameAt(60).name, "-n=shop", "--as=picky"])).code === 0,
    );
  });

  readAheadSuite(plane, write);

  describe("connects", () => {
    it("with a token, and learns the version", async () => {
      const { body } = await plane.request("GET", "/version");
      expect((await open()).info).toMatchObject({ type: "cluster", name: "test", serverVersion: body.gitVersion });
    });

    it("with a client certificate, from files or inline", async () => {
      await expectToRead({ user: { "client-certificate": "client.crt", "client-key": "client.key" } });
      const inline = (file) => readFileSync(file).toString("base64");
      await expectToRead({
        cluster: { "certificate-authority": undefined, "certificate-authority-data": inline(plane.caFile) },
        user: { "client-certificate-data": inline(client.cert), "client-key-data": inline(client.key) },
      });
      await expect(open({ user: { "client-certificate": "client.crt", "client-key": "client.crt" } })).rejects.toThrow(
        "cannot be used",
      );
    });

    it("with a token file", async () => {
      write("token", `${plane.tokens.admin}\n`);
      await expectToRead({ user: { tokenFile: "token", token: "stale" } });
    });

    /** Prints each status in turn, and logs what it was given. */
    function plugin(...statuses) {
      const log = write("plugin.log", "");
      const script = `#!${process.execPath}
        const fs = require("fs"), { LOG, KUBERNETES_EXEC_INFO } = process.env;
        const runs = fs.readFileSync(LOG, "utf8").split("\\n").length - 1, statuses = JSON.parse(process.argv[2]);
        fs.appendFileSync(LOG, KUBERNETES_EXEC_INFO + "\\n");
        console.log(JSON.stringify({ apiVersion: "${EXEC_API}", status: statuses[runs] ?? statuses.at(-1) }));`;
      write("plugin.cjs", script, 0o755);
      const exec = {
        apiVersion: EXEC_API,
        command: "./plugin.cjs",
        args: [JSON.stringify(statuses)],
        env: [{ name: "LOG", value: log }],
        interactiveMode: "Never",
        provideClusterInfo: true,
      };
      return { user: { exec }, runs: () => readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) };
    }

    it("with an exec plugin, which runs once and is told of the cluster", async () => {
      const { user, runs } = plugin({ token: plane.tokens.admin });
      const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "a" } }];
      await expectToRead({ user, cluster: { extensions } });
      const cluster = {
        server: plane.url,
        "certificate-authority-data": readFileSync(plane.caFile, "base64"),
        config: { audience: "a" },
      };
      expect(runs()).toEqual([{ kind: "ExecCredential", apiVersion: EXEC_API, spec: { interactive: false, cluster } }]);
    });

    it("with the certificate that a plugin gives after its token was refused", async () => {
      const pair = {
        clientCertificateData: readFileSync(client.cert, "utf8"),
        clientKeyData: readFileSync(client.key, "utf8"),
      };
      const { user, runs } = plugin({ token: "revoked" }, pair);
      await expectToRead({ user });
      expect(runs()).toHaveLength(2);
    });

    it("but asks a plugin only twice when every token is refused", async () => {
      const { user, runs } = plugin({ token: "revoked" });
      await expect(open({ user })).rejects.toThrow(/refused the credentials.*Log in again/);
      expect(runs()).toHaveLength(2);
    });

    it("only to a server whose certificate holds, unless told otherwise", async () => {
      await expect(open({ cluster: { "certificate-authority": client.cert } })).rejects.toThrow(
        "TLS verification failed",
      );
      await expect(open({ cluster: { "tls-server-name": "other.invalid" } })).rejects.toThrow(
        "TLS verification failed",
      );
      await expectToRead({ cluster: { "tls-server-name": "kubernetes.default" } });
      await expectToRead({ cluster: { "certificate-authority": undefined, "insecure-skip-tls-verify": true } });
    });

    it("through an HTTP proxy, from the kubeconfig or the environment", async () => {
      const { port, destinations } = await startConnectProxy(plane, "me:p@ss");
      const url = `http://me:p%40ss@127.0.0.1:${port}`;
      await expectToRead({ cluster: { "proxy-url": url } });
      await expectToRead({
        cluster: { server: "https://api.invalid", "tls-server-name": "kubernetes" },
        env: { HTTPS_PROXY: url },
      });
      expect(new Set(destinations)).toEqual(new Set([new URL(plane.url).host, "api.invalid:443"]));
      const refused = open({ cluster: { "proxy-url": `http://me:wrong@127.0.0.1:${port}` } });
      await expect(refused).rejects.toThrow(
        `through the proxy 127.0.0.1:${port} (context test): the proxy refused the connection with HTTP 407`,
      );
    });

    it("through a SOCKS proxy, which resolves the name", async () => {
      const { port, destinations } = await startSocksProxy(plane);
      await expectToRead({
        cluster: {
          server: "https://api.invalid",
          "tls-server-name": "kubernetes",
          "proxy-url": `socks5://127.0.0.1:${port}`,
        },
      });
      expect(destinations).toContain("api.invalid");
    });

    it("under a path prefix, and takes a wrong one for no cluster", async () => {
      const { url } = await startFaultProxy(plane, undefined, "/k8s/clusters/one");
      await expectToRead({ cluster: { server: `${url}/` } });
      await expect(open({ cluster: { server: url.replace("one", "two") } })).rejects.toThrow(/cannot use .*404/);
    });

    it("as another user and group", async () => {
      expect((await readOne(await open({ as: "zoë" }))).reason).toContain('user "zoë"');
      await expectToRead({ as: "nobody", asGroups: ["other", "system:masters"] });
      await expectToRead({
        user: {
          token: plane.tokens.admin,
          as: "nobody",
          "as-uid": "7",
          "as-groups": ["system:masters"],
          "as-user-extra": { "a.b/c": ["d"] },
        },
      });
      await expect(open({ user: { token: plane.tokens.limited }, as: "admin" })).rejects.toThrow("may not impersonate");
    });

    it("or says why not", async () => {
      await expect(open({ user: { token: "wrong" } })).rejects.toThrow(KubedeltaError);
      await expect(open({ user: {} })).rejects.toThrow("anonymous user");
      const server = createServer().listen(0, "127.0.0.1");
      await once(server, "listening");
      const url = `https://127.0.0.1:${server.address().port}`;
      await expect(open({ cluster: { server: url }, requestTimeoutMs: 200 })).rejects.toThrow("timed out after 0.2 s");
      server.close();
      await expect(open({ cluster: { server: url } })).rejects.toThrow(
        `cannot reach the cluster at ${url} (context test): the connection was refused`,
      );
    });
  });

  describe("discovers", () => {
    it("what is served and what is not, asking once", async () => {
      const { source, proxy } = await behindProxy();
      const deployments = { apiVersion: "apps/v1", kind: "Deployment", plural: "deployments", namespaced: true };
      expect(await source.resource(deployments)).toEqual({ state: "found", value: deployments });
      for (const apiVersion of ["apps/v1", "apps/v1beta1", "none.example/v1", "v2", "../healthz"]) {
        expect(await source.resource({ apiVersion, kind: "Scale" })).toEqual({ state: "absent" });
      }
      expect((await source.openApi("apps/v1")).value.openapi).toMatch(/^3\./);
      expect(await source.openApi("none.example/v1")).toEqual({ state: "absent" });
      expect(new Set(proxy.urls("/")).size).toBe(proxy.requests.length);
    });

    it("a failing aggregated API as unreadable", async () => {
      const spec = {
        group: "down.example",
        version: "v1",
        groupPriorityMinimum: 1,
        versionPriority: 1,
        service: { namespace: "shop", name: "none" },
      };
      await create(plane, "/apis/apiregistration.k8s.io/v1/apiservices", {
        metadata: { name: "v1.down.example" },
        spec,
      });
      await waitFor("the APIService", async () => (await plane.request("GET", "/apis/down.example/v1")).status === 503);
      expect((await (await open()).resource({ apiVersion: "down.example/v1", kind: "Thing" })).reason).toMatch(
        /not available.*503/,
      );
    });
  });

  describe("reads", () => {
    it("a few objects singly, and never asks for a name that cannot exist", async () => {
      const { source, proxy } = await behindProxy();
      const odd = ["..", "map-000/status", ""].map((name) => ({ namespace: "shop", name }));
      const answers = await source.get(MAPS, [nameAt(1), MISSING, nameAt(1), { namespace: "none", name: "x" }, ...odd]);
      expect(namesOf(answers)).toEqual(["map-001", "absent", "map-001", "absent", "absent", "absent", "absent"]);
      expect(proxy.urls("configmaps")).toHaveLength(3);
    });

    it("many objects by a paged, compressed list, with the same result", async () => {
      const { source, proxy } = await behindProxy();
      const answers = await source.get(MAPS, [MISSING, ...names(COUNT)]);
      expect(namesOf(answers)).toEqual(["absent", ...names(COUNT).map(({ name }) => name)]);
      expect(proxy.urls("configmaps")).toEqual([
        expect.stringMatching(/shop\/configmaps\?limit=\d+$/),
        expect.stringContaining("continue="),
      ]);
      expect(proxy.requests.some(({ encoding }) => encoding === "gzip")).toBe(true);
      expect(answers[1]).toEqual(await readOne(source));
    });

    it("one list for many namespaces", async () => {
      const { source, proxy } = await behindProxy();
      const wanted = [...names(COUNT), ...TEAMS.map((namespace) => ({ namespace, name: "x" }))];
      expect((await source.get(MAPS, wanted)).map(({ value }) => value.metadata.namespace)).toEqual(
        wanted.map(({ namespace }) => namespace),
      );
      expect(proxy.urls("/namespaces/")).toEqual([]);
    });

    it("no further in a list of which little is wanted", async () => {
      const { source, proxy } = await behindProxy();
      expect(namesOf(await source.get(MAPS, names(9, 140)))).toEqual(names(9, 140).map(({ name }) => name));
      expect([proxy.urls("configmaps?").length, proxy.urls("configmaps/").length]).toEqual([1, 9]);
    });

    it("with only get, over a bounded number of connections", async () => {
      const { source, proxy } = await behindProxy(undefined, { as: "getter" });
      expect(namesOf(await source.get(MAPS, [MISSING, ...names(60)]))).toEqual([
        "absent",
        ...names(60).map(({ name }) => name),
      ]);
      expect(proxy.sockets.size).toBeLessThanOrEqual(16);
      expect(new Set(proxy.requests.map(({ method }) => method))).toEqual(new Set(["GET"]));
      expect((await source.list(MAPS)).reason).toBe(
        'forbidden: user "getter" lacks permission to list configmaps in all namespaces',
      );
    });

    it("with only list", async () => {
      const wanted = [nameAt(149), MISSING, { namespace: "shop", name: "a,b=c" }];
      expect(namesOf(await (await open({ as: "lister" })).get(MAPS, wanted))).toEqual(["map-149", "absent", "absent"]);
    });

    it("the one name that a role allows, and names the permission for the others", async () => {
      const answers = await (await open({ as: "picky" })).get(MAPS, names(61));
      expect(namesOf(answers)).toEqual([...Array(60).fill("unreadable"), "map-060"]);
      expect(answers[0].reason).toBe('forbidden: user "picky" lacks permission to get configmaps in namespace shop');
    });

    it("64-bit integers exactly", async () => {
      const spec = {
        activeDeadlineSeconds: 2n ** 62n + 1n,
        template: { spec: { restartPolicy: "Never", containers: [{ name: "a", image: "a" }] } },
      };
      await create(plane, "/apis/batch/v1/namespaces/shop/jobs", { metadata: { name: "long" }, spec });
      const jobs = await (await open()).list(
        { apiVersion: "batch/v1", kind: "Job", plural: "jobs", namespaced: true },
        "shop",
      );
      expect(jobs.value).toMatchObject([{ kind: "Job", spec: { activeDeadlineSeconds: 2n ** 62n + 1n } }]);
    });

    it("a resource that is not served as unreadable, not absent", async () => {
      expect((await (await open()).get({ ...MAPS, plural: "nothings" }, [nameAt(0)]))[0].state).toBe("unreadable");
    });
  });

  describe("under faults", () => {
    /** Applies a fault to the first requests whose URL holds `part`. */
    const times = (count, part, fault) => {
      let left = count;
      return async (request, response, pass) => {
        if (!request.url.includes(part) || left-- <= 0) return false;
        await fault(response, pass);
        return true;
      };
    };
    const status =
      (code, headers = {}) =>
      (response) =>
        response.writeHead(code, headers).end(JSON.stringify({ kind: "Status", code, message: "hunter2" }));
    const FAULTS = {
      "a reset": (response) => response.socket.destroy(),
      "a 502": (response) => response.writeHead(502).end("<html>hunter2"),
      "a 500": status(500),
      "a stall": () => {},
      "a stall in the body": (response) => response.writeHead(200).write('{"data":"hunter2'),
      "a cut-off body": (response) =>
        response.writeHead(200, { "content-length": 999 }).write('{"hunter2', () => response.socket.destroy()),
      "cut-off JSON": (response) => response.writeHead(200).end('{"data":{"password":"hunter2'),
      "cut-off gzip": (response) =>
        response.writeHead(200, { "content-encoding": "gzip" }).end(Buffer.from([0x1f, 0x8b, 8])),
      "a 429": status(429, { "retry-after": "0" }),
    };

    it.each(Object.keys(FAULTS))("outlasts %s, and when it lasts gives up without quoting it", async (name) => {
      const options = name.includes("stall") ? { requestTimeoutMs: 1500 } : {};
      const brief = await behindProxy(times(1, "configmaps", FAULTS[name]), options);
      expect((await readOne(brief.source)).state).toBe("found");
      const lasting = await behindProxy(times(Infinity, "configmaps", FAULTS[name]), options);
      const { reason } = await readOne(lasting.source);
      expect(reason).toMatch(/^could not get configmaps in namespace shop: /);
      expect(reason).not.toContain("hunter2");
    });

    it("waits as long as Retry-After says", async () => {
      const { source, proxy } = await behindProxy(times(1, "configmaps", status(429, { "retry-after": "1" })));
      expect((await readOne(source)).state).toBe("found");
      const [first, second] = proxy.requests.filter(({ url }) => url.includes("configmaps"));
      expect(second.at - first.at).toBeGreaterThan(900);
    });

    it("starts a list again when its continue token expires, but not for ever", async () => {
      const { source } = await behindProxy(times(2, "continue=", status(410)));
      expect((await source.list(MAPS, "shop")).value.map(({ metadata }) => metadata.name)).toEqual(
        names(COUNT).map(({ name }) => name),
      );
      const lasting = await behindProxy((request, response) => {
        request.url = request.url.replace(/limit=\d+/, "limit=50");
        return request.url.includes("continue=") && status(410)(response);
      });
      expect((await lasting.source.list(MAPS, "shop")).reason).toContain("410");
      expect(namesOf(await lasting.source.get(MAPS, names(COUNT)))).toEqual(names(COUNT).map(({ name }) => name));
    });

    it.each([
      ["a proxy's 404", (response) => response.writeHead(404).end("not found")],
      ["a 404 that names no object", status(404)],
      ["someone else's JSON", (response) => response.writeHead(200).end("{}")],
      ["a redirect", (response) => response.writeHead(302, { location: "/login" }).end()],
    ])("never takes %s for absence", async (_, fault) => {
      const { source } = await behindProxy(times(Infinity, "apps/v1", fault));
      const deployments = { apiVersion: "apps/v1", kind: "Deployment", plural: "deployments", namespaced: true };
      const answers = [
        await source.resource(deployments),
        await source.list(deployments),
        ...(await source.get(deployments, names(12))),
      ];
      expect(new Set(namesOf(answers))).toEqual(new Set(["unreadable"]));
    });

    it("stops asking for a kind that keeps failing", async () => {
      const { source, proxy } = await behindProxy(times(Infinity, "configmaps", status(400)));
      expect(new Set(namesOf(await source.get(MAPS, names(COUNT))))).toEqual(new Set(["unreadable"]));
      expect(proxy.urls("configmaps").length).toBeLessThan(COUNT / 2);
    });
  });
}

describeLive("the cluster source", suite, { flags: [`--client-ca-file=${client.cert}`] });
