import { parseManifests } from "../../manifests/parse.js";
import { KubedeltaError } from "../../object/errors.js";
import { CRD_KIND, describeRef, type KindRef, kindKey, refOf, versionOf } from "../../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, servedKinds, unreadable } from "../../object/live-source.js";
import type { Manifest } from "../../object/manifest.js";
import { builtinKinds, builtinResource } from "../../schema/builtin/index.js";
import { servedApiVersions } from "../../schema/from-crd.js";
import { createObjectIndex } from "./object-index.js";

/**
 * The output of `kubectl get`, taken as all that the cluster holds.
 * @throws KubedeltaError for any fault in the text, since a lost object would read as one to create.
 */
export function listSource(text: string, file: string): LiveSource {
  if (!/\S/.test(text)) throw new KubedeltaError(`${file} is empty: did the command that wrote it fail?`);
  const { manifests, problems } = parseManifests(text, file);
  const [problem] = problems;
  if (problem) throw new KubedeltaError(`${file}${problem.line ? `:${problem.line}` : ""}: ${problem.message}`);
  return objectsSource(manifests, file);
}

/** The same for objects that are in memory. */
export function objectsSource(manifests: readonly Manifest[], file: string): LiveSource {
  const objects = createObjectIndex<JsonObject>();
  for (const { object } of manifests) objects.add(refOf(object), object);
  const crds = new Map(objects.list(CRD_KIND, undefined).map((crd) => [definedKind(crd), crd]));
  const samples = new Map(manifests.map(({ object }) => [kindKey(refOf(object)), object]));

  function resourceOf(kind: KindRef): ApiResource | undefined {
    const [crd, sample] = [crds.get(kindKey(kind)), samples.get(kindKey(kind))];
    return builtinResource(kind) ?? (crd ? definedResource(crd, kind) : sample && inferredResource(sample, kind));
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
      const defined = [...crds.values()].flatMap((crd) =>
        servedApiVersions(crd).map((apiVersion) => ({
          apiVersion,
          kind: digString(crd, "spec", "names", "kind") ?? "",
        })),
      );
      const present = [...samples.values()]
        .map(refOf)
        .map((kind) => resourceOf(kind) ?? inferredResource(samples.get(kindKey(kind)) ?? {}, kind));
      return servedKinds(
        [...present, ...[...defined, ...builtinKinds()].map(resourceOf)].flatMap((resource) => resource ?? []),
        [],
        true,
      );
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

function definedKind(crd: JsonObject): string {
  return `${digString(crd, "spec", "names", "kind")}.${digString(crd, "spec", "group")}`;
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
  // The facts name every version of a built-in kind, so one that they lack is no longer served.
  if (builtinResource(ref)) return undefined;
  const plural = `${kind
    .toLowerCase()
    .replace(/(?<=[^aeiou])y$/, "ie")
    .replace(/(?:s|x|ch|sh)$/, "$&e")}s`;
  return { apiVersion, kind, plural, namespaced: ref.namespace !== undefined };
}
