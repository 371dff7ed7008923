import { expect, it } from "vitest";
import { status } from "../../src/commands/status/status.js";
import { workspace } from "../cli/run.js";
import { configMap, put } from "../serve/running.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";
import { widget, widgetCrd } from "../support/widgets.js";
import { describeInBrowser, eventually, textOf } from "./support.js";
import { kubectl, listOf, watch } from "./watched.js";

function deployment(name: string, metadata = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web:1" }] } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: "default", ...metadata },
    spec: { selector: { matchLabels: labels }, template },
  };
}

describeLive("the page of a running watcher", (plane) => {
  const run = (line: string, input?: unknown) => kubectl(plane, line, input);

  describeInBrowser("in a browser", () => {
    it("knows which side moved", async () => {
      const maps = ["replaced", "applied", "trimmed", "deleted"].map((name) => configMap(name, "1"));
      await run("apply -f -", listOf(...maps, configMap("reverted", "1")));
      const files = { "shop/maps.json": listOf(...maps), "shop/reverted.json": configMap("reverted", "1") };
      const { serve, page, folder } = await watch(plane, files, ["-n", "default"]);
      const actionOf = (name) => eventually(async () => (await serve.entry(name)).action);

      await run('patch configmap reverted -p {"data":{"value":"edited"}}');
      await actionOf("reverted").toBe("update");
      await run('patch configmap reverted -p {"data":{"value":"1"}}');
      await actionOf("reverted").toBe("unchanged");
      await run("replace -f -", configMap("replaced", "2"));
      await run("apply -f -", configMap("applied", "3"));
      await run('patch configmap trimmed -p {"data":null}');
      await run("delete configmap deleted");
      await actionOf("deleted").toBe("create");
      put(folder, "shop/reverted.json", configMap("reverted", "4"));

      await textOf(page, "h1").toBe("5 objects would change");
      await textOf(page, ".tally").toMatch(/4\s+with drift/);
      const card = (name) => textOf(page, `.card:has(.title:has-text("${name}"))`);
      await card("replaced").toContain("drift: set by kubectl-replace");
      await card("applied").toContain("drift: set by kubectl-client-side-apply");
      await card("trimmed").toContain("drift: removed in the cluster");
      await card("deleted").toContain("It was deleted in the cluster");
      await card("reverted").toContain("The source changed");
      expect(JSON.stringify((await serve.entry("reverted")).changes)).not.toContain("kubectl-patch");
    });

    it("is not green with an orphan, a container added by hand, or an object in two sources", async () => {
      const [dropped, moving, other] = ["dropped", "moving", "other"].map((name) => configMap(name, "1"));
      const web = deployment("web");
      await run("apply -f -", listOf(web, dropped, moving, other));
      const files = { "shop/all.json": listOf(web, dropped, moving), "team/all.json": other };
      const { page, folder } = await watch(plane, files, ["-n", "default"]);
      await textOf(page, "h1").toBe("Nothing would change");

      const addSidecar = { spec: { template: { spec: { containers: [{ name: "debug", image: "debug:1" }] } } } };
      await run(`patch deployment web -p ${JSON.stringify(addSidecar)}`);
      await run("label deployment web routine=yes");
      put(folder, "team/all.json", listOf(other, moving));
      put(folder, "shop/all.json", listOf(web, other));
      await textOf(page, "h1").toBe(
        "1 object left behind, 1 object with additions by hand, 1 object in several sources. Nothing would change",
      );
      await eventually(() => page.locator(".notice.warn p").allTextContents()).toEqual([
        "ConfigMap default/dropped has left the source shop, and is still in the cluster.",
        expect.stringMatching(/^Deployment default\/web: .*containers\[name=debug\] was set by kubectl-patch/),
        "ConfigMap default/other is held by the sources shop and team, which can undo each other.",
      ]);
      expect(await page.locator(".seal").getAttribute("class")).toBe("seal warn");

      put(folder, "shop/all.json", web);
      await run('patch deployment web --type=json -p [{"op":"remove","path":"/spec/template/spec/containers/0"}]');
      await run("delete configmap dropped");
      await textOf(page, "h1").toBe("Nothing would change");
    });

    it("offers a repair that finds what the watcher found", async () => {
      const crd = widgetCrd({}, { root: { properties: undefined, "x-kubernetes-preserve-unknown-fields": true } });
      const scale = { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" };
      crd.spec.versions[0].subresources = { status: {}, scale };
      await run("create -f -", crd);
      await untilCrdsServed(plane);
      const path = "/apis/example.com/v1/namespaces/default/widgets";
      const { apiVersion, kind, metadata } = (await plane.request("POST", path, widget("edge", { replicas: 1 }))).body;
      const ownerReferences = [{ apiVersion, kind, name: "edge", uid: metadata.uid, controller: true }];
      await run("create -f -", deployment("edge", { ownerReferences }));
      const report = (object, status) =>
        run(`patch ${object} --subresource=status --type=merge -p ${JSON.stringify({ status })}`);
      await report("deployment/edge", { observedGeneration: 1, replicas: 1, readyReplicas: 1 });
      await report("widget/edge", { replicas: 7 });

      const { page } = await watch(plane, {}, ["-n", "default", "--grace=100ms"]);
      const offered = await page.getByText(/^kubedelta status .*--repair/).innerText();
      await workspace().run(`${offered.replace("kubedelta ", "")} --yes --timeout=1ms`);
      expect((await plane.request("GET", `${path}/edge`)).body.status).toEqual({ replicas: 1 });

      // A write through /scale leaves no time in managedFields.
      await run("scale widget/edge --replicas=4");
      const repair = { confirm: () => false };
      const { findings } = await status({ kubeconfig: plane.kubeconfig, target: "widget/edge", graceMs: 0, repair });
      expect(findings.map(({ rule }) => rule)).toContain("scale-not-propagated");
    });

    it("shows healing, its history, and why it holds back", async () => {
      const [kept, guarded] = ["kept", "guarded"].map((name) => configMap(name, "1"));
      await run("apply -f -", listOf(kept, guarded));
      await run("create role reader --verb=get,list,watch --resource=configmaps");
      await run("create role healer --verb=patch,update --resource=configmaps --resource-name=kept");
      await run("create role leader --verb=get,create,update --resource=leases");
      const grant = (role) => run(`create rolebinding ${role} --role=${role} --user=limited`);
      await Promise.all(["reader", "healer"].map(grant));
      const kubeconfig = plane.kubeconfigFor("limited");
      const files = { "shop/all.json": listOf(kept, guarded) };
      const { page, folder } = await watch({ ...plane, kubeconfig }, files, ["-n", "default", "--heal"]);
      const panel = () => textOf(page, ".healing");
      await panel().toMatch(
        /on, but paused\s+It has written nothing yet.*The Lease cannot be used: .*(forbidden|permission)/is,
      );

      await grant("leader");
      await run('patch configmap kept --field-manager=rival -p {"data":{"value":"edited"}}');
      await panel().toMatch(
        /^Healing is on\s+wrote\s+Put back ConfigMap default\/kept from the source shop: data.value. Edited by rival at .*UTC\.\s+.*UTC/,
      );
      await run('patch configmap guarded -p {"data":{"value":"edited"}}');
      await panel().toMatch(/holding back from 1 object\s+forbidden\s+ConfigMap default\/guarded: .*cannot patch/);
      put(folder, "shop/broken.yaml", "kind: [");
      await panel().toMatch(/but paused\s+paused\s+What is known of the source shop is out of date.*Put back/s);
    });
  });
});
