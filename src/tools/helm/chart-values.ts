import { posix } from "node:path";
import { KubedeltaError } from "../../object/errors.js";
import type { JsonObject } from "../../object/json.js";
import { asYaml } from "../../object/json-text.js";
import { decodeText } from "../../system/text-encoding.js";
import type { ChartRequest, ValuesLayer } from "../renderers.js";
import type { LoadedChart } from "./loaded-chart.js";

export interface ValuesFile {
  /** For messages. */
  readonly name: string;
  readonly text: string;
}

/** One of Helm's `--set` flags. */
export interface Setting {
  readonly flag: "set" | "set-string" | "set-literal";
  readonly text: string;
}

const ASSIGNMENT = /^((?:[^=,\\]|\\.)+)=(?!\{)((?:[^,\\]|\\.)+)$/s;
const LITERAL_ASSIGNMENT = /^([^=,\\]+)=(.+)$/s;
const NOT_A_STRING = /^(?:true|false|null|[-+]?\d+)$/i;

export function inlineValues(values: JsonObject): ValuesFile {
  return { name: "the inline values", text: asYaml(values) };
}

export function valuesFilesOf(request: ChartRequest, chart: LoadedChart): ValuesFile[] {
  return request.values.flatMap((layer) => {
    if (layer.type === "object") return inlineValues(layer.values);
    if (layer.type === "file") return { name: layer.path, text: layer.tree.text(layer.path) };
    return fileOfChart(layer, request, chart) ?? [];
  });
}

function fileOfChart(
  { path, isOptional }: Extract<ValuesLayer, { type: "chart-file" }>,
  { chart: location }: ChartRequest,
  chart: LoadedChart,
): ValuesFile | undefined {
  // The repository also has the files that .helmignore leaves out of the chart.
  if (location.type === "folder" && chart.folder !== undefined) {
    const name = location.tree.locate(chart.folder, path);
    if (location.tree.isFile(name)) return { name, text: location.tree.text(name) };
  }
  const bytes = chart.files.get(posix.join(".", path));
  if (bytes !== undefined) return { name: posix.join(chart.metadata.name, path), text: decodeText(bytes) };
  if (isOptional) return undefined;
  throw new KubedeltaError(`the chart ${chart.folder ?? chart.metadata.name} has no values file ${path}`);
}

export function settingsOf({ set = [], setString = [], setLiteral = [] }: ChartRequest): Setting[] {
  return [
    ...set.map((text): Setting => ({ flag: "set", text })),
    ...setString.map((text): Setting => ({ flag: "set-string", text })),
    ...setLiteral.map((text): Setting => ({ flag: "set-literal", text })),
  ];
}

/** Every user of the machine can read a program's arguments, so a string goes through a file wherever that means the same. */
export function settingArguments(settings: readonly Setting[], newFile: (content: string) => string): string[] {
  return settings.map((setting) => {
    const assignment = stringAssignmentOf(setting);
    // Helm applies the flags kind by kind, so a change of kind could change which of two wins.
    const isContested = settings.some((other) => other !== setting && overlap(setting, other));
    if (assignment === undefined || isContested) return `--${setting.flag}=${setting.text}`;
    return `--set-file=${assignment.key}=${newFile(assignment.value)}`;
  });
}

function stringAssignmentOf({ flag, text }: Setting): { key: string; value: string } | undefined {
  const [, key, written] = (flag === "set-literal" ? LITERAL_ASSIGNMENT : ASSIGNMENT).exec(text) ?? [];
  if (key === undefined || written === undefined) return undefined;
  if (flag === "set-literal") return { key, value: written };
  const value = written.replace(/\\(.)/gs, "$1");
  return flag === "set" && NOT_A_STRING.test(value) ? undefined : { key, value };
}

function overlap(setting: Setting, other: Setting): boolean {
  const isWithin = (inner: string, outer: string): boolean => `${inner}.`.startsWith(`${outer}.`);
  const [key = ""] = keysOf(setting);
  return keysOf(other).some((otherKey) => isWithin(key, otherKey) || isWithin(otherKey, key));
}

/** With a dot before each index, so that keys compare step by step. */
function keysOf({ flag, text }: Setting): string[] {
  const assignments = flag === "set-literal" ? [text] : text.split(/(?<!\\),/);
  return assignments.map((assignment) => assignment.replace(/=.*/s, "").replaceAll("[", ".["));
}
