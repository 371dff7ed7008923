import type { JsonObject } from "../object/json.js";
import type { Repository } from "../system/repository.js";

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
  /** A git repository to fetch. The paths then start at its root. */
  readonly repository?: Repository | undefined;
  /** Passes on the messages of Helm and Kustomize, which may quote a Secret. */
  readonly showSecrets?: boolean | undefined;
}

/** Where to read each source. Undefined leaves it out. */
export interface Places {
  file(source: string): string | undefined;
  kustomization(folder: string): string | undefined;
  chart(chart: string): string | undefined;
  values(file: string): Promise<string | undefined>;
}
