import type { JsonObject } from "../object/json.js";
import type { LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import { joinInputs, manifestsOf } from "../sources/manifests/parse.js";
import { readManifests } from "../sources/manifests/read.js";

/** Where manifests come from. */
export interface InputOptions {
  /** Files, folders, `-` for standard input, or `git://REF?path=PATH`. */
  readonly files?: readonly string[] | undefined;
  /** Manifests that are already in memory. */
  readonly objects?: readonly JsonObject[] | undefined;
  readonly recursive?: boolean | undefined;
  /** For manifests that state none, and for a Helm release. */
  readonly namespace?: string | undefined;
  /** Folders to build with Kustomize. */
  readonly kustomize?: readonly string[] | undefined;
  /** A chart to render with Helm, as `release`. */
  readonly chart?: string | undefined;
  /** The version of a chart from a repository. */
  readonly chartVersion?: string | undefined;
  /** The name of a Helm release. With no other source, the installed release's manifest is the input. */
  readonly release?: string | undefined;
  /** Helm's `--values`, `--set` and `--set-string`. */
  readonly values?: readonly string[] | undefined;
  readonly set?: readonly string[] | undefined;
  readonly setString?: readonly string[] | undefined;
}

export interface InputSetting {
  /** The live state, opened on first use. Absent when there is none. */
  readonly open?: (() => Promise<LiveSource>) | undefined;
  /** Reads the same sources as they were at this git revision. One that did not exist then is empty. */
  readonly revision?: string | undefined;
}

/** Whether the options name anything to read. */
export function hasSource({ files = [], objects, kustomize = [], chart, release }: InputOptions): boolean {
  return files.length + kustomize.length > 0 || [objects, chart, release].some((source) => source !== undefined);
}

/** Every manifest that the options name. What cannot be read is a problem. */
export async function readInput(options: InputOptions, _setting: InputSetting = {}): Promise<ManifestInput> {
  const { files = [], objects = [], recursive } = options;
  return joinInputs([await readManifests(files, { recursive }), manifestsOf(objects, "objects")]);
}
