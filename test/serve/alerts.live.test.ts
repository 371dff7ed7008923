// One story, in which each test starts from what the one before has left.
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { deployment, owned } from "../gitops/objects.js";
import { describeInBrowser, textOf, textsOf, visit } from "../page/support.js";
import { kubectl, listOf } from "../page/watched.js";
import { variable } from "../plan/flux-support.js";
import { findTool } from "../support/binaries.js";
import { freePorts } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import { mountCertificate } from "./certificate.js";
import { RULES, startPrometheus } from "./prometheus.js";
import { configMap, put, type Running, scratch, startServe } from "./running.js";

const TOKEN = "the-token-of-the-scraper";
const [FOUGHT, GUARDED, DROPPED] = ["fought", "guarded", "dropped"].map((name) => configMap(name, "1"));
const OF_FLUX = owned(configMap("of-flux", variable("VALUE")), "apps");

const eventually = (read: () => unknown) => expect.poll(read, { timeout: 40_000 });
const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

describe.skipIf(!findTool("prometheus"))("the shipped alerts", () => {
  const folder = scratch();
  const fired = new Set<string>();
  let prometheus: Awaited<ReturnType<typeof startPrometheus>>;
  let address: string;

  async function expectFiring(alerts: Record<string, unknown[]>) {
    await eventually(prometheus.firing).toEqual(alerts);
    for (const name of Object.keys(alerts)) fired.add(`Kubedelta${name}`);
  }

  // Before the control plane, whose start then covers the time that Prometheus takes to begin.
  beforeAll(async () => {
    address = `127.0.0.1:${(await freePorts(1))[0]}`;
    prometheus = await startPrometheus(folder, address, TOKEN);
  });
  afterAll(async () => {
    await prometheus?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  describeLive("in a real Prometheus", (plane) => {
    const run = (line: string, input?: unknown) => kubectl(plane, line, input);
    const grant = (role: string) => run(`create clusterrolebinding ${role} --clusterrole=${role} --user=limited`);
    const edit = (name: string) => run(`patch configmap ${name} --field-manager=rival -p {"data":{"value":"edited"}}`);
    let serve: Running;
    afterAll(() => serve?.stop());

    async function fight() {
      for (const round of [1, 2, 3]) {
        await edit("fought");
        await serve.until("the edit to be undone", () => serve.logs("healed").length === round);
      }
      await edit("fought");
    }

    /** No controller or kubelet runs, so this writes what they would. */
    async function stickRollout() {
      const create = async (path: string, object: object, status: object) => {
        const { body } = await plane.request("POST", path, object);
        await plane.request("PUT", `${path}/${body.metadata.name}/status`, { ...body, status });
        const { apiVersion, kind, metadata } = body;
        return [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
      };
      const apps = "/apis/apps/v1/namespaces/default";
      const web = deployment("default", { replicas: 1 });
      const { metadata, spec } = web.spec.template;
      const conditions = [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }];
      const counts = { observedGeneration: 1, replicas: 1 };
      const ofDeployment = await create(`${apps}/deployments`, web, { ...counts, updatedReplicas: 1, conditions });
      const replicaSet = { ...web, kind: "ReplicaSet", metadata: { name: "web-1", ownerReferences: ofDeployment } };
      const ownerReferences = await create(`${apps}/replicasets`, replicaSet, counts);
      const containerStatuses = [{ name: "web", image: "web:1", state: { waiting: { reason: "ImagePullBackOff" } } }];
      const pod = { metadata: { ...metadata, name: "web-1-a", ownerReferences }, spec };
      await create("/api/v1/namespaces/default/pods", pod, { phase: "Pending", containerStatuses });
    }

    /** The webhook cannot judge a create. */
    async function misdirectReview() {
      const { port } = await serve.logged(/webhook is listening/);
      const ca = readFileSync(join(folder, "tls/tls.crt"));
      const review = { uid: "1", name: "widgets.example.com", operation: "CREATE" };
      const body = JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request: review });
      const sent = request({ host: "127.0.0.1", port, method: "POST", path: "/validate", ca, agent: false });
      (await once(sent.end(body), "response"))[0].resume();
    }

    it("fire without serve, and then for a Lease that is forbidden and a certificate near its end", async () => {
      await expectFiring({ Down: saying("not being scraped") });

      const role = (name: string, apiGroup: string, resource: string, verbs: string[], resourceNames?: string[]) => ({
        apiVersion: "rbac.authorization.k8s.io/v1",
        kind: "ClusterRole",
        metadata: { name },
        rules: [{ apiGroups: [apiGroup], resources: [resource], verbs, resourceNames }],
      });
      const roles = [
        role("reader", "*", "*", ["get", "list", "watch"]),
        role("healer", "", "configmaps", ["patch", "update"], ["fought"]),
        role("leader", "coordination.k8s.io", "leases", ["create", "update"]),
      ];
      await run("apply -f -", listOf(...roles, FOUGHT, GUARDED, DROPPED, configMap("other", "1")));
      await Promise.all(["reader", "healer"].map(grant));
      put(folder, "shop/all.json", listOf(FOUGHT, GUARDED, DROPPED));
      put(folder, "team/all.json", configMap("other", "1"));
      put(folder, "kubedelta.yaml", { version: 1, sources: ["shop", "team"].map((name) => ({ name, files: name })) });
      mountCertificate(join(folder, "tls"), "short");
      const watching = [
        `--kubeconfig=${plane.kubeconfigFor("limited")}`,
        "-n",
        "default",
        "--poll=100ms",
        "--grace=1ms",
      ];
      const webhook = ["--webhook-listen=127.0.0.1:0", "--webhook-cert=tls/tls.crt", "--webhook-key=tls/tls.key"];
      const flags = [`--listen=${address}`, "--health", "--heal", ...watching, ...webhook];
      serve = await startServe(folder, flags, { KUBEDELTA_TOKEN: TOKEN });
      await expectFiring({
        HealNoLeader: saying("No replica"),
        HealPaused: saying("(lease)"),
        WebhookCertificateExpiring: saying("within 14 days"),
      });
    });

    it("are silent while all is well, though every selector finds a series", async () => {
      mountCertificate(join(folder, "tls"), "long", 15);
      await grant("leader");
      await expectFiring({});
      const selectors = RULES.replace(/#.*/g, "").match(/\b(?:kubedelta_\w+|up)(?:\{.*?\})?(?=[ [)\n])/g);
      for (const selector of selectors) await eventually(() => prometheus.series(selector)).not.toEqual([]);
    });

    it("fire for each thing that is wrong", async () => {
      await run("apply --server-side --field-manager=kustomize-controller -f -", { ...OF_FLUX, data: { value: "1" } });
      await stickRollout();
      const needy = deployment("default", { replicas: 1, envFrom: [{ configMapRef: { name: "missing" } }] });
      put(folder, "shop/all.json", listOf(FOUGHT, GUARDED, OF_FLUX, needy, configMap("Not-A-Name", "1")));
      put(folder, "team/broken.yaml", "kind: [");
      put(folder, "kubedelta-approvals.yaml", "approvals: [");
      await Promise.all([fight(), edit("guarded"), misdirectReview()]);
      await expectFiring({
        Drift: saying("3 objects of the source shop"),
        Rejected: saying("1 objects of the source shop"),
        Danger: saying("broken-reference"),
        LooseEnds: saying("orphaned"),
        Degraded: saying("objects are degraded"),
        StatusFinding: saying("rollout-stuck"),
        NotChecked: saying("could not be checked"),
        SourceStale: saying("source team"),
        HealContested: saying("1 objects"),
        HealHeld: saying("2 objects are not being healed: failed"),
        HealPaused: saying("(stale)"),
        WebhookUnchecked: saying("without a check"),
        WebhookPolicyStale: saying("last good ones"),
      });
      await eventually(() => prometheus.series("kubedelta_heal_forbidden_objects == 2")).toHaveLength(1);
    });

    describeInBrowser("and the page that they point to", () => {
      it("tells of the fight, the missing permission, the danger and the way to the stuck Pod", async () => {
        const httpCredentials = { username: "anyone", password: TOKEN };
        const { page } = await visit(`http://${address}`, { httpCredentials });
        // On a slow machine, the pause may have ended with one more healing.
        await edit("fought");
        await textOf(page, "h1").toMatch(/^Out of date. Last known: 1 danger. 1 object left behind/);
        await textOf(page, ".briefing").toContain("Deployment default/web needs ConfigMap missing");
        await textOf(page, ".healing").toMatch(
          /contested\s+ConfigMap default\/fought: another writer .*\s+Edited by rival at .*The next try is at/,
        );
        await textsOf(page, ".healing .label.warn").toEqual(["paused", "contested", "forbidden", "forbidden"]);
        await textOf(page).toContain("name its Kustomization with the key flux in the source's configuration");

        await page.getByRole("tab", { name: "status" }).click();
        await textOf(page, "#panel-status").toMatch(
          /trail\s+Deployment web → ReplicaSet web-1 → Pod web-1-a\s+finding\s+.*cannot pull the image web:1/,
        );
        await textsOf(page, "#panel-status .row .tag").toEqual(["rollout-stuck", expect.stringMatching(/^seen for/)]);
      });
    });

    it("fire for a cluster that is gone, and have then all fired", async () => {
      await plane.killApiServer();
      await eventually(prometheus.firing).toHaveProperty("ClusterStale");
      fired.add("KubedeltaClusterStale");
      const rules = await prometheus.rules();
      expect(new Set(rules.map(({ name }) => name))).toEqual(fired);
      expect(rules.filter(({ health }) => health !== "ok")).toEqual([]);
    });
  });
});
