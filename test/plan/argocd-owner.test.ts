import { join } from "node:path";
import { expect, it } from "vitest";
import { unitsOf } from "../../src/commands/options/units.js";
import { buildDiffReport } from "../../src/diff/report.js";
import { diffUnits } from "../../src/engine/diff-units.js";
import { openWorkspace } from "../../src/engine/workspace.js";
import { clusterRefOf } from "../../src/live/open.js";
import { annotated, application, configMap, deployment, freeFormCrd, pathsOf, tracked } from "../gitops/objects.js";
import { scratchFolder, writeFiles } from "./support.js";

const TRACKING_ID = "argocd.argoproj.io/tracking-id";
const applied = (object) =>
  annotated(object, { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(object) });

/** Predicts against `lives`, for an owner as the repository has it. */
async function predict(manifest, objects, lives) {
  const folder = scratchFolder();
  writeFiles(folder, { "live.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: lives }) });
  const [unit] = unitsOf({ objects, argocdApp: "shop" }, clusterRefOf({ live: join(folder, "live.json") }, "required"));
  const workspace = openWorkspace({});
  const settings = { ignoreRules: [], includeObjects: true };
  const findings = await diffUnits([{ ...unit, owner: { ...unit.owner, manifest } }], workspace, settings);
  await workspace.close();
  return buildDiffReport(findings, { ...settings, against: { type: "revision", name: "" }, now: "" });
}

it("goes by the repository's Application, and not by the live one", async () => {
  const lives = [deployment("shop"), configMap("shop", "gone", {})].map((object) => applied(tracked(object, "shop")));
  const manifest = application("shop", [], {
    source: { helm: { releaseName: "other" } },
    ignoreDifferences: [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }],
  });
  const report = await predict(manifest, [deployment("shop", { replicas: 3 })], [...lives, application("shop", lives)]);
  expect(report.resources).toMatchObject([{ kind: "Deployment", action: "unchanged" }]);
  expect(pathsOf(report.resources[0].ignored)).toEqual(["spec.replicas"]);
  expect(report.warnings.join()).not.toContain("helm settings");
  expect(JSON.stringify(report)).not.toContain("Synced");
});

it("marks the objects of a new Application for another cluster", async () => {
  const manifest = application("shop", [], {
    destination: { name: "production", namespace: "shop" },
    syncPolicy: { syncOptions: ["ServerSideApply=true"] },
  });
  const [entry] = (await predict(manifest, [configMap(undefined, "a", {})], [])).resources;
  expect(entry).toMatchObject({ action: "create", namespace: "shop", applier: { mode: "server-side" } });
  expect(entry.predicted.metadata.annotations[TRACKING_ID]).toBe("shop:/ConfigMap:shop/a");
});

it("names an Application outside Argo CD's namespace as Argo CD does", async () => {
  const manifest = { ...application("shop", []), metadata: { name: "shop", namespace: "team" } };
  const report = await predict(manifest, [configMap("shop", "a", {})], [configMap("argocd", "argocd-cm", {})]);
  expect(report.resources[0].predicted.metadata.annotations[TRACKING_ID]).toBe("team_shop:/ConfigMap:shop/a");
});

it("overwrites the Applications of an ApplicationSet, and adds no marks", async () => {
  const { status, ...generated } = application("shop", []);
  const before = { ...generated, spec: { ...generated.spec, revisionHistoryLimit: 3 }, status };
  const live = annotated(before, { "notified.notifications.argoproj.io": "{}", kept: "yes", lost: "yes" });
  const manifest = { kind: "ApplicationSet", spec: { preservedFields: { annotations: ["kept"] } } };
  const [entry] = (await predict(manifest, [generated], [live, freeFormCrd("argoproj.io", "v1alpha1", "Application")]))
    .resources;
  expect(pathsOf(entry.changes)).toEqual(["metadata.annotations.lost", "spec.revisionHistoryLimit"]);
});
