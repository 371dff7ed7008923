// Which chart a HelmRelease installs. Matches `HelmChartReconciler` of source-controller.
import { posix } from "node:path";
import { KubedeltaError } from "../../../object/errors.js";
import { describeRef } from "../../../object/identity.js";
import { dig, digString, type Json, type JsonObject } from "../../../object/json.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import type { DiscoveryContext } from "../../discovery.js";
import { chartFiles } from "../../helm/chart-inputs.js";
import type { ChartLocation, ChartRequest, ValuesLayer } from "../../renderers.js";
import { titleOf } from "../model/owner.js";
import { type Artifact, possibleFiles, type Source } from "./artifact.js";
import { fieldsOf, stringsAt } from "./owner.js";
import { findSource, refuseStandIns, type SourceRef, sourceOf, sourceRefOf, whyMissing } from "./sources.js";

export interface Chart {
  readonly files: readonly string[];
  readonly settings: Json;
  /** @throws KubedeltaError when the chart cannot be had. */
  open(): Promise<OpenedChart>;
}

export interface OpenedChart {
  readonly request: Pick<ChartRequest, "chart" | "values" | "withoutDefaultValues">;
  /** Absent for a packaged chart. */
  readonly artifact?: Artifact;
  readonly warnings?: readonly string[] | undefined;
}

export function chartOf(release: JsonObject, context: DiscoveryContext): Chart {
  const template = dig(release, "spec", "chart", "spec");
  const reference = dig(release, "spec", "chartRef");
  if (!template === !reference) throw new KubedeltaError("it needs either spec.chart or spec.chartRef, and not both");
  if (template) return helmChart(template, release, context);
  const ref = sourceRefOf(reference, release);
  if (ref.kind === "ExternalArtifact") return folderChart(null, sourceOf(ref, context), context);
  const object = findSource(ref, context);
  if (!object) return missingChart(ref, null);
  if (ref.kind === "HelmChart") return helmChart(object.spec ?? null, object, context);
  if (ref.kind === "OCIRepository") return packagedChart(ociLocation(object), null, titleOf(object));
  throw new KubedeltaError(`spec.chartRef takes an OCIRepository, a HelmChart or an ExternalArtifact, not ${ref.kind}`);
}

/** `spec` is that of a HelmChart, or of the template for one in `holder`. */
function helmChart(spec: Json, holder: JsonObject, context: DiscoveryContext): Chart {
  const name = digString(spec, "chart");
  if (!name) throw new KubedeltaError(`${titleOf(holder)} names no chart`);
  const ref = sourceRefOf(dig(spec, "sourceRef"), holder);
  if (ref.kind !== "HelmRepository") return folderChart(spec, sourceOf(ref, context), context);
  const version = String(dig(spec, "version") || "*");
  const url = digString(findSource(ref, context), "spec", "url");
  if (!url) return missingChart(ref, { name, version });
  return packagedChart({ type: "repository", url, name, version }, spec, `the chart of ${titleOf(holder)}`);
}

function missingChart(ref: SourceRef, settings: Json): Chart {
  return {
    files: [],
    settings: [describeRef(ref), settings],
    open: () => Promise.reject(new KubedeltaError(whyMissing(ref))),
  };
}

type PackageLocation = Exclude<ChartLocation, { type: "folder" }> & JsonObject;

function ociLocation(repository: JsonObject): PackageLocation {
  const location = { type: "oci", url: digString(repository, "spec", "url") ?? "" } as const;
  const { digest, semver, tag } = fieldsOf(dig(repository, "spec", "ref"), ["digest", "semver", "tag"]);
  if (digest) return { ...location, digest: String(digest) };
  return semver ? { ...location, semver: String(semver) } : { ...location, tag: String(tag || "latest") };
}

function packagedChart(chart: PackageLocation, spec: Json, title: string): Chart {
  const isOptional = dig(spec, "ignoreMissingValuesFiles") === true;
  const values = valuesFilesOf(spec).map((path) => ({ type: "chart-file", path, isOptional }) as const);
  return {
    files: [],
    settings: { chart, values },
    async open() {
      refuseStandIns(chart, title);
      return { request: { chart, values, withoutDefaultValues: values.length > 0 } };
    },
  };
}

/** The paths of a chart from a git repository, and of its values files, start at the root of the source. */
function folderChart(spec: Json, source: Source, context: DiscoveryContext): Chart {
  const path = digString(spec, "chart") ?? ".";
  const folderIn = (tree: RepoTree): string => (spec === null ? soleChartIn(tree) : tree.locate(path));
  const stated = valuesFilesOf(spec);
  const isOptional = dig(spec, "ignoreMissingValuesFiles") === true;
  function inputsIn({ tree, originsOf }: Artifact): string[] {
    const files = [...chartFiles(tree, folderIn(tree)), ...stated.map((file) => tree.locate(file))];
    return files.flatMap(originsOf);
  }
  return {
    files: source.local ? inputsIn(source.local) : possibleFiles(source, path, context.tree),
    settings: { source: source.settings, path, valuesFiles: stated, isOptional },
    async open() {
      const artifact = await source.open();
      const { tree } = artifact;
      const files = stated.map((file) => tree.locate(file)).filter((file) => !isOptional || tree.isFile(file));
      const values = files.map((file): ValuesLayer => ({ type: "file", tree, path: file }));
      const chart = { type: "folder", tree, path: folderIn(tree) } as const;
      const request = { chart, values, withoutDefaultValues: values.length > 0 };
      return { request, artifact, warnings: [...(source.warnings ?? []), ...strategyWarnings(spec, path)] };
    },
  };
}

/** Helm reads an artifact as a packaged chart, whose files lie in one folder of any name. */
function soleChartIn(tree: RepoTree): string {
  const definition = tree.files.find((file) => /^[^/]+\/Chart\.yaml$/.test(file));
  if (definition) return posix.dirname(definition);
  throw new KubedeltaError("its artifact has no folder with a Chart.yaml: copy the chart to @artifact/NAME/");
}

function strategyWarnings(spec: Json, path: string): string[] {
  const followsVersion = dig(spec, "sourceRef") && digString(spec, "reconcileStrategy") !== "Revision";
  const outcome = "only once its version changes, since its reconcileStrategy is not Revision";
  return followsVersion ? [`Flux deploys an edit to the chart ${path} ${outcome}.`] : [];
}

function valuesFilesOf(spec: Json): string[] {
  const deprecated = digString(spec, "valuesFile");
  return [...(deprecated ? [deprecated] : []), ...stringsAt(spec, "valuesFiles")];
}
