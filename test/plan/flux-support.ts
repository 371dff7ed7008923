import { describeRef, refOf } from "../../src/object/identity.js";
import { canonicalJson } from "../../src/object/json-text.js";
import { formatPath } from "../../src/object/path.js";
import { fluxDiscovery } from "../../src/tools/flux/discover.js";
import { contextOf } from "./support.js";

export const variable = (text) => `$\{${text}}`;
export const ciphertext = (data, type = "str") => `ENC[AES256_GCM,data:${data},iv:aXY=,tag:dGFn,type:${type}]`;
export const THIS_SOURCE = { kind: "GitRepository", name: "flux-system" };

const object = (apiVersion, kind, name, rest) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "flux-system" },
  ...rest,
});
export const configMap = (name, data = {}) => object("v1", "ConfigMap", name, { data });
export const secret = (name, stringData) => object("v1", "Secret", name, { stringData });
export const encrypted = (manifest) => ({ ...manifest, sops: { mac: ciphertext("bWFj"), version: "3.9.0" } });
export const source = (kind, name, spec) => object("source.toolkit.fluxcd.io/v1", kind, name, { spec });
export const helmRelease = (spec, name = "web") => object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, { spec });
export const kustomization = (spec = {}) =>
  object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", {
    spec: { interval: "1h", path: "./apps", prune: true, sourceRef: THIS_SOURCE, ...spec },
  });
export const generator = (copy) =>
  object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "split", {
    spec: { sources: [{ alias: "repo", ...THIS_SOURCE }], artifacts: [{ name: "part", copy }] },
  });

/** An owner's recipe, with what decides whether it is rendered again. */
export async function prepare(owner, given = {}) {
  const context = contextOf(given);
  const recipe = await fluxDiscovery.prepare(owner.object ? owner : { object: owner }, context);
  return { ...recipe, fingerprint: canonicalJson([context.tree.digest(recipe.files), recipe.settings]) };
}

export const render = async (owner, given = {}) => (await prepare(owner, given)).render();
export const namesOf = ({ manifests }) => manifests.map(({ object }) => object.metadata.name).sort();
export const named = ({ manifests }, name) => manifests.find(({ object }) => object.metadata.name === name);
export const unknownOf = ({ unknown = [] }) => unknown.map(({ path }) => formatPath(path)).sort();
export const byTitle = ({ manifests }) =>
  Object.fromEntries(manifests.map(({ object }) => [describeRef(refOf(object)), object]));
