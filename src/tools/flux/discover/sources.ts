// Finds the source that an owner refers to, and says how its artifact is had.
import { posix } from "node:path";
import { KubedeltaError } from "../../../object/errors.js";
import { describeRef, type ObjectName, refOf } from "../../../object/identity.js";
import { dig, digList, digString, type Json, type JsonObject } from "../../../object/json.js";
import { stringifyJson } from "../../../object/json-text.js";
import { isBelow, type RepoTree } from "../../../system/repo-tree.js";
import type { DiscoveryContext } from "../../discovery.js";
import type { GitRef } from "../../renderers.js";
import { titleOf } from "../model/owner.js";
import {
  type Artifact,
  assemble,
  filesIn,
  localSource,
  type Part,
  partOf,
  type Source,
  sourceIgnore,
  unavailableSource,
} from "./artifact.js";
import { applyCopy, copySourceOf, selectedFiles } from "./artifact-generator.js";
import { fieldsOf, stringsAt } from "./owner.js";
import { hasStandIn } from "./stand-ins.js";

const SOURCE_GROUP = "source.toolkit.fluxcd.io";
const BOOTSTRAP_NAME = "flux-system";
const USE_DIFF = "Download it, and give its manifests to kubedelta diff";

export interface SourceRef extends ObjectName {
  readonly kind: string;
}

/** `referrer` gives the namespace where the reference states none. */
export function sourceRefOf(reference: Json | undefined, referrer: JsonObject): SourceRef {
  const kind = digString(reference, "kind");
  const name = digString(reference, "name");
  if (!kind || !name) throw new KubedeltaError(`${titleOf(referrer)} needs the kind and name of its source`);
  return { kind, name, namespace: digString(reference, "namespace") || refOf(referrer).namespace };
}

export function findSource({ kind, namespace, name }: SourceRef, context: DiscoveryContext): JsonObject | undefined {
  return context.find(`${kind}.${SOURCE_GROUP}`, namespace, name)?.object;
}

export function whyMissing(ref: SourceRef): string {
  return `the repository does not deploy its source, ${describeRef(ref)}: add that, or give a root that holds it`;
}

/** No request may go to an address that is made up. */
export function refuseStandIns(address: Json, title: string): void {
  if (!hasStandIn(stringifyJson(address))) return;
  throw new KubedeltaError(`the address or version of ${title} is not known, as it is secret: state it in plain text`);
}

/** `chain` has the sources that are being put together from this one. */
export function sourceOf(ref: SourceRef, context: DiscoveryContext, chain: readonly string[] = []): Source {
  const title = describeRef(ref);
  if (chain.includes(title)) throw new KubedeltaError(`${title} includes itself: ${[...chain, title].join(" → ")}`);
  if (ref.kind === "ExternalArtifact") return generatedSource(ref, context, [...chain, title]);
  const object = findSource(ref, context);
  if (!object) {
    const isOurs = ref.kind !== "Bucket" && isSyncedByFlux(ref, context);
    return isOurs ? localSource(checkout(context.tree, {}, true), null) : unavailableSource(title, whyMissing(ref));
  }
  if (ref.kind === "GitRepository") return gitSource(object, context, [...chain, title]);
  if (ref.kind === "OCIRepository") return ociSource(object, context);
  const settings = fieldsOf(object.spec, ["endpoint", "bucketName", "prefix", "ignore", "chart", "version"]);
  return unavailableSource(settings, `kubedelta cannot read the files of ${title}. ${USE_DIFF}`);
}

/** The source that bootstrap or a FluxInstance makes for this repository, and that need not be in it. */
function isSyncedByFlux({ kind, namespace, name }: SourceRef, context: DiscoveryContext): boolean {
  if (name === BOOTSTRAP_NAME) return true;
  const instance = context.find("FluxInstance.fluxcd.controlplane.io", namespace, "flux");
  const sync = dig(instance?.object, "spec", "sync");
  const isNamed = digString(sync, "kind") === kind && (digString(sync, "name") ?? namespace) === name;
  return isNamed && context.isThisRepository(digString(sync, "url") ?? "");
}

function checkout(tree: RepoTree, source: JsonObject, isOurs: boolean): Artifact {
  const isIgnored = sourceIgnore(tree, digString(source, "spec", "ignore") ?? "");
  const folders = stringsAt(source, "spec", "sparseCheckout").map((folder) => tree.locate(folder));
  const isCheckedOut = (file: string): boolean => folders.length === 0 || folders.some((path) => isBelow(file, path));
  return {
    tree,
    ignores: (file) => isIgnored(file) || !isCheckedOut(file),
    originsOf: (file) => (isOurs ? [file] : []),
  };
}

function gitSource(object: JsonObject, context: DiscoveryContext, chain: readonly string[]): Source {
  const own = repositorySource(object, context);
  const includes = digList(object, "spec", "include");
  if (includes.length === 0) return own;
  const { namespace } = refOf(object);
  const nameOf = (include: Json): string => digString(include, "repository", "name") ?? "";
  const steps = includes.map((include): Step => {
    const from = (artifact: Artifact): string => artifact.tree.locate(digString(include, "fromPath") ?? ".");
    const to = digString(include, "toPath") || nameOf(include);
    return {
      source: sourceOf({ kind: "GitRepository", namespace, name: nameOf(include) }, context, chain),
      reads: (artifact) => filesIn(artifact, from(artifact)),
      apply: (artifact, parts) => copyFolder(artifact, from(artifact), to, parts),
    };
  });
  const first: Step = {
    source: own,
    reads: (artifact) => filesIn(artifact, "."),
    apply: (artifact, parts) => copyFolder(artifact, ".", ".", parts),
  };
  return composedSource([first, ...steps], [fieldsOf(object.spec, ["ignore", "sparseCheckout"]), includes], context);
}

