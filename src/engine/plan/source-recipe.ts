import { MANIFEST_FILE } from "../../manifests/files.js";
import { kustomizationFiles } from "../../manifests/kustomize/inputs.js";
import { joinInputs, parseManifests } from "../../manifests/parse.js";
import { KubedeltaError, refuseIf } from "../../object/errors.js";
import type { Json } from "../../object/json.js";
import type { ManifestInput } from "../../object/manifest.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { Recipe } from "../../tools/discovery.js";
import { chartFiles } from "../../tools/helm/chart-inputs.js";
import { toolNamed } from "../../tools/registry.js";
import type { ChartLocation, Renderers } from "../../tools/renderers.js";
import type { ChartSource, Source, Unit } from "../../tools/unit.js";

/** A root or a source of the configuration. Its paths start at the root of its repository. */
export interface PlainUnit extends Pick<Unit, "sources" | "repository" | "namespace" | "owner"> {
  /** Paths that it names in vain, and that must not read as removed. */
  readonly missing?: readonly string[];
}

interface Part {
  readonly files: readonly string[];
  render(): Promise<ManifestInput>;
}

/** What a unit deploys that no object of a tool describes. Whatever leaves it counts as deleted. */
export function recipeOfUnit(unit: PlainUnit, tree: RepoTree, renderers: Renderers): Recipe {
  const { sources, repository, namespace, owner, missing = [] } = unit;
  const partsIn = (from: RepoTree): Part[] => sources.map((source) => partOf(source, from, namespace, renderers));
  const local = repository ? undefined : partsIn(tree);
  const rules = toolNamed(owner.tool ?? "kubectl").offline?.(owner) ?? {};
  return {
    files: local?.flatMap(({ files }) => files) ?? [],
    settings: JSON.parse(JSON.stringify({ sources, repository })) as Json,
    namespace,
    serverSide: owner.apply.serverSide ?? true,
    async render() {
      refuseIf(missing.length > 0, `the repository has no ${missing.join(", ")}. Correct the source in kubedelta.yaml`);
      const parts = local ?? partsIn(await renderers.git(repository?.url ?? "", { name: repository?.ref }));
      return joinInputs(await Promise.all(parts.map((part) => part.render())));
    },
    spares: ({ object }) => rules.spares?.(object),
    whyHook: rules.whyHook,
  };
}

function partOf(source: Source, tree: RepoTree, namespace: string | undefined, renderers: Renderers): Part {
  if (source.type === "files") return filesPart(source.paths, source.recursive, tree);
  if (source.type === "chart") return chartPart(source, tree, namespace ?? "default", renderers);
  if (source.type === "objects") {
    const manifests = source.objects.map((object) => ({ object }));
    return { files: [], render: async () => ({ manifests, problems: [] }) };
  }
  // An installed release is no part of the repository.
  if (source.type === "release") return NOTHING;
  const path = tree.locate(source.path);
  if (!tree.isFolder(path)) return NOTHING;
  return { files: kustomizationFiles(tree, path), render: () => renderers.kustomize({ tree, path, enableHelm: true }) };
}

/** What does not exist at one revision is added or removed by the change. */
const NOTHING: Part = { files: [], render: async () => joinInputs([]) };

function filesPart(paths: readonly string[], recursive: boolean, tree: RepoTree): Part {
  const files = paths.flatMap((given) => {
    const path = tree.locate(given);
    if (tree.isFile(path)) return path;
    const depth = path === "." ? 1 : path.split("/").length + 1;
    const inside = tree.filesIn(path).filter((file) => recursive || file.split("/").length === depth);
    return inside.filter((file) => MANIFEST_FILE.test(file));
  });
  return { files, render: async () => joinInputs(files.map((file) => parseManifests(tree.text(file), file))) };
}

function chartPart(source: ChartSource, tree: RepoTree, namespace: string, renderers: Renderers): Part {
  const { release, set, setString } = source;
  const path = source.chart.startsWith(".") ? tree.locate(source.chart) : undefined;
  if (path !== undefined && !tree.isFolder(path) && !tree.isFile(path)) return NOTHING;
  const valueFiles = source.values.map((file) => tree.locate(file));
  const present = valueFiles.filter((file) => tree.isFile(file));
  const values = present.map((file) => ({ type: "file", tree, path: file }) as const);
  return {
    files: [...(path === undefined ? [] : chartFiles(tree, path)), ...valueFiles],
    async render() {
      const chart: ChartLocation = path === undefined ? remoteChart(source) : { type: "folder", tree, path };
      return renderers.chart({ chart, release, namespace, values, set, setString });
    },
  };
}

function remoteChart({ chart, version = "*" }: ChartSource): ChartLocation {
  if (chart.startsWith("oci://")) return { type: "oci", url: chart, semver: version };
  throw new KubedeltaError(
    "plan takes a source's chart from this repository, as ./PATH, or from oci://. A repository's alias is only on this machine",
  );
}
