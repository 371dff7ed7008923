import { expect, it } from "vitest";
import { whyHoldsData } from "../../src/commands/sync/guard-data.js";

it.each([
  ["argoproj.io/v1alpha1", "Application", ["resources-finalizer.argocd.argoproj.io/background"], true],
  ["argoproj.io/v1alpha1", "Application", [], false],
  ["argoproj.io/v1alpha1", "ApplicationSet", [], true],
  ["kustomize.toolkit.fluxcd.io/v1", "Kustomization", ["finalizers.fluxcd.io"], true],
  ["helm.toolkit.fluxcd.io/v2", "HelmRelease", ["finalizers.fluxcd.io"], true],
  ["source.toolkit.fluxcd.io/v1", "GitRepository", ["finalizers.fluxcd.io"], false],
])("knows whether data may go with %s %s that has the finalizers %j", (apiVersion, kind, finalizers, holds) => {
  expect(whyHoldsData({ apiVersion, kind, metadata: { name: "a", finalizers } }) !== undefined).toBe(holds);
});
