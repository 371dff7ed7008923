import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import {
  describeFailure,
  type FailureKinds,
  FETCH_FAILURES,
  kindOfFailure,
  YAML_FAILURES,
  yamlLineIn,
} from "../../system/failure-summary.js";
import { decodeText } from "../../system/text-encoding.js";
import { withoutCredentials } from "../../system/url-logins.js";

export interface FailedBuild {
  readonly folder: string;
  /** `kustomize build` or `kubectl kustomize`. */
  readonly command: string;
  readonly kustomizationIn: (folder: string) => string | undefined;
}

const FAILURES: FailureKinds = [
  [/invalid literal source/, "a generator has a literal that is not KEY=VALUE"],
  [/illegally repeats the key/, "a generator repeats a key"],
  [/invalid utf8 bytes/, "a generator's env file is not UTF-8"],
  [/is not a valid key name/, "a generator has a key that is not valid"],
  [/unable to find one of 'kustomization/, "the folder has no kustomization.yaml"],
  [/invalid Kustomization: json: unknown field/, "the kustomization has an unknown field"],
  [/kustomization\.yaml is empty/, "the kustomization is empty"],
  [/cycle detected/, "the kustomizations include each other"],
  [/security; file .* is not in or below/, "a file is outside the folder of its kustomization"],
  [/already registered id/, "two resources have the same kind, namespace and name"],
  [/no matches for Id|failed to find unique target/, "a patch has no target, or several"],
  [/does not exist; cannot merge or replace/, "a generator merges into an object that does not exist"],
  [/behavior must be merge or replace/, "a generator's object exists already. Set its behavior to merge or replace"],
  [/must specify --enable-helm/, "helmCharts needs --enable-helm. Pipe the build into kubedelta"],
  [/external plugins disabled/, "the build needs a plugin. Pipe it into kubedelta"],
  [/operation does not apply|testing value .* failed/, "a JSON patch does not fit its target"],
  [/unable to parse SM or JSON patch/, "a patch is neither a strategic merge patch nor a JSON patch"],
  [/nothing selected by|unable to find field|is missing for replacement/, "a replacement has no source or no target"],
  [/missing (?:metadata\.name|kind|Resource metadata)/, "an object lacks its kind or its name"],
  ...YAML_FAILURES,
  ...FETCH_FAILURES,
  [/no such file or directory/, "no such file or directory"],
  [/permission denied/, "permission denied"],
];

/** The chain of resources that led to the failure, which comes before anything that is quoted from a file. */
const CHAIN = /(?:resources from|accumulation of path|accumulating component) '([\w./@ -]+)'/g;
const QUOTING = /literal sources|\bpatch[ :]|(?<![\w.])yaml: |missing \S+ in object/;
/** Lines then count from the start of the patch. */
const IN_PATCH = /\bpatch[ :]/;
const IN_KUSTOMIZATION = /invalid Kustomization: /;
/** A generator's file or a patch's. */
const MISSING_FILE = /lstat (\/[\w./@ -]+): no such file/;
const MANIFEST_NAME = /\.(?:ya?ml|json|env|properties)$/;

/** Retells a failed build with nothing but the names of files and our own words. */
export function describeKustomizeFailure(complaint: string, build: FailedBuild): string {
  const command = `\`${build.command} ${withoutCredentials(build.folder)}\``;
  return describeFailure({ place: placeOf(complaint, build), kind: kindOfFailure(complaint, FAILURES), command });
}

/** The same for a build of objects in memory, which has no files and cannot be run by hand. */
export function describeOverlayFailure(complaint: string): string {
  const kind = kindOfFailure(complaint, FAILURES) ?? "the cause is not a known one";
  return `fails: ${kind}. Its own message may quote a Secret. To see it, add --show-secrets`;
}

function placeOf(complaint: string, { folder, kustomizationIn }: FailedBuild): string | undefined {
  if (!existsSync(folder)) return undefined;
  const last = lastResource(complaint, folder);
  if (!isFolder(last)) return withLine(last, complaint);
  const kustomization = kustomizationIn(last);
  if (kustomization === undefined) return last;
  const missing = missingFile(complaint, last, kustomization);
  if (missing !== undefined) return missing;
  if (IN_KUSTOMIZATION.test(complaint)) return withLine(kustomization, complaint);
  // Some faults of a resource are found only after its file's name is forgotten.
  const isInUnnamedFile = yamlLineIn(complaint) !== undefined && !IN_PATCH.test(complaint);
  return isInUnnamedFile ? `a file that ${kustomization} includes` : kustomization;
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function withLine(file: string, complaint: string): string {
  const line = IN_PATCH.test(complaint) ? undefined : yamlLineIn(complaint);
  return line === undefined ? file : `${file}:${line}`;
}

/** Each step starts from the folder of the one before. */
function lastResource(complaint: string, folder: string): string {
  const [chain = ""] = complaint.split(QUOTING);
  let current = folder;
  for (const [, step = ""] of chain.matchAll(CHAIN)) {
    if (isAbsolute(step)) current = join(folder, relative(realpathSync(folder), step));
    else if (isFolder(current)) current = join(current, step);
  }
  return current;
}

/** A literal that is listed under `files` by mistake is a missing file too, so only a likely name is shown. */
function missingFile(complaint: string, folder: string, kustomization: string): string | undefined {
  const path = MISSING_FILE.exec(complaint)?.[1];
  if (path === undefined || !MANIFEST_NAME.test(path)) return undefined;
  const name = relative(realpathSync(folder), path);
  return decodeText(readFileSync(kustomization)).includes(name) ? join(folder, name) : undefined;
}
