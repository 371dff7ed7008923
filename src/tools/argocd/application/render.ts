// Matches `GetRepoObjs` of Argo CD's controller: the manifests of all the sources of an Application.
import { posix } from "node:path";
import { joinInputs } from "../../../manifests/parse.js";
import { KubedeltaError } from "../../../object/errors.js";
import { hasGeneratedName } from "../../../object/hook.js";
import { describeRef, objectKey, refOf } from "../../../object/identity.js";
import type { JsonObject } from "../../../object/json.js";
import type { Manifest, ManifestInput } from "../../../object/manifest.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import type { DiscoveryContext } from "../../discovery.js";
import { destinationNamespaceOf } from "../model/application.js";
import { directory } from "./directory.js";
import { withUnknownRevision } from "./environment.js";
import { helm, notAChart } from "./helm.js";
import { instanceNameIn } from "./installation.js";
import { kustomize } from "./kustomize.js";
import { plugin } from "./plugin.js";
import { fetchTreeOf, localTreeOf } from "./repositories.js";
import {
  type Inputs,
  isPackaged,
  type Source,
  sourcesOf,
  sourceTypeOf,
  textOf,
  withOverrides,
  withoutEmptySettings,
} from "./source.js";

const ANYWHERE = { helm, plugin };
const IN_FOLDER = { kustomize, directory };

/** An entry of `spec.sources`, and its repository where that is at hand. */
type Entry = Omit<Source, "folder">;

/** What each source reads of this repository. Nothing is fetched. */
export function inputsOfSources(application: JsonObject, context: DiscoveryContext): Inputs[] {
  const trees = sourcesOf(application).map((spec) => localTreeOf(spec, context));
  return entriesOf(application, context, trees).map((entry) => {
    try {
      return inputsOf(entry);
    } catch (error) {
      if (!(error instanceof KubedeltaError)) throw error;
      // The render fails in the same way, which counts only if the change may touch this source.
      return { files: entry.tree?.filesIn(folderOf(entry.spec)) ?? [], settings: error.message };
    }
  });
}

export async function renderSources(owner: Manifest, context: DiscoveryContext): Promise<ManifestInput> {
  const application = owner.object;
  const trees = await Promise.all(sourcesOf(application).map((spec) => fetchTreeOf(spec, context)));
  const inputs = await Promise.all(entriesOf(application, context, trees).map((entry) => render(entry, owner)));
  const omissions = inputs.flatMap((input) => input.omissions ?? []);
  return { ...withoutDuplicates(joinInputs(inputs), application), ...(omissions.length > 0 && { omissions }) };
}

/** Among several sources, one without a path or a chart only lends its files to the others. */
function entriesOf(application: JsonObject, context: DiscoveryContext, trees: (RepoTree | undefined)[]): Entry[] {
  const specs = sourcesOf(application);
  const refs = new Map<string, RepoTree | undefined>();
  for (const [index, spec] of specs.entries()) {
    const ref = textOf(spec, "ref");
    if (refs.has(`$${ref}`)) throw new KubedeltaError(`two sources have the ref ${ref}: rename one`);
    if (ref) refs.set(`$${ref}`, trees[index]);
  }
  const entries = specs.map((spec, index) => ({ application, context, spec, tree: trees[index], refs }));
  const rendered = entries.filter(({ spec }) => spec.path || isPackaged(spec));
  if (rendered.length === 0) throw new KubedeltaError("no source has a path or a chart: add one");
  return rendered;
}

function inputsOf(entry: Entry): Inputs {
  const { source, overrides } = open(entry);
  const { tree } = source;
  const type = sourceTypeOf(source);
  let inputs: Inputs = { files: [] };
  if (type === "helm" || type === "plugin") inputs = ANYWHERE[type].inputs(source);
  else if (tree) inputs = IN_FOLDER[type].inputs({ ...source, tree });
  return { files: [...overrides, ...inputs.files], settings: [type, inputs.settings ?? null] };
}

async function render(entry: Entry, owner: Manifest): Promise<ManifestInput> {
  const { source } = open(entry);
  const { tree } = source;
  const type = sourceTypeOf(source);
  let input: ManifestInput;
  if (type === "helm" || type === "plugin") input = await ANYWHERE[type].render(source);
  else if (tree) input = await IN_FOLDER[type].render({ ...source, tree });
  else throw notAChart();
  const manifests = withUnknownRevision(input.manifests, source);
  if (tree === source.context.tree) return { ...input, manifests };
  // Their own paths would pass for paths of this repository.
  const atOwner = { location: owner.location, lineOf: undefined, rendered: true } as const;
  return { ...input, manifests: manifests.map((manifest) => ({ ...manifest, ...atOwner })) };
}

function open(entry: Entry): { source: Source; overrides: string[] } {
  const { application, context, tree, refs } = entry;
  const spec = withoutEmptySettings(entry.spec);
  const path = textOf(spec, "path");
  if (!tree) return { source: { application, context, tree, refs, spec, folder: folderOf(spec) }, overrides: [] };
  if (path.startsWith("/")) throw new KubedeltaError(`Argo CD refuses the absolute path ${path}: drop the first slash`);
  const folder = tree.locate(path);
  if (!tree.isFolder(folder)) {
    const where = tree === context.tree ? "this repository" : "its repository";
    throw new KubedeltaError(`${where} has no folder ${folder}: correct the source's path`);
  }
  const overrides = overrideFilesOf(entry, tree, folder);
  const source = { application, context, tree, refs, spec: withOverrides(spec, tree, overrides), folder };
  return { source, overrides };
}

function folderOf(spec: JsonObject): string {
  return posix.join(".", textOf(spec, "path")).replace(/\/$/, "");
}

function overrideFilesOf({ application, context }: Entry, tree: RepoTree, folder: string): string[] {
  const { namespace, name } = refOf(application);
  const fileOf = (instance: string): string => posix.join(folder, `.argocd-source-${instance}.yaml`);
  const files = [posix.join(folder, ".argocd-source.yaml")];
  const mayHaveOwn = tree.isFile(fileOf(name)) || tree.isFile(fileOf(`${namespace}_${name}`));
  if (mayHaveOwn) files.push(fileOf(instanceNameIn(application, context)));
  return files.filter((file) => tree.isFile(file));
}

/** Matches `DeduplicateTargetObjects`: the last of an object's manifests wins. */
function withoutDuplicates(input: ManifestInput, application: JsonObject): ManifestInput {
  const destination = destinationNamespaceOf({ object: application });
  const byKey = new Map<string | Manifest, Manifest>();
  const repeated = new Set<string>();
  for (const manifest of input.manifests) {
    const ref = refOf(manifest.object);
    const namespace = ref.namespace ?? destination;
    const key = hasGeneratedName(manifest.object) ? manifest : objectKey({ ...ref, namespace });
    if (byKey.has(key)) repeated.add(describeRef(ref));
    byKey.set(key, manifest);
  }
  if (repeated.size === 0) return input;
  const title = describeRef(refOf(application));
  const warning = `${title} renders ${[...repeated].join(", ")} more than once, and Argo CD takes the last.`;
  return { ...input, manifests: [...byKey.values()], warnings: [...(input.warnings ?? []), warning] };
}
