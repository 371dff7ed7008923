import { configuredSources } from "../../config/sources.js";
import type { ClusterRef } from "../../live/open.js";
import { KubedeltaError } from "../../object/errors.js";
import type { Unit } from "../../tools/unit.js";
import { hasSource, type InputOptions, sourcesOf } from "./input.js";
import { type ApplierOptions, ownerOf } from "./owner.js";

/** What is deployed, and by whom. */
export interface UnitOptions extends InputOptions, ApplierOptions {
  /** Kinds to leave out, as `Secret`, `secrets`, `cm` or `Certificate.cert-manager.io`. */
  readonly exclude?: readonly string[] | undefined;
  /** Strict field validation; on unless false. */
  readonly validate?: boolean | undefined;
  /** Without it, `kubedelta.yaml` in the working directory, if there is one. Its sources stand in where no other is given. */
  readonly config?: string | undefined;
  /** Picks some of the configuration's sources by name. */
  readonly sources?: readonly string[] | undefined;
}

/**
 * The unit that the options name, or else one for each source of the configuration, in which the options overrule it.
 * @throws KubedeltaError when there is none, or the options make no sense.
 */
export function unitsOf(options: UnitOptions, cluster: ClusterRef): Unit[] {
  if (hasSource(options)) {
    if (!options.sources?.length) return [unitOf(options, cluster)];
    throw new KubedeltaError("--source picks from the configuration, so it does not go with other manifests");
  }
  const sources = configuredSources(options.config, options.sources);
  if (sources.length === 0) {
    throw new KubedeltaError(
      "no manifests given. Name a file, a directory or - for standard input, use -k or --chart, or list sources in kubedelta.yaml",
    );
  }
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => isGiven(value)));
  return sources.map((source, index) => {
    const previous = sources[index - 1];
    const unit = unitOf({ ...source, ...given }, cluster);
    return { ...unit, name: source.name, dependsOn: previous ? [previous.name] : [] };
  });
}

function unitOf(options: UnitOptions, cluster: ClusterRef): Unit {
  const { namespace, repository, selector = "", exclude = [] } = options;
  return {
    name: undefined,
    cluster,
    namespace,
    owner: ownerOf(options),
    sources: sourcesOf(options),
    repository,
    selection: { selector, exclude },
    dependsOn: [],
  };
}

function isGiven(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== undefined;
}
