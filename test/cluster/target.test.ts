import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { credentialsFor } from "../../src/live/cluster/credentials.js";
import { proxyFor } from "../../src/live/cluster/proxy.js";
import { resolveTarget } from "../../src/live/cluster/target.js";
import { kubeconfig, scratchFolder } from "./loopback.js";

const { folder, write } = scratchFolder();
const PEM = "-----BEGIN CERTIFICATE-----\n";
const server = "https://127.0.0.1:6443";
const targetOf = (config, options = {}) => resolveTarget({ kubeconfig: write("config", config), ...options }, {});
const credentialOf = (config) => credentialsFor(targetOf(config), {}).current();

describe("kubeconfig files", () => {
  it("merge so that the first to define a name wins, with paths relative to each file", async () => {
    mkdirSync(join(folder, "sub"));
    write("sub/token", "from-file\n");
    const first = write("first", { clusters: [{ name: "test", cluster: { server } }] });
    const second = write("sub/second", kubeconfig({ server: "https://127.0.0.1:2" }, { tokenFile: "token" }));
    const third = write("third", { ...kubeconfig({}, { token: "late" }, { namespace: "x" }), "current-context": "no" });
    const env = { KUBECONFIG: [first, join(folder, "missing"), "", second, second, third].join(delimiter) };
    const target = resolveTarget({}, env);
    expect([target.name, target.server.port, target.namespace]).toEqual(["test", "6443", "default"]);
    expect((await credentialsFor(target, env).current()).authorization).toBe("Bearer from-file");
  });

  it("default to ~/.kube/config, and give way to an explicit one", () => {
    mkdirSync(join(folder, ".kube"));
    write(".kube/config", kubeconfig({ server }, {}, { namespace: "home" }));
    expect(resolveTarget({}, { HOME: folder }).namespace).toBe("home");
    const explicit = write("explicit", kubeconfig({ server }, {}, { namespace: "explicit" }));
    expect(resolveTarget({ kubeconfig: explicit }, { KUBECONFIG: join(folder, ".kube/config") }).namespace).toBe(
      "explicit",
    );
  });

  it("are needed: there is no fallback to localhost", () => {
    expect(() => resolveTarget({}, { HOME: join(folder, "nobody") })).toThrow(/no kubeconfig.*nobody.*--live/);
    expect(() => resolveTarget({ kubeconfig: join(folder, "absent") }, {})).toThrow(/cannot read the kubeconfig/);
  });

  it("may use anchors, merge keys and YAML 1.1 booleans", () => {
    const target = targetOf(`current-context: 2024-01-01
base: &base {server: "127.0.0.1:6443", insecure-skip-tls-verify: yes}
clusters: [{name: a, cluster: {<<: *base}}]
contexts: [{name: 2024-01-01, context: {cluster: a}}]
users: null`);
    expect([target.name, target.insecure, target.server.href]).toEqual(["2024-01-01", true, `${server}/`]);
  });

  it("are not quoted when they fail to parse", () => {
    expect(() => targetOf('users:\n- user: {token: "hunter2}\n')).toThrow(
      /config:\d: the kubeconfig is not valid YAML$/,
    );
  });

  it.each([
    [kubeconfig({ server }), { context: "prod" }, 'no context "prod" (it has test)'],
    [{ ...kubeconfig({ server }), "current-context": "" }, {}, "no current context"],
    [kubeconfig({ server }, {}, { cluster: "gone" }), {}, 'the cluster "gone", which is not defined'],
    [kubeconfig({}), {}, "has no server"],
    [kubeconfig({ server: "ftp://127.0.0.1" }), {}, "not an HTTP URL"],
    [kubeconfig({ server, "certificate-authority": "none.crt" }), {}, "certificate-authority that cannot be read"],
    [kubeconfig({ server, "certificate-authority-data": "DATA+OMITTED" }), {}, "not in PEM form"],
    [kubeconfig({ server, "certificate-authority-data": btoa(PEM), "insecure-skip-tls-verify": true }), {}, "both"],
    [
      kubeconfig({ server, "proxy-url": "ftp://u:hunter2@127.0.0.1" }),
      {},
      /^proxy-url must be an http, https or socks5 URL$/,
    ],
    [kubeconfig({ server }), { asGroups: ["ops"] }, "needs a user"],
    [{ users: [{ name: "a" }, { name: "a" }] }, {}, 'the user "a" is defined twice'],
    [{ kind: "Deployment" }, {}, "is not a kubeconfig"],
  ])("are refused with the cause: %#", (config, options, message) => {
    expect(() => targetOf(config, options)).toThrow(message);
  });
});

