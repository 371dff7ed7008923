// Matches the `kustomize edit` commands that Argo CD runs for an Application's `kustomize` settings.
import { KubedeltaError } from "../../../object/errors.js";
import {
  dig,
  digList,
  digObject,
  getKey,
  isEmptyObject,
  isObject,
  type Json,
  type JsonObject,
  withValue,
} from "../../../object/json.js";
import { mapValues } from "../../../object/transform.js";
import { substitute } from "./environment.js";
import { type SourceInFolder, textOf } from "./source.js";

/** Gives the fields of the kustomization that it replaces. */
type Edit = (kustomization: JsonObject, settings: JsonObject, source: SourceInFolder) => JsonObject;

const EDITS: readonly Edit[] = [
  setNames,
  setImages,
  setReplicas,
  addLabels,
  addAnnotations,
  addPatches,
  addComponents,
  setCapabilities,
];
/** A colon before the last slash is that of a port. */
const IMAGE = /^(.*?)(?::([^/:@]*))?(?:@(.*))?$/s;

export function editKustomization(kustomization: JsonObject, settings: JsonObject, source: SourceInFolder): JsonObject {
  return Object.assign({}, kustomization, ...EDITS.map((edit) => edit(kustomization, settings, source)));
}

function setNames(_: JsonObject, settings: JsonObject): JsonObject {
  const names = ["namePrefix", "nameSuffix", "namespace"].map((key) => [key, textOf(settings, key)]);
  return Object.fromEntries(names.filter(([, value]) => value));
}

function setImages(kustomization: JsonObject, settings: JsonObject, source: SourceInFolder): JsonObject {
  const stated = digList(settings, "images").map((image) => parseImage(substitute(String(image), source)));
  if (stated.length === 0) return {};
  const existing = digList(kustomization, "images");
  const images = stated.map((image) => {
    const previous = existing.find((one) => dig(one, "name") === image.name);
    // An asterisk keeps what the kustomization has.
    return mapValues(image, (value, key) => (value === "*" ? dig(previous, key) : value || undefined));
  });
  return { images: replacedByName(existing, images) };
}

/** `name:tag`, `name@digest`, or `name=` and an image. */
function parseImage(text: string): JsonObject {
  const separator = text.indexOf("=");
  const [, name = "", newTag = "", digest = ""] = IMAGE.exec(text.slice(separator + 1)) ?? [];
  if (separator >= 0) return { name: text.slice(0, separator), newName: name, newTag, digest };
  if (!newTag && !digest) throw new KubedeltaError(`${text} in kustomize.images sets nothing: add a tag or a digest`);
  return { name, newTag, digest };
}

function setReplicas(kustomization: JsonObject, settings: JsonObject): JsonObject {
  const replicas = digList(settings, "replicas").map((entry) => {
    const name = textOf(entry, "name");
    const count = textOf(entry, "count");
    if (!/^\d+$/.test(count)) throw new KubedeltaError(`the count of ${name} in kustomize.replicas must be a number`);
    return { name, count: Number(count) };
  });
  return replicas.length > 0 ? { replicas: replacedByName(digList(kustomization, "replicas"), replicas) } : {};
}

/** Kustomize sorts the entries, which matters where one image is renamed to another. */
function replacedByName(existing: readonly Json[], added: readonly Json[]): Json[] {
  const byName = new Map([...existing, ...added].map((entry) => [textOf(entry, "name"), entry]));
  return [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
}

function addLabels(kustomization: JsonObject, settings: JsonObject, source: SourceInFolder): JsonObject {
  const added = mapValues(digObject(settings, "commonLabels") ?? {}, (value) => substitute(String(value), source));
  if (isEmptyObject(added)) return {};
  const addTo = (existing: Json | undefined): JsonObject => withPairs(existing, added, settings, "forceCommonLabels");
  const includeTemplates = settings.labelIncludeTemplates === true;
  if (settings.labelWithoutSelector !== true) {
    if (includeTemplates)
      throw new KubedeltaError("kustomize.labelIncludeTemplates needs labelWithoutSelector: set it");
    return { commonLabels: addTo(kustomization.commonLabels) };
  }
  const labels = digList(kustomization, "labels").filter(isObject);
  const alike = labels.find((entry) => !entry.includeSelectors && Boolean(entry.includeTemplates) === includeTemplates);
  if (!alike) return { labels: [...labels, { pairs: addTo({}), includeTemplates }] };
  return { labels: labels.map((entry) => (entry === alike ? { ...entry, pairs: addTo(entry.pairs) } : entry)) };
}

function addAnnotations(kustomization: JsonObject, settings: JsonObject, source: SourceInFolder): JsonObject {
  const added = mapValues(digObject(settings, "commonAnnotations") ?? {}, (value) =>
    settings.commonAnnotationsEnvsubst === true ? substitute(String(value), source) : value,
  );
  if (isEmptyObject(added)) return {};
  return { commonAnnotations: withPairs(kustomization.commonAnnotations, added, settings, "forceCommonAnnotations") };
}

function withPairs(existing: Json | undefined, added: JsonObject, settings: JsonObject, force: string): JsonObject {
  const pairs = isObject(existing) ? existing : {};
  const taken = Object.keys(added).find((key) => getKey(pairs, key) !== undefined);
  if (taken !== undefined && settings[force] !== true) {
    throw new KubedeltaError(`the kustomization sets ${taken} already, so Argo CD fails: set kustomize.${force}`);
  }
  // Kustomize's command line drops the quotes around a value.
  return { ...pairs, ...mapValues(added, (value) => String(value).replace(/^"(.*)"$/s, "$1")) };
}

function addPatches(kustomization: JsonObject, settings: JsonObject): JsonObject {
  const patches = digList(settings, "patches");
  return patches.length > 0 ? { patches: [...digList(kustomization, "patches"), ...patches] } : {};
}

function addComponents(kustomization: JsonObject, settings: JsonObject, { tree, folder }: SourceInFolder): JsonObject {
  const components = digList(settings, "components").filter(
    (path) => settings.ignoreMissingComponents !== true || tree.isFolder(tree.locate(folder, String(path))),
  );
  if (components.length === 0) return {};
  return { components: [...new Set([...digList(kustomization, "components"), ...components])] };
}

/** Argo CD passes these as flags. A chart's own entry has fields to the same effect. */
function setCapabilities(kustomization: JsonObject, settings: JsonObject): JsonObject {
  const stated = ["kubeVersion", "apiVersions"].filter((key) => settings[key]);
  const helmCharts = digList(kustomization, "helmCharts")
    .filter(isObject)
    .map((chart) => stated.reduce((edited, key) => withValue(edited, [key], settings[key]), chart));
  return helmCharts.length > 0 ? { helmCharts } : {};
}
