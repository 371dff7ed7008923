import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { widgetCrd } from "../support/widgets.js";
import { mountCertificate } from "./certificate.js";
import { startReplica } from "./deploy-process.js";

const TLS = ["--webhook-cert", "tls/tls.crt", "--webhook-key", "tls/tls.key"];
const SIZED = widgetCrd({ size: { type: "integer" }, name: { type: "string" } });
const UNSIZED = widgetCrd({ name: { type: "string" } });
const fields = (count: number, schema: (index: number) => object) =>
  widgetCrd(Object.fromEntries(Array.from({ length: count }, (_, index) => [`field${index}`, schema(index)])));

/** A webhook with no sources and no kubeconfig. */
async function webhook(...flags: string[]) {
  const { cwd } = workspace();
  const ca = mountCertificate(join(cwd, "tls"), "first");
  const addresses = ["--listen", "127.0.0.1:0", "--webhook-listen", "127.0.0.1:0"];
  const replica = await startReplica(cwd, [...addresses, ...TLS, "--webhook-only", ...flags]);
  const { port } = await replica.logged(/webhook is listening/);
  async function send(method: string, path: string, body = "") {
    const sent = request({
      host: "127.0.0.1",
      port,
      method,
      path,
      ca,
      agent: false,
      headers: { connection: "keep-alive" },
    });
    const [reply] = await once(sent.end(body), "response");
    return { status: reply.statusCode, text: Buffer.concat(await reply.toArray()).toString() };
  }
  async function review(oldObject, object, { timeout = "30s", operation = "UPDATE" } = {}) {
    const body = {
      apiVersion: "admission.k8s.io/v1",
      kind: "AdmissionReview",
      request: { uid: "1", name: object.metadata.name, operation, oldObject, object },
    };
    return JSON.parse((await send("POST", `/validate?timeout=${timeout}`, JSON.stringify(body))).text).response;
  }
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
  return { ...replica, send, review, write };
}

it("only warns by default, in a few short lines", async () => {
  const { review, metric, get, stop } = await webhook();
  const odd = widgetCrd({ [`a\n\u001b${"b".repeat(500)}`]: { type: "string" }, name: { type: "string" } });
  const many = [0, 1].map((lower) => fields(40, (index) => ({ type: "integer", maximum: 10 + index - lower })));
  const answers = [await review(SIZED, UNSIZED), await review(odd, UNSIZED), await review(...many)];
  expect(answers.map(({ allowed, warnings }) => [allowed, warnings.length])).toEqual([
    [true, 1],
    [true, 1],
    [true, 6],
  ]);
  for (const text of answers.flatMap(({ warnings }) => warnings)) expect(text).toMatch(/^kubedelta: \P{C}{1,245}$/u);
  expect(answers[1].warnings[0]).toMatch(/breaking in widgets.example.com: .* \[\w{16}\]$/);
  expect(answers[2].warnings[5]).toContain("35 more in widgets.example.com, 35 breaking");
  expect(await review(UNSIZED, SIZED)).toEqual({ uid: "1", allowed: true, warnings: [] });
  expect(await metric('kubedelta_webhook_reviews_total{outcome="breaking"}')).toBe(3);
  expect((await get("/readyz")).status).toBe(200);
  expect(await stop()).toBe(0);
});

it("follows the configured verdicts, and keeps the last good ones while the file is broken", async () => {
  const { review, write, metric } = await webhook("--enforce");
  const [high, low] = [10, 5].map((maximum) => widgetCrd({ size: { type: "integer", maximum } }));
  expect(await review(high, low)).toMatchObject({ allowed: false, status: { code: 403 } });
  write("kubedelta.yaml", "version: 1\nupgrade: {rules: {maximum-lowered: caution}}");
  expect(await review(high, low)).toMatchObject({ allowed: true, warnings: [expect.stringContaining("caution")] });
  write("kubedelta.yaml", "version: 1\nupgrade: {rules: {maximum-lowered: careful}}");
  expect(await review(high, low)).toMatchObject({
    allowed: true,
    warnings: ["caution", "broken"].map((word) => expect.stringContaining(word)),
  });
  expect(await review(SIZED, UNSIZED)).toMatchObject({ allowed: false, warnings: [expect.stringContaining("broken")] });
  expect(await metric("kubedelta_webhook_policy_stale")).toBe(1);
});

it("says that it did not check what outlasts the time-out, and goes on serving", async () => {
  const { review, metric } = await webhook("--enforce");
  const slow = [9, 8].map((most) =>
    fields(3000, (index) => ({ type: "string", pattern: `^[a-z]{1,${most}}${index}$` })),
  );
  const answers = await Promise.all([1, 2, 3].map(() => review(...slow, { timeout: "200ms" })));
  const warnings = ["kubedelta: widgets.example.com was not checked: there was no verdict within 0.1 s"];
  expect(answers).toEqual(Array(3).fill({ uid: "1", allowed: true, warnings }));
  expect(await metric('kubedelta_webhook_reviews_total{outcome="unchecked"}')).toBe(3);

  const finished = [];
  const long = review(...slow).then(
    () => finished.push("slow"),
    () => {},
  );
  expect((await review(SIZED, UNSIZED)).allowed).toBe(false);
  expect(await metric('kubedelta_webhook_reviews_total{outcome="denied"}')).toBe(1);
  expect(await Promise.race([long, finished])).toEqual([]);
});

it("refuses what is not a review, and passes what it cannot judge with a warning", async () => {
  const { send, review, metric } = await webhook("--enforce");
  const statuses = [
    await send("POST", "/validate", "{"),
    await send("POST", "/validate", '{"apiVersion":"admission.k8s.io/v1"}'),
    await send("POST", "/validate", " ".repeat(17 * 2 ** 20)),
    await send("GET", "/validate"),
    await send("POST", "/"),
  ].map(({ status }) => status);
  expect(statuses).toEqual([400, 400, 413, 405, 404]);
  expect(await metric('kubedelta_webhook_refused_requests_total{reason="malformed"}')).toBe(2);
  const unchecked = { allowed: true, warnings: [expect.stringContaining("was not checked")] };
  expect(await review(null, SIZED, { operation: "CREATE" })).toMatchObject(unchecked);
  expect(await review({ ...SIZED, spec: {} }, SIZED)).toMatchObject(unchecked);
});

it("keeps its certificate while the files do not make a pair", async () => {
  const { send, write, logged } = await webhook();
  write("tls/tls.key", "half written");
  expect((await send("GET", "/healthz")).status).toBe(200);
  expect((await logged(/keeps its earlier certificate/)).reason).toContain("tls/tls.key");
});

it.each([
  ["--enforce", "--enforce needs the webhook"],
  ["--webhook-cert a", "--webhook-cert and --webhook-key go together"],
  ["--webhook-cert a --webhook-key b", "cannot read a"],
  ["--webhook-cert a --webhook-key b --approvals c", "cannot read c"],
  ["--lease one", "--lease needs --heal"],
  ["--heal --heal-rate 0", "Use a whole number"],
])("ends on %s", async (flags, message) => {
  const { code, stderr } = await workspace().run(`serve --listen 127.0.0.1:0 ${flags}`);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

it("ends with the reason for which the thread that listens could not start", async () => {
  const { code, stderr } = await workspace().run(["serve", "--listen=0", ...TLS].join(" "));
  expect(code).toBe(2);
  expect(stderr).toMatch(/\nerror: cannot read tls\/tls.crt: no such file or directory\n$/);
});