function copyFolder(artifact: Artifact, from: string, to: string, parts: Map<string, Part>): void {
  for (const file of filesIn(artifact, from)) {
    parts.set(posix.join(".", to, posix.relative(from, file)), partOf(artifact, file));
  }
}

function repositorySource(object: JsonObject, context: DiscoveryContext): Source {
  const url = digString(object, "spec", "url") ?? "";
  const ref = gitRefOf(dig(object, "spec", "ref"));
  const filters = fieldsOf(object.spec, ["ignore", "sparseCheckout"]);
  // No branch has a colon in its name, so a range is never taken for one.
  const followed = ref.semver ? `semver:${ref.semver}` : ref.name;
  if (context.isThisRepository(url) && context.isThisBranch(followed)) {
    return localSource(checkout(context.tree, object, true), filters);
  }
  const address = { url, name: ref.name ?? null, semver: ref.semver ?? null };
  return {
    settings: { ...address, ...filters },
    async open() {
      refuseStandIns(address, titleOf(object));
      return checkout(await context.renderers.git(url, ref), object, false);
    },
  };
}

/** In source-controller's order of precedence. */
function gitRefOf(ref: Json | undefined): GitRef {
  const exact = digString(ref, "commit") || digString(ref, "name")?.replace(/^refs\/(?:heads|tags)\//, "");
  if (exact) return { name: exact };
  const semver = digString(ref, "semver");
  return semver ? { semver } : { name: digString(ref, "tag") || digString(ref, "branch") || undefined };
}

/** An artifact that is pushed from this repository, under its name, is taken to hold its files. */
function ociSource(object: JsonObject, context: DiscoveryContext): Source {
  const title = titleOf(object);
  const url = digString(object, "spec", "url") ?? "";
  const ref = dig(object, "spec", "ref");
  const tag = digString(ref, "tag") ?? "latest";
  const follows = !dig(ref, "digest") && !dig(ref, "semver") && (tag === "latest" || context.isThisBranch(tag));
  const repository = url
    .replace(/^oci:\/\/ghcr\.io\//, "https://github.com/")
    .replace(/^oci:\/\/registry\./, "https://");
  const names = [repository, repository.replace(/\/[^/]*$/, "")];
  if (!follows || !names.some((name) => context.isThisRepository(name))) {
    const message = `${title} is an OCI artifact that is not built from this revision, so kubedelta cannot read it`;
    return unavailableSource(fieldsOf(object.spec, ["url", "ref", "layerSelector"]), `${message}. ${USE_DIFF}`);
  }
  return {
    ...localSource(checkout(context.tree, object, true), fieldsOf(object.spec, ["ignore"])),
    warnings: [`${title} is taken to hold the files of this repository, from its root.`],
  };
}

function generatedSource(ref: SourceRef, context: DiscoveryContext, chain: readonly string[]): Source {
  const generators = context.list("ArtifactGenerator.source.extensions.fluxcd.io", "ArtifactGenerator");
  for (const { object } of generators.filter((generator) => refOf(generator.object).namespace === ref.namespace)) {
    const artifact = digList(object, "spec", "artifacts").find((entry) => digString(entry, "name") === ref.name);
    if (!artifact) continue;
    const copies = digList(artifact, "copy");
    const steps = copies.map((copy): Step => {
      const { alias, pattern } = copySourceOf(copy);
      const reference = digList(object, "spec", "sources").find((entry) => digString(entry, "alias") === alias);
      if (!reference) throw new KubedeltaError(`${titleOf(object)} copies from @${alias}: add that to its sources`);
      return {
        source: sourceOf(sourceRefOf(reference, object), context, chain),
        reads: (from) => selectedFiles(pattern, from),
        apply: (from, parts) => applyCopy(copy, from, parts),
      };
    });
    return composedSource(steps, copies, context);
  }
  const title = describeRef(ref);
  return unavailableSource(title, `no ArtifactGenerator in the repository makes ${title}. ${USE_DIFF}`);
}

/** One copy from a source into an artifact that is put together. */
interface Step {
  readonly source: Source;
  reads(artifact: Artifact): readonly string[];
  apply(artifact: Artifact, parts: Map<string, Part>): void;
}

/** The failure comes again when the source is opened, by which time its files are known. */
function unlessFailing(compose: () => Artifact): Artifact | undefined {
  try {
    return compose();
  } catch (error) {
    if (error instanceof KubedeltaError) return undefined;
    throw error;
  }
}

function composedSource(steps: readonly Step[], rules: Json, context: DiscoveryContext): Source {
  const settings = { rules, sources: steps.map(({ source }) => source.settings) };
  function compose(opened: readonly (readonly [Step, Artifact])[]): Artifact {
    return assemble(context.tree, stringifyJson(settings), () => {
      const parts = new Map<string, Part>();
      for (const [step, artifact] of opened) step.apply(artifact, parts);
      return parts;
    });
  }
  const warnings = steps.flatMap(({ source }) => source.warnings ?? []);
  const local = steps.flatMap((step) => (step.source.local ? [[step, step.source.local] as const] : []));
  const composed = local.length === steps.length ? unlessFailing(() => compose(local)) : undefined;
  if (composed) return { ...localSource(composed, settings), warnings };
  return {
    settings,
    warnings,
    files: [
      ...local.flatMap(([step, artifact]) => step.reads(artifact).flatMap(artifact.originsOf)),
      ...steps.flatMap(({ source }) => source.files ?? []),
    ],
    open: async () => compose(await Promise.all(steps.map(async (step) => [step, await step.source.open()] as const))),
  };
}
