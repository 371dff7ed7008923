// The files that a source gives to the Kustomizations and charts that refer to it.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { KubedeltaError } from "../../../object/errors.js";
import type { Json } from "../../../object/json.js";
import type { Manifest, ManifestInput } from "../../../object/manifest.js";
import { cached, memoized, weaklyMemoized } from "../../../object/memoized.js";
import { temporaryFolder } from "../../../system/clean-up.js";
import { RepoTree } from "../../../system/repo-tree.js";
import { ignorePatterns, isIgnoredBy } from "../model/patterns.js";

export interface Artifact {
  readonly tree: RepoTree;
  /** Whether Flux leaves this file of `tree` out. */
  ignores(file: string): boolean;
  /** The files of the repository under review that a file of `tree` is made from. */
  originsOf(file: string): readonly string[];
}

export interface Source {
  /** What the artifact depends on, besides files of this repository. */
  readonly settings: Json;
  /** Present when it needs nothing from outside this revision. */
  readonly local?: Artifact | undefined;
  /** Where it is not local: the files of this repository that may go into it. */
  readonly files?: readonly string[] | undefined;
  /** Nothing says where its files come from, so they may be this repository's. */
  readonly isOpaque?: true | undefined;
  readonly warnings?: readonly string[] | undefined;
  /** @throws KubedeltaError when it cannot be had. */
  open(): Promise<Artifact>;
}

export function localSource(artifact: Artifact, settings: Json): Source {
  return { settings, local: artifact, open: async () => artifact };
}

/** It fails only the owners that a change touches. */
export function unavailableSource(settings: Json, message: string): Source {
  return { settings, isOpaque: true, open: () => Promise.reject(new KubedeltaError(message)) };
}

/** The files of this repository that may go into a folder of a source that is not local. */
export function possibleFiles(source: Source, folder: string, tree: RepoTree): readonly string[] {
  const path = posix.join(".", folder).replace(/\/$/, "");
  return source.isOpaque && path !== "." ? tree.filesIn(path) : (source.files ?? []);
}

const GIT_FILES = [".gitignore", ".gitmodules", ".gitattributes"];
const MEDIA = ["jpg", "jpeg", "gif", "png", "wmv", "flv", "tar.gz", "zip"].map((extension) => `*.${extension}`);
const CI_FILES = [".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml"];
const BUILD_FILES = ["cloudbuild.yaml", "codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml"];
const DEFAULTS = [...MEDIA, ...CI_FILES, ...BUILD_FILES, ".sops.yaml", ".flux.yaml"];
const compiled = memoized((lines: readonly string[]) => ignorePatterns(lines.join("\n")));

/** Matches `SourceIgnoreFilter`: the defaults hold only while no pattern is stated. `stated` is `spec.ignore`. */
export function sourceIgnore(tree: RepoTree, stated: string): (file: string) => boolean {
  return filtersOf(tree)(stated);
}

const filtersOf = weaklyMemoized((tree: RepoTree) =>
  memoized((stated: string) => {
    const files = tree.files.filter((file) => posix.basename(file) === ".sourceignore");
    const outerFirst = files.toSorted((a, b) => a.length - b.length);
    const fromFiles = outerFirst.flatMap((file) => ignorePatterns(tree.text(file), posix.dirname(file)));
    const own = [...fromFiles, ...ignorePatterns(stated)];
    const patterns = [...compiled(GIT_FILES), ...(own.length > 0 ? own : compiled(DEFAULTS))];
    return memoized((file: string) => isIgnoredBy(patterns, file));
  }),
);

export function filesIn({ tree, ignores }: Artifact, folder: string): string[] {
  return tree.filesIn(folder).filter((file) => !ignores(file));
}

/** A file of an artifact that is put together from others. */
export interface Part {
  readonly origins: readonly string[];
  read(): Uint8Array | string;
}

export function partOf(artifact: Artifact, file: string): Part {
  return { origins: artifact.originsOf(file), read: () => artifact.tree.bytes(file) };
}

const assemblies = weaklyMemoized((_: RepoTree) => new Map<string, Artifact>());
const unused = new FinalizationRegistry<() => void>((remove) => remove());

/** Writes the parts to a folder, once for each revision and `key`. The folder lasts as long as its tree is in use. */
export function assemble(revision: RepoTree, key: string, partsOf: () => ReadonlyMap<string, Part>): Artifact {
  return cached(assemblies(revision), key, () => {
    const parts = partsOf();
    const { folder, remove } = temporaryFolder("artifact");
    const empty = new RepoTree(folder, []);
    for (const [path, part] of parts) write(join(folder, empty.locate(path)), path, part);
    const tree = new RepoTree(folder, [...parts.keys()]);
    unused.register(tree, remove);
    return { tree, ignores: () => false, originsOf: (file) => parts.get(file)?.origins ?? [] };
  });
}

function write(file: string, path: string, part: Part): void {
  const content = part.read();
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  } catch (cause) {
    throw new KubedeltaError(`${path} cannot be written to the artifact: is it both a file and a folder?`, { cause });
  }
}

/** Points each manifest to its file in the repository under review, or else to its owner. */
export function relocated(input: ManifestInput, artifact: Artifact, owner: Manifest): ManifestInput {
  function relocate(manifest: Manifest): Manifest {
    const { location } = manifest;
    const file = location && artifact.originsOf(location.file).at(-1);
    if (file === location?.file) return manifest;
    if (file) return { ...manifest, location: { ...location, file } };
    return { ...manifest, location: owner.location, lineOf: undefined, rendered: true };
  }
  return {
    ...input,
    manifests: input.manifests.map(relocate),
    problems: input.problems.map((problem) => ({
      ...problem,
      file: artifact.originsOf(problem.file)[0] ?? problem.file,
    })),
  };
}
