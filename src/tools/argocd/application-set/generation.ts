import type { JsonObject } from "../../../object/json.js";
import type { DiscoveryContext } from "../../discovery.js";
import type { ControllerSettings } from "./controller-settings.js";
import type { Templating } from "./templating.js";

/** What the generators of one ApplicationSet share. */
export interface Generation {
  readonly context: DiscoveryContext;
  readonly controller: ControllerSettings;
  readonly templating: Templating;
  readonly clusters: Clusters;
  readonly warnings: Set<string>;
}

export type Clusters = {
  readonly known: readonly Cluster[];
  /** The cluster Secrets whose name or server cannot be read. */
  readonly unreadable: readonly string[];
};

/** What a generator may see of a cluster Secret. */
export type Cluster = {
  readonly name: string;
  /** Null where the configuration gives none. */
  readonly server: string | null;
  readonly project: string;
  readonly labels: JsonObject;
  readonly annotations: JsonObject;
};
