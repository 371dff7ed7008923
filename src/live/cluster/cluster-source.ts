import { KubedeltaError } from "../../object/errors.js";
import type { ObjectName } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import type { ApiResource, LiveSource } from "../../object/live-source.js";
import type { MomentOptions } from "../forecast.js";
import { type ApiClient, createApiClient } from "./api-client.js";
import { createReader } from "./cluster-reader.js";
import { credentialsFor } from "./credentials.js";
import { createDiscovery, type Discovery, discoverAll, listableKinds } from "./discovery.js";
import type { Environment } from "./kubeconfig.js";
import { ListsAhead } from "./lists-ahead.js";
import { oidcAdvice } from "./oidc.js";
import { OneMoment } from "./one-moment.js";
import { RequestFailure, refusedUser } from "./request-failure.js";
import { resolveTarget, type Target, type TargetOptions } from "./target.js";
import { createTransport } from "./transport.js";
import { type WriteCall, writeObject } from "./write-object.js";

export interface ClusterOptions extends TargetOptions, MomentOptions {
  readonly requestTimeoutMs?: number | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
}

export interface ClusterSource extends LiveSource {
  readonly discovery: Discovery;
  /** For a watcher, which must ask again what `discovery` asks once. */
  readonly client: ApiClient;
  /** The only way to change the cluster. Gives the server's answer. @throws RequestFailure */
  write(resource: ApiResource, name: ObjectName, request: WriteCall): Promise<JsonObject>;
}

/** @throws KubedeltaError when there is no cluster to talk to, it cannot be reached, or it refuses the user. */
export async function openCluster(options: ClusterOptions, env: Environment = process.env): Promise<ClusterSource> {
  const { onProgress = () => {} } = options;
  const target = resolveTarget(options, env);
  const credentials = credentialsFor(target, env);
  // A plugin may prompt on the terminal, so it runs before any progress is shown.
  await credentials.current();
  onProgress(`Connecting to ${target.name}`);
  const client = createApiClient(createTransport(target, options.requestTimeoutMs), credentials, onProgress);
  const discovery = createDiscovery(client);
  let objectsRead = 0;
  const reader = createReader(client, (objects) => {
    objectsRead += objects;
    onProgress(`Reading ${target.name}: ${objectsRead} ${objectsRead === 1 ? "object" : "objects"}`);
  });
  const moment = options.isOneMoment ? new OneMoment(reader, discovery, new ListsAhead(client)) : undefined;
  const checking = checkConnection(client, discovery, target);
  if (moment) options.onConnecting?.((forecast) => moment.expect(forecast, target.namespace));
  const serverVersion = await checking;

  return {
    info: {
      type: "cluster",
      name: target.name,
      serverVersion,
      defaultNamespace: target.namespace,
      secretValuesWithheld: false,
      managedFieldsStripped: false,
    },
    discovery,
    client,
    stream: reader.stream,
    resource: discovery.resource,
    async kinds() {
      const { served, failures } = await discoverAll(discovery);
      return listableKinds(served, failures);
    },
    write: (resource, name, request) => writeObject(client, resource, name, request),
    openApi: discovery.openApi,
    get: (resource, names) => (moment ?? reader).get(resource, names),
    list: (resource, namespace) => (moment ?? reader).list(resource, namespace),
    close: client.close,
  };
}

/** Proves the connection and gives the server's version. Anyone may read `/version`, but discovery needs a login. */
async function checkConnection(client: ApiClient, discovery: Discovery, target: Target): Promise<string | undefined> {
  const version = client.get("/version").then(
    ({ body }) => digString(body, "gitVersion"),
    () => undefined,
  );
  try {
    await discovery.resourcesIn("v1");
    return await version;
  } catch (error) {
    client.close();
    throw error instanceof RequestFailure ? new KubedeltaError(whyNotConnected(error, target)) : error;
  }
}

function whyNotConnected(failure: RequestFailure, target: Target): string {
  const { name, server, proxy, user } = target;
  const route = proxy ? ` through the proxy ${proxy.host}` : "";
  const place = `the cluster at ${server.origin}${server.pathname.replace(/\/$/, "")}${route} (context ${name})`;
  if (!target.certificateAuthority && /^TLS verification failed: (?:self.signed|unable to)/.test(failure.message)) {
    const remedy = "Give the cluster a certificate-authority, or name its authority with SSL_CERT_FILE";
    return `cannot reach ${place}: ${failure.message}. ${remedy}`;
  }
  if (failure.code === undefined) return `cannot reach ${place}: ${failure.message}`;
  const refusal = `cannot use ${place}: ${failure.message}`;
  const renewal = oidcAdvice(target);
  const advice = renewal ?? `Log in again, or check the user "${user.name}" in ${user.file}`;
  if (refusedUser(failure) === "system:anonymous") return `${refusal} to an anonymous user. ${advice}`;
  // The message of a 401 has the renewal already.
  return failure.code === 401 && !renewal ? `${refusal}. ${advice}` : refusal;
}
