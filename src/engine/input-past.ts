import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST_FILE } from "../manifests/files.js";
import { kustomizationIn } from "../manifests/kustomize/build.js";
import { KubedeltaError } from "../object/errors.js";
import { type ManifestInput, withFilesRenamed } from "../object/manifest.js";
import { type Revision, withRevision } from "../system/revision.js";
import type { InputOptions, Places } from "./input.js";

const URL = /^[a-z][a-z0-9+.-]*:\/\//i;

/** Runs `read` on the sources as they were at a git revision. */
export async function readPast(
  ref: string,
  { files = [], objects = [], recursive = false }: InputOptions,
  read: (places: Places) => Promise<ManifestInput>,
): Promise<ManifestInput> {
  if (files.includes("-") || objects.length > 0)
    throw new KubedeltaError(
      `${objects.length > 0 ? "an object in memory" : "standard input"} has no revision ${ref}. Name files, -k or --chart`,
    );
  return withRevision(ref, async (revision) =>
    withFilesRenamed(await read(placesAt(ref, revision, recursive)), revision.describe),
  );
}

function placesAt(ref: string, { pathOf, isIgnored }: Revision, recursive: boolean): Places {
  function inCopy(path: string): string {
    const then = pathOf(path);
    if (then === undefined) throw new KubedeltaError(`${path} is outside the repository, so it has no revision ${ref}`);
    return then;
  }
  /** What is on disk neither now nor then is remote, or a mistake that its program will name. */
  const isLocal = (path: string): boolean => !URL.test(path) && (existsSync(path) || existsSync(pathOf(path) ?? path));
  return {
    file(source) {
      const path = source.replace(/^file:\/\//, "");
      if (URL.test(path)) return source;
      return holdsManifests(inCopy(path), recursive) ? inCopy(path) : undefined;
    },
    kustomization: (path) => (isLocal(path) ? kustomizationIn(inCopy(path)) && inCopy(path) : path),
    chart(path) {
      const then = isLocal(path) ? pathOf(path) : undefined;
      if (then === undefined) return path;
      if (!existsSync(then)) return undefined;
      if (!statSync(then).isDirectory()) return then;
      if (!existsSync(join(then, "Chart.yaml"))) return undefined;
      lendDependencies(path, then);
      return then;
    },
    async values(path) {
      const then = URL.test(path) ? undefined : pathOf(path);
      if (then === undefined) return path;
      if (existsSync(then)) return then;
      // A file that git is told to ignore, such as decrypted values, is no part of any change.
      return (await isIgnored(path)) ? path : undefined;
    },
  };
}

function holdsManifests(path: string, recursive: boolean): boolean {
  if (!existsSync(path)) return false;
  return (
    !statSync(path).isDirectory() ||
    readdirSync(path, { recursive, encoding: "utf8" }).some((name) => MANIFEST_FILE.test(name))
  );
}

/** The archives in `charts/` are seldom committed. Today's will do where the lock is the same and none is built from a folder. */
function lendDependencies(now: string, then: string): void {
  const [lock, oldLock] = [now, then].map((chart) => {
    const file = ["Chart.lock", "Chart.yaml"]
      .map((name) => (existsSync(join(then, name)) ? join(chart, name) : ""))
      .find(Boolean);
    return file && existsSync(file) ? readFileSync(file, "utf8") : undefined;
  });
  if (lock === undefined || lock !== oldLock || lock.includes("file://") || !existsSync(join(now, "charts"))) return;
  mkdirSync(join(then, "charts"), { recursive: true });
  if (readdirSync(join(then, "charts")).some(isArchive)) return;
  for (const name of readdirSync(join(now, "charts")).filter(isArchive))
    copyFileSync(join(now, "charts", name), join(then, "charts", name));
}

function isArchive(name: string): boolean {
  return name.endsWith(".tgz");
}
