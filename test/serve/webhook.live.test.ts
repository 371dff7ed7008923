import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { describeLive } from "../support/live.js";
import { widgetCrd } from "../support/widgets.js";
import { mountCertificate, startReplica } from "./deploy-process.js";

const crd = (description: string, withSize = true) =>
  JSON.stringify(widgetCrd({ name: { type: "string", description }, ...(withSize && { size: { type: "integer" } }) }));

describeLive("the webhook, called by the real server", (plane) => {
  const apply = (text: string, ...flags: string[]) => plane.kubectl(["apply", "-f", "-", ...flags], text);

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
    const flags =
      "--listen 127.0.0.1:0 --webhook-listen 127.0.0.1:0 --webhook-cert tls/tls.crt --webhook-key tls/tls.key";
    const replica = await startReplica(cwd, [...flags.split(" "), "--enforce", "--kubeconfig", plane.kubeconfig]);
    const { port } = await replica.logged(/webhook is listening/);
    const isDenied = async (text: string) => (await apply(text, "--dry-run=server")).stderr.includes("not approved");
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
    expect(replica.logs(/reviewed/).at(0)).toMatchObject({ user: "admin", dryRun: true, unapproved: [fingerprint] });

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
});
