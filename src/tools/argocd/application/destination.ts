import { KubedeltaError } from "../../../object/errors.js";
import { refOf } from "../../../object/identity.js";
import { dig, type JsonObject } from "../../../object/json.js";
import { withoutCredentials } from "../../../system/url-logins.js";
import type { DiscoveryContext } from "../../discovery.js";
import { clustersOf } from "../application-set/clusters.js";
import { isOwnCluster } from "../model/application.js";
import { textOf } from "./source.js";

/** The name of the cluster that an Application deploys to, or else its URL. Undefined for the one that it lives in. */
export function destinationClusterOf(application: JsonObject, context: DiscoveryContext): string | undefined {
  const destination = dig(application, "spec", "destination");
  const name = textOf(destination, "name");
  const server = withoutSlash(textOf(destination, "server"));
  if (Boolean(name) === Boolean(server)) {
    throw new KubedeltaError("spec.destination must have either a server or a name, or Argo CD refuses it");
  }
  if (isOwnCluster(name || server)) return undefined;
  const { known } = clustersOf(refOf(application).namespace, context);
  const cluster = known.find((one) => (name ? one.name === name : withoutSlash(one.server ?? "") === server));
  if (cluster?.server && isOwnCluster(cluster.server)) return undefined;
  return cluster?.name || name || withoutCredentials(server);
}

function withoutSlash(url: string): string {
  return url.replace(/\/+$/, "");
}
