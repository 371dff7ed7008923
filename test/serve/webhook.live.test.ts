import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { describeLive } from "../support/live.js";
import { widgetCrd } from "../support/widgets.js";
import { mountCertificate } from "./certificate.js";
import { startReplica } from "./deploy-process.js";

const FLAGS = "--listen 0 --webhook-listen 0 --webhook-cert tls/tls.crt --webhook-key tls/tls.key --enforce";
const HOLD = fileURLToPath(new URL("hold-main-thread.cjs", import.meta.url));
const crd = (description: string, withSize = true) =>
  JSON.stringify(widgetCrd({ name: { type: "string", description }, ...(withSize && { size: { type: "integer" } }) }));

describeLive("the webhook, called by the real server", (plane) => {
  const apply = (text: string, ...flags: string[]) => plane.kubectl(["apply", "-f", "-", ...flags], text);
  const isDenied = async (text: string) => (await apply(text, "--dry-run=server")).stderr.includes("not approved");

  /** A failed call refuses the update here, so that an update which passes has been reviewed. */
  function register(port: number, ca: Buffer) {
    const webhook = {
      name: "crd-upgrades.kubedelta.local",
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
      failurePolicy: "Fail",
      timeoutSeconds: 30,
      rules: [
        {
          apiGroups: ["apiextensions.k8s.io"],
          apiVersions: ["v1"],
          resources: ["customresourcedefinitions"],
          operations: ["UPDATE"],
        },
      ],
      clientConfig: { url: `https://127.0.0.1:${port}/validate`, caBundle: ca.toString("base64") },
    };
    const kind = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" };
    return apply(JSON.stringify({ ...kind, metadata: { name: "kubedelta" }, webhooks: [webhook] }));
  }

  it("passes a description edit with a warning, denies a removed field until it is approved, and takes a new certificate", async () => {
    const [first, reworded, shrunk] = [
      crd("At most 5 letters."),
      crd("At most 9 letters."),
      crd("At most 9 letters.", false),
    ];
    const { cwd, run } = workspace({ "old.json": reworded, "new.json": shrunk });
    const ca = mountCertificate(join(cwd, "tls"), "first");
    const replica = await startReplica(cwd, [...FLAGS.split(" "), "--kubeconfig", plane.kubeconfig]);
    const { port } = await replica.logged(/webhook is listening/);
    await apply(first);
    await register(port, ca);
    await replica.until("the server to call the webhook", () => isDenied(shrunk));

    expect(await apply(reworded)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(
        /^Warning: kubedelta: caution in widgets.example.com: v1 spec.name: .*description.*\n$/,
      ),
    });
    const denied = await apply(shrunk);
    expect(denied.code).toBe(1);
    const [, fingerprint] = /1 breaking change is not approved: v1 spec.size: .* \[(\w{16})\]/.exec(denied.stderr);
    expect(await replica.logged(/reviewed/)).toMatchObject({ user: "admin", dryRun: true, unapproved: [fingerprint] });

    // The server trusts only the new certificate, and so must open a new connection.
    const nextCa = mountCertificate(join(cwd, "tls"), "second");
    await register(port, nextCa);
    await replica.until(
      "a call with the new certificate",
      async () => (await isDenied(shrunk)) && replica.logs(/new certificate/).length > 0,
    );

    writeFileSync(
      join(cwd, "kubedelta-approvals.yaml"),
      "version: 1\napprovals: [{fingerprint: aaaabbbbccccdddd, reason: Another}]",
    );
    expect(await isDenied(shrunk)).toBe(true);
    // A fingerprint is the same here as for the two files in a pull request.
    expect((await run(`upgrade old.json new.json --approve ${fingerprint} --reason Unused`)).code).toBe(0);
    expect(await apply(shrunk)).toMatchObject({ code: 0, stderr: "" });
    expect(await replica.metric('kubedelta_webhook_reviews_total{outcome="approved"}')).toBe(1);
  });

  it("answers reviews and the health routes while the thread that computes is held", async () => {
    const { cwd } = workspace();
    const ca = mountCertificate(join(cwd, "tls"), "first");
    const env = { KUBECONFIG: plane.kubeconfig, NODE_OPTIONS: `--require ${JSON.stringify(HOLD)}` };
    const replica = await startReplica(cwd, [...FLAGS.split(" "), "--health"], env);
    const { port } = await replica.logged(/webhook is listening/);
    await replica.logged("ready");
    await register(port, ca);
    await replica.until("the server to call the webhook", async () => (await apply(crd("Sized."))).code === 0);

    replica.child.kill("SIGUSR2");
    await replica.until("the thread to be held", () => existsSync(join(cwd, "held")));
    const report = replica.get("/api/v1/status");
    await replica.until("a denial", () => isDenied(crd("Sized.", false)));
    for (const path of ["/healthz", "/readyz"]) expect((await replica.get(path)).status).toBe(200);
    expect(await Promise.race([report, "waiting"])).toBe("waiting");

    rmSync(join(cwd, "held"));
    expect(JSON.parse((await report).text).command).toBe("status");
    expect(await replica.metric('kubedelta_webhook_reviews_total{outcome="denied"}')).toBe(1);
    expect(await replica.stop()).toBe(0);
  });
});
