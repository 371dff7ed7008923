import { parseManifests } from "../../manifests/parse.js";
import { KubedeltaError } from "../../object/errors.js";
import { CRD_KIND, describeRef, type KindRef, kindKey, refOf, versionOf } from "../../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, servedKinds, unreadable } from "../../object/live-source.js";
import type { Manifest } from "../../object/manifest.js";
import { builtinKinds, builtinResource } from "../../schema/builtin/index.js";
import { kindDefinedBy, servedApiVersions } from "../../schema/from-crd.js";
import { createObjectIndex } from "./object-index.js";

/**
 * The output of `kubectl get`, taken as all that the cluster holds.
 * @throws KubedeltaError for any fault in the text, since a lost object would read as one to create.
 */
export function listSource(text: string, file: string): LiveSource {
  if (!/\S/.test(text)) throw new KubedeltaError(`${file} is empty: did the command that wrote it fail?`);
  const { manifests, problems } = parseManifests(text, file);
  const [problem] = problems;
  if (!problem) return objectsSource(manifests, file);
  const place = problem.line ? `${file}:${problem.line}` : file;
  throw new KubedeltaError(`${place}: ${problem.message}`);
}

/** The same for objects that are in memory. */
export function objectsSource(manifests: readonly Manifest[], file: string): LiveSource {
  const objects = createObjectIndex<JsonObject>();
  for (const { object } of manifests) objects.add(refOf(object), object);
  const crds = new Map(objects.list(CRD_KIND, undefined).map((crd) => [kindDefinedBy(crd), crd]));
  const samples = new Map(manifests.map(({ object }) => [kindKey(refOf(object)), object]));

  function resourceOf(kind: KindRef): ApiResource | undefined {
    const builtin = builtinResource(kind);
    if (builtin) return builtin;
    const crd = crds.get(kindKey(kind));
    if (crd) return definedResource(crd, kind);
    const sample = samples.get(kindKey(kind));
    return sample && inferredResource(sample, kind);
  }

  for (const { object, location } of manifests) {
    const ref = refOf(object);
    const resource = resourceOf(ref);
    if (resource && resource.namespaced !== (ref.namespace !== undefined)) {
      const fault = resource.namespaced ? "has no namespace" : "has a namespace, though its kind has none";
      throw new KubedeltaError(`${file}:${location?.line}: ${describeRef(ref)} ${fault}, so it is not a live object`);
    }
  }

  return {
    info: {
      type: "list",
      name: file,
      defaultNamespace: "default",
      secretValuesWithheld: false,
      managedFieldsStripped:
        manifests.length > 0 && !manifests.some(({ object }) => dig(object, "metadata", "managedFields")),
    },
    async resource(kind) {
      const resource = resourceOf(kind);
      return resource ? found(resource) : ABSENT;
    },
    async kinds() {
      const present = [...samples.values()].map((sample) => {
        const kind = refOf(sample);
        return resourceOf(kind) ?? inferredResource(sample, kind);
      });
      const defined = [...crds.values()].flatMap(kindsServedBy);
      const known = [...defined, ...builtinKinds()].map(resourceOf);
      const resources = [...present, ...known].filter((resource) => resource !== undefined);
      return servedKinds(resources, [], true);
    },
    async get(resource, names) {
      return names.map((name) => {
        const object = objects.get(resource, name);
        return object ? found(object) : ABSENT;
      });
    },
    list: async (resource, namespace) => found(objects.list(resource, resource.namespaced ? namespace : undefined)),
    async stream(resource, namespace, onPage) {
      const all = objects.list(resource, resource.namespaced ? namespace : undefined);
      await onPage(all);
      return found(all.length);
    },
    openApi: async () => unreadable(`${file} is a plain list, which holds no OpenAPI documents`),
    close() {},
  };
}

function kindsServedBy(crd: JsonObject): KindRef[] {
  const kind = digString(crd, "spec", "names", "kind") ?? "";
  return servedApiVersions(crd).map((apiVersion) => ({ apiVersion, kind }));
}

function definedResource(crd: JsonObject, { apiVersion, kind }: KindRef): ApiResource | undefined {
  const version = digList(crd, "spec", "versions").find((item) => dig(item, "name") === versionOf(apiVersion));
  const plural = digString(crd, "spec", "names", "plural");
  if (!plural || dig(version, "served") !== true) return undefined;
  return { apiVersion, kind, plural, namespaced: dig(crd, "spec", "scope") === "Namespaced" };
}

/** An object proves that its kind is served, even when the list lacks the CRD. The plural is then a guess. */
function inferredResource(sample: JsonObject, { apiVersion, kind }: KindRef): ApiResource | undefined {
  const ref = refOf(sample);
  // Every served version of a built-in kind is known, so any other is no longer served.
  if (builtinResource(ref)) return undefined;
  return { apiVersion, kind, plural: guessPlural(kind), namespaced: ref.namespace !== undefined };
}

function guessPlural(kind: string): string {
  const singular = kind.toLowerCase();
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return /(?:s|x|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
}
