import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { webhookOptions } from "../../src/cli/serve-flags.js";
import { isLoopback, parseAddress } from "../../src/serve/http/address.js";
import { createGuards } from "../../src/serve/http/guards.js";
import { jsonLog } from "../../src/serve/log.js";
import { serve } from "../../src/serve/serve.js";
import { scratchFolder } from "../cluster/loopback.js";

const { folder, write } = scratchFolder();
const LOCAL = parseAddress("0", "--listen");

it("takes only a bare port and loopback's own addresses for loopback", () => {
  const addresses = ["80", "localhost:80", "127.0.0.2:80", "[::1]:80", ":80", "0.0.0.0:80", "[::]:80", "192.0.2.1:80"];
  expect(addresses.filter((text) => isLoopback(parseAddress(text, "--listen")))).toEqual(addresses.slice(0, 4));
});

it("demands a token beyond loopback", () => {
  expect(() => createGuards(parseAddress(":80", "--listen"), {})).toThrow("needs a token");
  expect(createGuards(LOCAL, {}).allowsUser(undefined)).toBe(true);
});

it.each([
  [{ listen: "127.0.0.1" }, "--listen must be"],
  [{ listen: "70000" }, "--listen must be"],
  [{ token: "" }, "KUBEDELTA_TOKEN must be 16 or more"],
  [{ tokenFile: join(folder, "none") }, "cannot read the token"],
  [{ allowedHosts: ["example.com:80"] }, "without scheme or port"],
  [{ namespaces: ["a/b"] }, "not the name of a namespace"],
  [{ clusterScoped: true }, "only works with -n"],
  [{ pollMs: 0 }, "--poll must be"],
  [{ config: join(folder, "none.yaml") }, "none.yaml"],
  [{}, "no-kubeconfig"],
])("refuses to start with %j", async (options, message) => {
  const base = { listen: "0", kubeconfig: join(folder, "no-kubeconfig"), version: "0", log() {} };
  await expect(serve({ ...base, ...options })).rejects.toThrow(message);
});

it.each([{ heal: true }, { namespace: ["shop"] }, { source: ["shop"] }])("refuses --webhook-only with %j", (flags) => {
  expect(() => webhookOptions({ ...flags, webhookOnly: true, webhookCert: "a", webhookKey: "b" })).toThrow(
    "does not go",
  );
});

it("knows a host by its whole name", () => {
  const { allowsHost } = createGuards(LOCAL, { allowedHosts: ["Delta.example.com"] });
  const good = ["localhost:8080", "127.0.0.1", "[::1]:1", "delta.EXAMPLE.com.:443"];
  const bad = [undefined, "", "localhost.example.com", "127.0.0.1.example.com", "x.delta.example.com", "localhost:1@x"];
  expect([...good, ...bad].filter(allowsHost)).toEqual(good);
});

it("follows a rotated token, and lets nobody in without one", () => {
  const [first, second] = ["first-token-of-the-test", "second-token-of-the-test"];
  const tokenFile = write("token", `${first}\n`);
  const { allowsUser } = createGuards(LOCAL, { tokenFile });
  const headers = [`Bearer ${first}`, `bearer ${second}`, `Basic ${btoa(`${second}:`)}`, second, undefined];
  expect(headers.filter(allowsUser)).toEqual([headers[0]]);
  write("token", second);
  expect(headers.filter(allowsUser)).toEqual([headers[1]]);
  write("token", "");
  expect(() => allowsUser(undefined)).toThrow("must be 16 or more");
  rmSync(tokenFile);
  expect(() => allowsUser(headers[1])).toThrow("cannot read the token");
});

it("logs any text as one inert line", () => {
  const lines: string[] = [];
  const name = "a\n\u001b[2J\u009b\u202e";
  jsonLog((line) => lines.push(line))("warn", "found", { name, level: "other" });
  expect(lines).toEqual([expect.stringMatching(/^[ -~]+\n$/)]);
  expect(JSON.parse(lines[0])).toMatchObject({ level: "warn", message: "found", name });
});