describe("credentials", () => {
  it("cover basic auth and an OIDC token", async () => {
    const basic = await credentialOf(kubeconfig({ server }, { username: "a", password: "b" }));
    expect(basic.authorization).toBe(`Basic ${btoa("a:b")}`);
    const oidc = { "auth-provider": { name: "oidc", config: { "id-token": "id" } } };
    expect((await credentialOf(kubeconfig({ server }, oidc))).authorization).toBe("Bearer id");
  });

  it("are not sent without TLS", async () => {
    expect(await credentialOf(kubeconfig({ server: "http://127.0.0.1:8001" }, { token: "t" }))).toEqual({});
  });

  const plugin = (script, more = {}) => {
    const exec = { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", script] };
    return kubeconfig({ server }, { exec: { ...exec, interactiveMode: "Never", ...more } });
  };
  const printing = (status) =>
    `console.log(JSON.stringify({apiVersion: "client.authentication.k8s.io/v1", status: ${status}}))`;

  it.each([
    [
      plugin("", { command: "./missing", installHint: "Install it with brew" }),
      /was not found\. Install it with brew$/,
    ],
    [plugin("process.exit(3)"), /failed with exit code 3$/],
    [plugin("console.log('hunter2')"), /did not print JSON$/],
    [plugin("console.log('{}')"), /did not print an ExecCredential/],
    [plugin(printing("{}")), /neither a token nor a certificate/],
    [plugin(printing("{clientKeyData: 'k'}")), /only one of/],
    [plugin("", { apiVersion: "client.authentication.k8s.io/v1alpha1" }), /apiVersion is not/],
    [kubeconfig({ server }, { "auth-provider": { name: "gcp" } }), /auth-provider "gcp"/],
    [kubeconfig({ server }, { "client-certificate-data": btoa(PEM) }), /no client-key/],
  ])("fail with the cause: %#", async (config, message) => {
    await expect(credentialOf(config)).rejects.toThrow(message);
  });

  it("come from the plugin again once they expire", async ({ onTestFinished }) => {
    const status = "{token: String(process.pid), expirationTimestamp: new Date(Date.now() + 3.6e6).toISOString()}";
    const credentials = credentialsFor(targetOf(plugin(printing(status))), {});
    const [first, same] = await Promise.all([credentials.current(), credentials.current()]);
    expect(same).toBe(first);
    vi.setSystemTime(Date.now() + 7.2e6);
    onTestFinished(() => vi.useRealTimers());
    expect((await credentials.current()).authorization).not.toBe(first.authorization);
  });
});

describe("in a Pod", () => {
  const env = { HOME: join(folder, "nobody"), KUBERNETES_SERVICE_HOST: "::1", KUBERNETES_SERVICE_PORT: "6443" };
  const account = join(folder, "account");
  mkdirSync(account);
  write("account/token", "pod-token");
  write("account/ca.crt", PEM);
  write("account/namespace", "ci\n");

  it("the service account stands in for a kubeconfig", async () => {
    const target = resolveTarget({}, env, account);
    expect([target.name, target.server.host, target.namespace]).toEqual(["in-cluster", "[::1]:6443", "ci"]);
    expect((await credentialsFor(target, env).current()).authorization).toBe("Bearer pod-token");
  });

  it("a kubeconfig still wins, and a context that it lacks is still an error", () => {
    expect(resolveTarget({ kubeconfig: write("config", kubeconfig({ server })) }, env, account).name).toBe("test");
    expect(() => resolveTarget({ context: "prod" }, env, account)).toThrow('no context "prod"');
  });
});

it.each([
  ["https://api.example.com", "", true],
  ["https://api.example.com", "other, EXAMPLE.com", false],
  ["https://api.example.com", "ample.com", true],
  ["https://example.com", ".example.com", true],
  ["https://api.example.com", "*.example.com", false],
  ["https://api.example.com:6443", "api.example.com:443", true],
  ["https://api.example.com", "api.example.com:443", false],
  ["https://192.0.2.7", "192.0.2.0/24", false],
  ["https://192.0.2.7", "198.51.100.0/24,192.0.2.0/99", true],
  ["https://[2001:db8::1]", "2001:db8::/32", false],
  ["https://[2001:db8::1]", "[2001:db8::1]:443", false],
  ["https://api.example.com", "*", false],
  ["https://127.0.0.1", "", false],
  ["https://localhost", "", false],
  ["http://api.example.com", "", false],
])("HTTPS_PROXY for %s with NO_PROXY=%s: %s", (url, exceptions, proxied) => {
  const proxy = proxyFor(new URL(url), undefined, { https_proxy: "127.0.0.1:3128", NO_PROXY: exceptions });
  expect(proxy?.href).toBe(proxied ? "http://127.0.0.1:3128/" : undefined);
});
