import { posix } from "node:path";
import { valuesIn } from "../../manifests/kustomize/references.js";
import { parseManifests } from "../../manifests/parse.js";
import { refOf } from "../../object/identity.js";
import { digObject, digString, entriesOf, type JsonObject, withValue } from "../../object/json.js";
import type { Manifest } from "../../object/manifest.js";
import { memoized, weaklyMemoized } from "../../object/memoized.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { Origin } from "./scratch.js";

export interface Traces {
  readonly origins: ReadonlyMap<string, Origin>;
  /** The folder of the scratch copy that was built. */
  readonly folder: string;
  /** For an object whose origin is lost. */
  readonly file: string;
  /** The kustomization itself asks for the annotation. */
  readonly keepsAnnotation: boolean;
}

/** By this, Kustomize knows the objects that keep the namespace that their chart gave them. */
export const HELM_GENERATED = "internal.config.kubernetes.io/helm-generated";
const ORIGIN = "config.kubernetes.io/origin";

const sourcesOf = weaklyMemoized((tree: RepoTree) =>
  memoized((path: string) => parseManifests(tree.text(path), path).manifests),
);

/** A built object, with the place that Kustomize's annotation says that it came from. */
export function traced(built: JsonObject, traces: Traces): Manifest {
  const unmarked = withoutAnnotation(built, HELM_GENERATED);
  const object = traces.keepsAnnotation ? unmarked : withoutAnnotation(unmarked, ORIGIN);
  const origin = annotatedOrigin(built, traces) ?? likelyOrigin(built, traces);
  if (origin.type === "named") return { object, location: { file: origin.file }, rendered: true };
  if (origin.type === "manifest") return { ...origin.manifest, object, rendered: true };
  return fromFile(object, origin.tree, origin.path);
}

function withoutAnnotation(object: JsonObject, name: string): JsonObject {
  const annotations = digObject(object, "metadata", "annotations");
  if (annotations?.[name] === undefined) return object;
  const others = entriesOf(annotations).filter(([key]) => key !== name);
  return withValue(object, ["metadata", "annotations"], others.length > 0 ? Object.fromEntries(others) : undefined);
}

function annotatedOrigin(built: JsonObject, { origins, folder }: Traces): Origin | undefined {
  const [annotation] = valuesIn(digString(built, "metadata", "annotations", ORIGIN) ?? "");
  // A transformer names itself where it finds no origin.
  const isGenerated = digString(annotation, "configuredBy", "kind")?.endsWith("Generator");
  const path = digString(annotation, isGenerated ? "configuredIn" : "path");
  return path === undefined ? undefined : origins.get(posix.join(folder, path));
}

/** A patch that replaces all annotations takes the origin with it. A hook must stay one even then. */
function likelyOrigin(built: JsonObject, { origins, file }: Traces): Origin {
  const given = [...origins.values()].flatMap((origin) => (origin.type === "manifest" ? [origin.manifest] : []));
  const manifest = sourceAmong(given, built);
  return manifest ? { type: "manifest", manifest } : { type: "named", file };
}

/** Most lines are never asked for, so the file is parsed only when one is. */
function fromFile(object: JsonObject, tree: RepoTree, file: string): Manifest {
  // The tree keeps the text, which may be gone from the disk by then.
  tree.text(file);
  const source = (): Manifest | undefined => {
    const sources = sourcesOf(tree)(file);
    return sources.length === 1 ? sources[0] : sourceAmong(sources, object);
  };
  const location = {
    file,
    get line(): number | undefined {
      return source()?.location?.line;
    },
  };
  return { object, location, lineOf: (path) => source()?.lineOf?.(path) ?? 1, rendered: true };
}

/** A build may have added a prefix and a suffix to the name, and changed the namespace. */
function sourceAmong(sources: readonly Manifest[], built: JsonObject): Manifest | undefined {
  const { name, namespace } = refOf(built);
  const ofKind = sources.filter(({ object }) => object.kind === built.kind);
  const named = ofKind.filter(({ object }) => name.includes(refOf(object).name));
  const closeness = ({ object }: Manifest): number => {
    const source = refOf(object);
    return 2 * source.name.length + Number(source.namespace === namespace);
  };
  const [closest] = named.sort((a, b) => closeness(b) - closeness(a));
  return closest ?? (ofKind.length === 1 ? ofKind[0] : undefined);
}
