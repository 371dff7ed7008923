import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { diff, diffExitCode, snapshot } from "../../src/index.js";
import { findTool, type Tool } from "../support/binaries.js";
import { describeLive } from "../support/live.js";
import { crd, PASSWORD, shopChart } from "./chart.js";
import { configMap, enterFolder, writeFiles } from "./support.js";

const IMAGE = "spec.template.spec.containers[name=web].image";

/** All that a report has to say, by object. */
const remarks = ({ resources }) =>
  Object.fromEntries(
    resources
      .map(({ kind, name, action, changes, notes }) => [
        `${kind}/${name}`,
        [action, ...changes.map(({ path }) => path), ...notes.map(({ kind, path }) => `${kind} ${path}`.trim())],
      ])
      .filter(([, said]) => said.join() !== "unchanged"),
  );
const entry = ({ resources }, kind) => resources.find((resource) => resource.kind === kind);
const content = ({ status, metadata: { labels, annotations }, ...rest }) => ({ ...rest, labels, annotations });

describeLive("Helm", (plane) => {
  let releases = 0;

  async function expectAsPredicted({ apiVersion, kind, namespace, name, action, predicted }) {
    const api = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    const path = namespace ? `${api}/namespaces/${namespace}` : api;
    const { status, body } = await plane.request("GET", `${path}/${kind.toLowerCase()}s/${name}`);
    expect(status, `${kind} ${name}`).toBe(action === "delete" ? 404 : 200);
    if (action !== "delete" && name !== "kept") expect(content(predicted), `${kind} ${name}`).toEqual(content(body));
  }

  /** A namespace and an API group of its own, with the chart in the working directory. */
  async function shop(tool: Tool) {
    const namespace = `shop-${++releases}`;
    const group = `${namespace}.example.com`;
    enterFolder(findTool(tool), shopChart(group));
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
    const helm = (args: string) =>
      spawnSync("helm", [...args.split(" "), `--namespace=${namespace}`, `--kubeconfig=${plane.kubeconfig}`], {
        encoding: "utf8",
      });
    const kubectl = async (args: string, input = "") => {
      const { code, stdout, stderr } = await plane.kubectl([`--namespace=${namespace}`, ...args.split(" ")], input);
      expect(code, stderr).toBe(0);
      return stdout;
    };
    const where = { namespace, kubeconfig: plane.kubeconfig };
    const chart = { ...where, chart: "chart", release: "web" };
    const predict = (options = {}) => diff({ ...chart, ...options });
    const upgrade = (flags = "") => helm(`upgrade --install web chart ${flags}`.trim());
    const mustUpgrade = (flags = "") => {
      const { status, stderr } = upgrade(flags);
      expect(status, stderr).toBe(0);
    };
    /** Predicts, upgrades, and holds each predicted object against the real one. */
    async function predictAndUpgrade(flags: string, options = {}) {
      const report = await predict({ ...options, includeObjects: true, showSecrets: true });
      mustUpgrade(flags);
      for (const resource of report.resources) await expectAsPredicted(resource);
      return report;
    }
    return { namespace, group, where, chart, helm, kubectl, predict, upgrade, mustUpgrade, predictAndUpgrade };
  }

  for (const tool of ["helm3", "helm4"] as const) {
    const serverSide = tool === "helm4";
    const mode = serverSide ? "server-side" : "client-side";
    const actionUnderStaleCrd = serverSide ? "rejected" : "unchanged";

    describe.skipIf(!findTool(tool))(tool, () => {
      it("predicts an install, then no change, then drift, then an upgrade", async () => {
        const { namespace, group, where, helm, kubectl, predict, predictAndUpgrade } = await shop(tool);
        const password = { set: [`password=${PASSWORD}`] };
        const install = await predictAndUpgrade(`--set=password=${PASSWORD}`, password);
        expect(install.resources.map(({ action }) => action)).toEqual(Array(7).fill("create"));
        expect(install.skipped).toMatchObject([{ name: "hook" }]);

        const { gitVersion } = (await plane.request("GET", "/version")).body;
        const capabilities = `--kube-version=${gitVersion} --api-versions=autoscaling/v1/HorizontalPodAutoscaler`;
        writeFiles({
          "out.yaml": helm(`template web chart --include-crds --set=password=${PASSWORD} ${capabilities}`).stdout,
        });
        const installed = () => diff({ ...where, release: "web" });
        const piped = await diff({ ...where, files: ["out.yaml"] });
        for (const report of [await predict(password), await installed(), piped]) {
          expect([remarks(report), report.warnings, diffExitCode(report)]).toEqual([{}, [], 0]);
          expect(entry(report, "Secret").applier).toMatchObject({ tool: "helm", mode });
        }
        const reused = await predict();
        expect([remarks(reused), reused.warnings]).toEqual([{}, [expect.stringContaining("revision 1 are reused")]]);

        await kubectl("set image deployment/web web=web:debug");
        await kubectl(`patch widgets.${group} web --type=merge --patch={"spec":{"colour":"blue"}}`);
        const drift = await installed();
        expect(remarks(drift)).toEqual(
          serverSide
            ? { "Deployment/web": ["rejected", IMAGE], "Widget/web": ["rejected", "spec.colour"] }
            : { "Deployment/web": ["update", IMAGE], "Widget/web": ["unchanged", "ineffective spec.colour"] },
        );
        expect(JSON.stringify(drift)).not.toContain(PASSWORD);

        rmSync("chart/templates/extra.yaml");
        writeFiles({
          "prod, eu.yaml": "image: web:2\ndebug: false\nwidget: {size: 3, note: null}\n",
          "chart/templates/new.yaml": configMap("new"),
        });
        writeFiles({ "prod.yaml": readFileSync("prod, eu.yaml", "utf8") });
        const options = { values: ["prod, eu.yaml"], forceConflicts: serverSide };
        const report = await predictAndUpgrade(`--values=prod.yaml${serverSide ? " --force-conflicts" : ""}`, options);
        const deleted = report.resources.filter(({ action }) => action === "delete").map(({ name }) => name);
        expect(deleted.sort()).toEqual(["extra", namespace]);
        expect(remarks(report)["Deployment/web"]).toContain("spec.template.spec.containers[name=web].env[name=DEBUG]");
        await kubectl("get configmap kept");
      });

      it("foresees what goes wrong with crds/, and with an object that is not Helm's", async () => {
        const { group, kubectl, predict, upgrade, mustUpgrade, predictAndUpgrade } = await shop(tool);
        mustUpgrade();
        writeFiles({ "chart/crds/widget.yaml": crd(group, "Widget", ", shape: {type: string}") });
        const shape = { set: ["widget.shape=round"] };
        const stale = serverSide ? await predict(shape) : await predictAndUpgrade("--set=widget.shape=round", shape);
        expect(remarks(stale)[`CustomResourceDefinition/widgets.${group}`]).toEqual(["unchanged", "ineffective"]);
        const { action, reasons, notes } = entry(stale, "Widget");
        expect([action, ...(serverSide ? reasons : notes)]).toMatchObject([
          actionUnderStaleCrd,
          { path: "spec.shape", message: expect.stringContaining("Helm never upgrades crds/") },
        ]);
        if (serverSide) expect(upgrade("--set=widget.shape=round").stderr).toContain("field not declared in schema");

        const plain = { set: ["image=web:1"] };
        await kubectl("create configmap theirs");
        writeFiles({ "chart/templates/new.yaml": configMap("theirs") });
        const theirs = (await predict(plain)).resources.find(({ name }) => name === "theirs");
        expect(theirs).toMatchObject({
          action: "rejected",
          reasons: [{ message: expect.stringContaining("will not adopt") }],
        });
        expect(upgrade("--set=image=web:1").stderr).toContain("cannot be imported");

        writeFiles({
          "chart/crds/gadget.yaml": crd(group, "Gadget"),
          "chart/templates/new.yaml": `apiVersion: ${group}/v1\nkind: Gadget\nmetadata: {name: web}\n`,
        });
        const unserved = await predict(plain);
        expect(entry(unserved, "Gadget").action).toBe("rejected");
        expect(JSON.stringify([entry(unserved, "Gadget").reasons, unserved.warnings])).toContain(
          "only on the first install: apply",
        );
        expect(upgrade("--set=image=web:1").stderr).toContain("no matches for kind");
      });
    });
  }

  it.skipIf(!findTool("helm4"))(
    "foresees a conflict that Helm's dry run passes, and upgrades from the deployed revision",
    async () => {
      const { kubectl, predict, upgrade, mustUpgrade, predictAndUpgrade } = await shop("helm4");
      mustUpgrade();
      await kubectl("scale deployment/web --replicas=5");
      rmSync("chart/templates/extra.yaml");
      expect(entry(await predict(), "Deployment")).toMatchObject({
        action: "rejected",
        reasons: [{ cause: "conflict", path: "spec.replicas" }],
      });
      mustUpgrade("--dry-run=server");
      expect(upgrade().stderr).toContain("conflict");
      // The failed revision lacks the dropped template, which the deployed one still has.
      const forced = await predictAndUpgrade("--force-conflicts", { forceConflicts: true });
      expect(remarks(forced)["ConfigMap/extra"]).toEqual(["delete"]);
    },
  );

  it.skipIf(!findTool("helm4"))(
    "keeps a release client-side until told, reads ConfigMap records, and migrates",
    async () => {
      const { predict, mustUpgrade, predictAndUpgrade } = await shop("helm4");
      vi.stubEnv("HELM_DRIVER", "configmap");
      mustUpgrade("--server-side=false");
      const report = await predictAndUpgrade("--server-side=true --set=debug=false,image=web:2", {
        serverSide: true,
        set: ["debug=false,image=web:2"],
      });
      expect(remarks(report)["Deployment/web"]).toContain("spec.template.spec.containers[name=web].env[name=DEBUG]");
      mustUpgrade("--server-side=false");
      vi.stubEnv("HELM_DRIVER", undefined);
      expect(entry(await predict(), "Deployment")).toMatchObject({
        action: "unchanged",
        applier: { mode: "client-side" },
      });
    },
  );

  for (const tool of ["helm3", "helm4"] as const) {
    it.skipIf(!findTool(tool))(`answers from a snapshot's digests as from the cluster, with ${tool}`, async () => {
      const { chart, where, kubectl, predict, mustUpgrade } = await shop(tool);
      const keyed = { live: "keyed", snapshotKey: "0123456789abcdef-for-tests" };
      const installed = `password=${PASSWORD},widget.colour=ultramarine,unused=only-in-the-values`;
      mustUpgrade(`--set=${installed}`);
      await kubectl(
        `patch widgets.${where.namespace}.example.com web --type=merge --patch={"spec":{"colour":"drifted"}}`,
      );
      await kubectl("set env deployment/web OLD_HPA- ADDED=by-hand");
      rmSync("chart/templates/extra.yaml");
      await snapshot({ ...chart, set: [installed], outputFile: "keyed", snapshotKey: keyed.snapshotKey });
      expect(readFileSync("keyed", "utf8")).not.toMatch(
        new RegExp(`${PASSWORD}|${btoa(PASSWORD)}|ultramarine|only-in-the-values|SDRzSU|H4sI`),
      );

      for (const [change, secret] of [
        ["", undefined],
        [",password=another,debug=false,widget.size=2,widget.note=null", ["update", "data.password"]],
      ]) {
        const set = [installed + change];
        const [real, saved] = [await predict({ set }), await predict({ set, ...keyed })];
        expect(saved.resources).toEqual(real.resources);
        expect([saved.errors, diffExitCode(saved)]).toEqual([[], diffExitCode(real)]);
        expect([remarks(saved)["ConfigMap/extra"], remarks(saved)["Secret/db"]]).toEqual([["delete"], secret]);
      }
      await expect(predict(keyed)).rejects.toThrow(/would reuse the values of revision 1 .*--values/);
      await expect(diff({ ...where, release: "web", ...keyed })).rejects.toThrow(/only digests .*add --chart/);
      const keyless = await predict({ set: [installed], live: "keyed" });
      expect([entry(keyless, "Secret").action, diffExitCode(keyless)]).toEqual(["unchecked", 2]);
      expect(keyless.errors[0].message).toMatch(/deletions were not checked: .*set KUBEDELTA_SNAPSHOT_KEY/);
    });
  }

  it.skipIf(!findTool("helm3"))("says what it cannot know when the record is withheld or forbidden", async () => {
    const { chart, where, kubectl, predict, mustUpgrade } = await shop("helm3");
    mustUpgrade(`--set=password=${PASSWORD}`);
    const set = [`debug=false,password=${PASSWORD}`];
    await kubectl("create secret generic unrelated --from-literal=key=value");
    await snapshot({ ...chart, set, outputFile: "withheld" });
    await snapshot({ ...chart, set, outputFile: "whole", includeSecrets: true });
    expect(readFileSync("withheld", "utf8")).not.toMatch(new RegExp(`${PASSWORD}|${btoa(PASSWORD)}|SDRzSU|H4sI`));
    expect(readFileSync("whole", "utf8")).not.toContain("unrelated");
    const unrelated = { apiVersion: "v1", kind: "Secret", metadata: { name: "unrelated" } };
    expect((await diff({ objects: [unrelated], live: "whole" })).resources[0].action).toBe("unchecked");
    await kubectl("create role view --verb=get,list --resource=deployments,configmaps");
    await kubectl("create rolebinding view --role=view --user=viewer");

    const exact = remarks(await predict({ set }));
    expect(exact).toEqual({ "Deployment/web": ["update", "spec.template.spec.containers[name=web].env[name=DEBUG]"] });
    expect(remarks(await predict({ set, live: "whole" }))).toEqual(exact);
    for (const [blind, said] of [
      [{ live: "withheld" }, ["unchecked"]],
      [{ kubeconfig: plane.kubeconfigFor("viewer") }, ["unchanged", "unknown"]],
    ]) {
      const report = await predict({ set, ...blind });
      expect(remarks(report)["Deployment/web"]).toEqual(said);
      expect([diffExitCode(report), report.errors]).toMatchObject([
        2,
        [{ message: expect.stringContaining("deletions were not checked") }],
      ]);
      await expect(diff({ ...where, release: "web", ...blind })).rejects.toThrow(/^cannot read Helm release .*record/);
    }
    await expect(diff({ ...where, release: "other" })).rejects.toThrow(/there is no Helm release .*other/);
  });
});
