import type { JsonObject } from "./json.js";
import type { Path } from "./path.js";

export interface Location {
  readonly file: string;
  /** Counted from 1. Absent where a program made the object, so that no line of the file holds it. */
  readonly line?: number | undefined;
}

/** One object of the input. It has a string `apiVersion`, `kind` and `metadata.name`. */
export interface Manifest {
  readonly object: JsonObject;
  /** Where the object starts. Absent for an object that came from no file. */
  readonly location?: Location | undefined;
  /** The line of a path, or of its nearest ancestor in the file. It parses the document again, so call it sparingly. */
  readonly lineOf?: ((path: Path) => number) | undefined;
  /** A program made the object. `location` then names its template or kustomization, which is not to be edited. */
  readonly rendered?: true | undefined;
  /** The object is from a chart's `crds/` folder, or is one of its hooks. */
  readonly helmRole?: "crd" | "hook" | undefined;
  /** The hook gets another name in each render, so its name does not tell which earlier hook it is. */
  readonly hasRandomName?: true | undefined;
  /** The fields whose values only stand in for ones that could not be had. Each reason reads on from the path. */
  readonly unknown?: readonly UnknownField[] | undefined;
  /** The looked-up Secret values that its chart put into it, and what the chart made of them. */
  readonly copiedSecrets?: readonly string[] | undefined;
}

interface UnknownField {
  readonly path: Path;
  readonly reason: string;
  /** The parts of its text that stand in, longest first, where they cannot be told by their look. */
  readonly standIns?: readonly string[];
  /** For a random value: a digest of the calls that may draw it, which its stand-in cannot wholly show. */
  readonly drawnBy?: string;
}

/** A part of the input that could not be read. The message never quotes a value, which may be a Secret's. */
export interface InputProblem {
  readonly file: string;
  readonly line?: number | undefined;
  readonly message: string;
}

export interface ManifestInput {
  readonly manifests: readonly Manifest[];
  readonly problems: readonly InputProblem[];
  /** Where a render may differ from what would be deployed, as sentences. */
  readonly warnings?: readonly string[] | undefined;
  /** Places that gave no object, as clauses. An object that belongs there reads as a deletion. */
  readonly omissions?: readonly string[] | undefined;
  /** The Secret values that a chart looked up, and what it made of them. They may be in any field, and are never shown. */
  readonly lookedUp?: readonly string[] | undefined;
}

/** For input that was read from a temporary copy. `rename` gets each file's name, and each text that may hold one. */
export function withFilesRenamed(input: ManifestInput, rename: (text: string) => string): ManifestInput {
  return {
    manifests: input.manifests.map(({ location, ...manifest }) => ({
      ...manifest,
      location: location && { ...location, file: rename(location.file) },
    })),
    problems: input.problems.map((problem) => ({ ...problem, file: rename(problem.file) || "." })),
    warnings: input.warnings?.map(rename),
    omissions: input.omissions?.map(rename),
    lookedUp: input.lookedUp,
  };
}
