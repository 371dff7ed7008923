import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Edit } from "../../object/edit.js";
import type { JsonObject } from "../../object/json.js";
import { memoized } from "../../object/memoized.js";
import { isWithin } from "./kustomization.js";
import { isNeeded } from "./needed-fields.js";
import { type Overlays, overlaysUnder, projectFolders, searchRoot } from "./overlays.js";

/** Why an edit of one of a file's objects could change what Kustomize or Helm builds, if it could. */
export type EditGuard = (edit: Edit, object: JsonObject) => string | undefined;

const PATCH_NAME = /(?:^|[-_.])patch(?:es)?(?:$|[-_.])/i;

/** Gives the guard for each file of one run, which reads the kustomizations of a project once. */
export function editGuards(): (file: string) => EditGuard {
  const overlaysOf = memoized(overlaysUnder);
  return (name) => {
    const file = realpathSync(name);
    const root = searchRoot(dirname(file));
    const overlays = overlaysOf(root);
    const reason = chartUse(file, root) ?? kustomizeUse(file, overlays);
    if (reason !== undefined) return () => reason;
    const builders = overlays.builders(file);
    return (edit, object) => {
      const builder = builders.find(({ needs }) => needs.some((field) => isNeeded(field, edit, object)));
      return builder && `what ${shown(builder.file)} builds may depend on this field`;
    };
  };
}

/** Helm applies `crds/` as it stands. Any other file is a template, or may be read by one. */
function chartUse(file: string, root: string): string | undefined {
  const folders = projectFolders(dirname(file)).filter((folder) => isWithin(root, folder));
  const chart = folders.find((folder) => existsSync(join(folder, "Chart.yaml")));
  if (chart === undefined || isWithin(join(chart, "crds"), file)) return undefined;
  return `the file is part of the chart of ${shown(join(chart, "Chart.yaml"))}, and is not applied as it stands`;
}

function kustomizeUse(file: string, overlays: Overlays): string | undefined {
  const [reader] = overlays.readers(file);
  if (reader) {
    return `${shown(reader.file)} uses the file in ${reader.inputs.get(file)}, so it is not applied as it stands`;
  }
  const unreadable = overlays.unreadable.find((kustomization) => isWithin(dirname(kustomization.file), file));
  if (unreadable) return `${shown(unreadable.file)} cannot be read, and may use the file as a patch`;
  const isNamedPatch = [file, dirname(file)].some((path) => PATCH_NAME.test(basename(path)));
  if (!isNamedPatch || overlays.builders(file).length > 0) return undefined;
  return "the file is named like a patch, and no kustomization lists it as a resource";
}

function shown(path: string): string {
  return relative(process.cwd(), path);
}
