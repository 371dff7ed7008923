// Matches GenerateApplications.
import { applyMergePatch } from "../../../apiserver/patch/json-merge.js";
import { KubedeltaError, refuseIf } from "../../../object/errors.js";
import { inNamespace, refOf } from "../../../object/identity.js";
import {
  dig,
  digList,
  digObject,
  digString,
  isEmptyContainer,
  isEmptyObject,
  isObject,
  type Json,
  type JsonObject,
  withValue,
} from "../../../object/json.js";
import { stringifyJson } from "../../../object/json-text.js";
import type { Manifest } from "../../../object/manifest.js";
import { mapValues } from "../../../object/transform.js";
import type { Generation } from "./generation.js";
import { type Generator, generate, requiredGeneratorsIn } from "./generators.js";
import { overridden } from "./parameters.js";
import { fillObject, type Templating } from "./templating.js";
import { readFirstDocument } from "./yaml-text.js";

const RESOURCES_FINALIZER = "resources-finalizer.argocd.argoproj.io";
const FINALIZERS = ["metadata", "finalizers"];
const TEMPLATE_METADATA = new Set(["name", "labels", "annotations", "finalizers"]);
const PATCH_DIRECTIVE = /"\$(?:patch"|retainKeys"|deleteFromPrimitiveList\/|setElementOrder\/)/;

export async function generateApplications(owner: Manifest, generation: Generation): Promise<Manifest[]> {
  const spec = digObject(owner.object, "spec") ?? {};
  refuseIf(!Array.isArray(spec.generators), "it has no spec.generators");
  const generators = digList(spec, "generators").flatMap(requiredGeneratorsIn);
  const results = await Promise.all(generators.map((generator) => generate(generator, generation)));

  // Only now, so that all the Applications share a run of Helm.
  const pending = generators.flatMap((generator, index) => {
    const template = templateOf(generator, spec);
    return (results[index] ?? []).map(async ({ parameters, file }): Promise<Manifest> => {
      const application = await applicationOf(template, parameters, spec, generation.templating);
      const object = inNamespace(application, refOf(owner.object).namespace);
      return { object, rendered: true, ...(file === undefined ? placeOfTemplate(owner) : { location: { file } }) };
    });
  });
  const applications = await Promise.all(pending);
  checkNames(applications);
  return applications;
}

function placeOfTemplate({ location, lineOf }: Manifest): Pick<Manifest, "location" | "lineOf"> {
  return { location, lineOf: lineOf && ((path) => lineOf(["spec", "template", ...path])) };
}

/** What the generator's own template leaves empty comes from that of the ApplicationSet. */
function templateOf({ settings }: Generator, spec: JsonObject): JsonObject {
  const own = withoutEmptyFields(digObject(settings, "template") ?? {});
  const template = overridden(digObject(spec, "template") ?? {}, own);
  const metadata = digObject(template, "metadata") ?? {};
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: mapValues(metadata, (value, key) => (TEMPLATE_METADATA.has(key) ? value : undefined)),
    spec: digObject(template, "spec") ?? {},
  };
}

function withoutEmptyFields(object: JsonObject): JsonObject {
  return mapValues(object, (value) => {
    if (isObject(value)) return withoutEmptyFields(value);
    return value && !isEmptyContainer(value) ? value : undefined;
  });
}

async function applicationOf(
  template: JsonObject,
  parameters: JsonObject,
  spec: JsonObject,
  templating: Templating,
): Promise<JsonObject> {
  // Without parameters, Argo CD neither fills the template nor adds the finalizer.
  const isBare = isEmptyObject(parameters);
  const [filled, patch] = await Promise.all([
    isBare ? template : fillObject(template, parameters, templating),
    templating.fill(digString(spec, "templatePatch") ?? "", parameters),
  ]);
  const preserves = dig(spec, "syncPolicy", "preserveResourcesOnDeletion") === true;
  const getsFinalizer = !isBare && !preserves && digList(filled, ...FINALIZERS).length === 0;
  const application = getsFinalizer ? withValue(filled, FINALIZERS, [RESOURCES_FINALIZER]) : filled;
  return patched(application, readFirstDocument(patch, "spec.templatePatch, once filled"));
}

/** Matches `applyTemplatePatch`. Of an Application's lists, a strategic merge joins only the finalizers. */
function patched(application: JsonObject, patch: Json): JsonObject {
  if (patch === null) return application;
  if (!isObject(patch)) throw new KubedeltaError("spec.templatePatch must give a map");
  refuseIf(
    PATCH_DIRECTIVE.test(stringifyJson(patch)),
    "spec.templatePatch has a directive such as $patch, which is not supported",
  );
  const merged = applyMergePatch(application, patch);
  const result = withValue(merged, ["spec", "project"], dig(application, "spec", "project"));
  if (!Array.isArray(dig(patch, ...FINALIZERS))) return result;
  const finalizers = new Set([...digList(patch, ...FINALIZERS), ...digList(application, ...FINALIZERS)]);
  return withValue(result, FINALIZERS, [...finalizers]);
}

function checkNames(applications: readonly Manifest[]): void {
  const names = new Set<string>();
  for (const { object } of applications) {
    const name = digString(object, "metadata", "name");
    if (!name) throw new KubedeltaError("it gives an Application without a name: set spec.template.metadata.name");
    refuseIf(
      names.has(name),
      `it gives two Applications the name ${name}: put a parameter that tells them apart in the name`,
    );
    names.add(name);
  }
}
