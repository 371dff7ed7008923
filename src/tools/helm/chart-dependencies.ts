import { KubedeltaError } from "../../object/errors.js";
import { dig, digList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { decodeText } from "../../system/text-encoding.js";
import { documentsOf } from "../../yaml/documents.js";

/** Gives a file by its path from the chart's folder. */
export type ReadChartFile = (path: string) => Uint8Array | undefined;

export interface Dependency {
  readonly name: string;
  readonly alias: string | undefined;
  /** Empty for a chart that has to be in charts/. */
  readonly repository: string;
  /** A version or a range. */
  readonly version: string;
}

export interface ChartMetadata {
  readonly name: string;
  readonly version: string;
  readonly dependencies: readonly Dependency[];
  /** The dependencies as the lock file pins them. */
  readonly locked: readonly Dependency[];
}

export const LOCAL_REPOSITORY = "file://";

/** @throws KubedeltaError when `folder` holds no chart, or one of the files that describe it is malformed. */
export function metadataOf(read: ReadChartFile, folder: string): ChartMetadata {
  const mapping = (name: string): JsonObject | undefined => mappingIn(read(name), `${folder}/${name}`);
  const chart = mapping("Chart.yaml");
  if (!chart) throw new KubedeltaError(`${folder} has no Chart.yaml`);
  return {
    name: textOf(chart, "name"),
    version: textOf(chart, "version"),
    dependencies: dependenciesIn(mapping("requirements.yaml") ?? chart),
    locked: dependenciesIn(mapping("Chart.lock") ?? mapping("requirements.lock")),
  };
}

function mappingIn(bytes: Uint8Array | undefined, file: string): JsonObject | undefined {
  if (bytes === undefined) return undefined;
  for (const document of documentsOf(decodeText(bytes))) {
    if ("fault" in document) throw new KubedeltaError(`${file} is malformed: ${document.fault.reason}`);
    if (isObject(document.value)) return document.value;
  }
  return {};
}

function dependenciesIn(file: JsonObject | undefined): Dependency[] {
  return digList(file, "dependencies").map((entry) => ({
    name: textOf(entry, "name"),
    alias: textOf(entry, "alias") || undefined,
    repository: textOf(entry, "repository"),
    version: textOf(entry, "version"),
  }));
}

/** Helm takes a number for text, as in `version: 1.2`. */
function textOf(mapping: Json, key: string): string {
  const value = dig(mapping, key) ?? "";
  return typeof value === "object" ? "" : String(value);
}

/** One version, which is no range. */
export function isExactVersion(version: string): boolean {
  return /^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(version);
}

/** The version that `helm dependency build` fetches. @throws KubedeltaError when the lock file contradicts Chart.yaml. */
export function versionToFetch(dependency: Dependency, { dependencies, locked }: ChartMetadata): string {
  if (locked.length === 0) return dependency.version;
  // One chart may be listed several times, under aliases, which the lock file does not record.
  const isSameChart = ({ name }: Dependency): boolean => name === dependency.name;
  const position = dependencies.filter(isSameChart).indexOf(dependency);
  const pinned = locked.filter(isSameChart)[position]?.version;
  if (pinned === undefined || contradicts(pinned, dependency.version)) {
    throw new KubedeltaError("the lock file does not match Chart.yaml. Run helm dependency update, and commit it");
  }
  return pinned;
}

function contradicts(pinned: string, wanted: string): boolean {
  const bare = (version: string): string => version.replace(/^v|\+.*/g, "");
  return isExactVersion(wanted) && bare(pinned) !== bare(wanted);
}
