import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { createDiscovery, type Discovery, discoverAll, listableKinds } from "../../live/cluster/discovery.js";
import { digString } from "../../object/json.js";
import type { LiveSourceInfo, ServedKinds } from "../../object/live-source.js";

/** What the server served at one moment. */
export interface Catalog {
  readonly info: LiveSourceInfo;
  readonly discovery: Discovery;
  readonly kinds: ServedKinds;
  /** Equal for two catalogs that serve the same. */
  readonly signature: string;
}

/** @throws when the server does not answer. */
export async function readCatalog({ client, info }: ClusterSource): Promise<Catalog> {
  const discovery = createDiscovery(client);
  const { served, failures } = await discoverAll(discovery);
  // Asked last, so that a server which went away meanwhile does not pass for one whose APIs are all down.
  const version = await client.get("/version");
  const serverVersion = digString(version.body, "gitVersion");
  return {
    info: { ...info, serverVersion },
    discovery,
    kinds: listableKinds(served, failures),
    signature: JSON.stringify([
      serverVersion,
      served.map((one) => JSON.stringify(one)).sort(),
      Object.keys(failures).sort(),
    ]),
  };
}
