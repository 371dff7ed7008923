import { existsSync, readdirSync, statSync } from "node:fs";
import { MANIFEST_FILE } from "../manifests/files.js";
import { kustomizationIn } from "../manifests/kustomize/build.js";
import { KubedeltaError } from "../object/errors.js";
import type { Tree } from "../system/tree.js";

/** Where to read each path of a source. Undefined leaves it out. */
export interface Places {
  file(path: string, recursive: boolean): string | undefined;
  kustomization(folder: string): string | undefined;
  chart(chart: string): Promise<string | undefined>;
  values(file: string): Promise<string | undefined>;
}

export const AS_GIVEN: Places = {
  file: (path) => path,
  kustomization: (folder) => folder,
  chart: async (chart) => chart,
  values: async (file) => file,
};

const URL = /^[a-z][a-z0-9+.-]*:\/\//i;

/** The same paths at another revision. */
export function placesAt({ revision, pathOf, isIgnored }: Tree): Places {
  function inTree(path: string): string {
    const then = pathOf(path);
    if (then !== undefined) return then;
    throw new KubedeltaError(`${path} is outside the repository, so it has no revision ${revision}`);
  }

  /** What is on disk neither now nor then is remote, or a mistake that its program will name. */
  function isLocal(path: string): boolean {
    return !URL.test(path) && (existsSync(path) || existsSync(pathOf(path) ?? path));
  }

  return {
    file(source, recursive) {
      const path = source.replace(/^file:\/\//, "");
      if (URL.test(path)) return source;
      return holdsManifests(inTree(path), recursive) ? inTree(path) : undefined;
    },
    kustomization(path) {
      if (!isLocal(path)) return path;
      return kustomizationIn(inTree(path)) ? inTree(path) : undefined;
    },
    async chart(path) {
      const then = isLocal(path) ? pathOf(path) : undefined;
      if (then === undefined) return path;
      const { preparePastChart } = await import("../tools/helm/past-chart.js");
      return preparePastChart(path, then) ? then : undefined;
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

/** The paths as they are now. One that has gone since the revision is left out, so that its objects read as deleted. */
export function placesSince(tree: Tree): Places {
  function wasThere(path: string, holds: (place: string) => boolean): boolean {
    const then = URL.test(path) ? undefined : tree.pathOf(path);
    return then !== undefined && holds(then);
  }
  const isKustomization = (folder: string): boolean => kustomizationIn(folder) !== undefined;
  const isEmptied = (folder: string): boolean => !isKustomization(folder) && !holdsManifests(folder, true);

  return {
    ...AS_GIVEN,
    file(source, recursive) {
      const path = source.replace(/^file:\/\//, "");
      const isGone = !holdsManifests(path, true) && wasThere(path, (then) => holdsManifests(then, recursive));
      return isGone ? undefined : source;
    },
    // A folder that has lost only its kustomization or Chart.yaml is a mistake, which its program will name.
    kustomization: (path) => (isEmptied(path) && wasThere(path, isKustomization) ? undefined : path),
    chart: async (path) => (!holdsManifests(path, true) && wasThere(path, existsSync) ? undefined : path),
  };
}

function holdsManifests(path: string, recursive: boolean): boolean {
  if (!existsSync(path)) return false;
  if (!statSync(path).isDirectory()) return true;
  return readdirSync(path, { recursive, encoding: "utf8" }).some((name) => MANIFEST_FILE.test(name));
}
