// Matches LoadDir, LoadArchive and LoadFiles in helm.sh/helm/pkg/chart/loader.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { unpackTar } from "modern-tar";
import { KubedeltaError } from "../../object/errors.js";
import { cached, weaklyMemoized } from "../../object/memoized.js";
import { decodeText } from "../../system/text-encoding.js";
import { type ChartMetadata, metadataOf } from "./chart-dependencies.js";
import { actionsIn, type TemplateCode } from "./chart-files.js";
import { helmIgnores } from "./helmignore.js";
import type { FindTemplate } from "./rendered.js";

/** By their paths from the chart's folder. */
export type ChartFiles = ReadonlyMap<string, Uint8Array>;

/** A chart in memory, with every archive in it unpacked. */
export interface LoadedChart {
  readonly metadata: ChartMetadata;
  /** Without those in charts/. */
  readonly files: ChartFiles;
  readonly subcharts: readonly LoadedChart[];
  /** Its folder in the repository. Absent for a chart from an archive. */
  readonly folder: string | undefined;
}

/** Helm's own limit. */
const LARGEST_CHART = 100 << 20;
const DEEPEST_NESTING = 20;
const IGNORE_FILE = ".helmignore";
const IN_SUBCHART = /^charts\/([^/]+)(?:\/(.+))?$/s;

export async function loadFolder(files: ChartFiles, folder: string): Promise<LoadedChart> {
  const rules = decodeText(files.get(IGNORE_FILE) ?? new Uint8Array());
  const isIgnored = helmIgnores(rules, posix.join(folder, IGNORE_FILE));
  const kept = new Map([...files].filter(([path]) => !isIgnored(path)));
  return loadFiles(kept, folder, folder, 0);
}

/** `name` is for messages. */
export async function loadArchive(archive: Uint8Array, name: string, depth = 0): Promise<LoadedChart> {
  const files = new Map<string, Uint8Array>();
  for (const { header, data } of await entriesOf(archive, name)) {
    if (header.type !== "file") continue;
    const [, ...inner] = header.name.split(/[/\\]/);
    const path = posix.join(".", ...inner);
    if (path === "." || path.startsWith("..")) throw new KubedeltaError(`${name} has a file outside its chart`);
    files.set(path, data ?? new Uint8Array());
  }
  return loadFiles(files, name, undefined, depth);
}

async function entriesOf(archive: Uint8Array, name: string): ReturnType<typeof unpackTar> {
  try {
    return await unpackTar(gunzipSync(archive, { maxOutputLength: LARGEST_CHART }));
  } catch {
    throw new KubedeltaError(`${name} is not a chart's archive, or holds more than 100 MB`);
  }
}

export async function loadFiles(
  all: ChartFiles,
  name: string,
  folder: string | undefined,
  depth: number,
): Promise<LoadedChart> {
  if (depth > DEEPEST_NESTING) throw new KubedeltaError(`${name} is nested in too many charts`);
  const files = new Map<string, Uint8Array>();
  const nested = new Map<string, Map<string, Uint8Array>>();
  for (const [path, bytes] of all) {
    const [, entry, inner = ""] = IN_SUBCHART.exec(path) ?? [];
    if (entry === undefined) files.set(path, bytes);
    else if (!/^[_.]/.test(entry)) cached(nested, entry, () => new Map()).set(inner, bytes);
  }
  // Its rules have been applied, and must not reach the dependencies that are added later.
  files.delete(IGNORE_FILE);
  const subcharts: LoadedChart[] = [];
  for (const [entry, content] of nested) {
    const place = posix.join(name, "charts", entry);
    const file = content.get("");
    if (file === undefined) subcharts.push(await loadFiles(content, place, folder && place, depth + 1));
    else if (entry.endsWith(".tgz")) subcharts.push(await loadArchive(file, place, depth + 1));
  }
  return { metadata: metadataOf((path) => files.get(path), name), files, subcharts, folder };
}

/** Changes with all that Helm reads of the chart, and not with its place. */
export const digestOfChart: (chart: LoadedChart) => string = weaklyMemoized((chart) => {
  const hash = createHash("sha256");
  for (const [path, bytes] of chart.files) hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  for (const subchart of chart.subcharts) hash.update(`\0${digestOfChart(subchart)}`);
  return hash.digest("hex");
});

/** `edit` gets the text of each file. */
export function writeChart(chart: LoadedChart, folder: string, edit?: (text: string) => string): void {
  for (const [path, bytes] of chart.files) {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, edit ? edited(bytes, edit) : bytes);
  }
  for (const [index, subchart] of chart.subcharts.entries()) {
    writeChart(subchart, join(folder, "charts", String(index).padStart(4, "0")), edit);
  }
}

/** A file that is no text must keep its bytes. */
function edited(bytes: Uint8Array, edit: (text: string) => string): string | Uint8Array {
  const before = decodeText(bytes);
  const after = edit(before);
  return after === before ? bytes : after;
}

export function isTemplate(path: string): boolean {
  return path.startsWith("templates/");
}

/** The code in those files of a chart and its subcharts that `isWanted` picks. */
export function codeIn(chart: LoadedChart, isWanted: (path: string) => boolean): TemplateCode[] {
  const wanted = [...chart.files].filter(([path]) => isWanted(path));
  const own = wanted.map(([path, bytes]) => ({
    file: posix.join(chart.folder ?? chart.metadata.name, path),
    code: actionsIn(decodeText(bytes)),
  }));
  return [...own, ...chart.subcharts.flatMap((subchart) => codeIn(subchart, isWanted))];
}

/** Helm names a template as in `app/charts/ALIAS/templates/x.yaml`. One from an archive keeps that name. */
export function templatesOf(chart: LoadedChart): FindTemplate {
  return (source) => {
    const found = fileIn(chart, source.slice(source.indexOf("/") + 1));
    return found ?? { file: source };
  };
}

function fileIn(chart: LoadedChart, path: string): ReturnType<FindTemplate> | undefined {
  const [, entry, inner = ""] = IN_SUBCHART.exec(path) ?? [];
  if (entry !== undefined) {
    const name = chart.metadata.dependencies.find(({ alias }) => alias === entry)?.name ?? entry;
    const subchart = chart.subcharts.find(({ metadata }) => metadata.name === name);
    return subchart && fileIn(subchart, inner);
  }
  const bytes = chart.files.get(path);
  if (bytes === undefined || chart.folder === undefined) return undefined;
  return { file: posix.join(chart.folder, path), text: decodeText(bytes) };
}
