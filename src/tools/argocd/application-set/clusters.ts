// Matches ClusterGenerator.GenerateParams.
import { uniqueBy } from "../../../object/collections.js";
import { KubedeltaError } from "../../../object/errors.js";
import { describeRef, LAST_APPLIED, refOf } from "../../../object/identity.js";
import { digObject, digString, isEmptyObject, type JsonObject, withValue } from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import { matchesSelector, selectorFromSpec } from "../../../object/selector.js";
import type { DiscoveryContext, KnownCluster } from "../../discovery.js";
import type { Cluster, Clusters, Generation } from "./generation.js";
import { asStringMap, flattened, normalizeName, type ParameterSet } from "./parameters.js";
import { withValues } from "./templating.js";

const SECRET_TYPE = "argocd.argoproj.io/secret-type";
const LOCAL = {
  name: "in-cluster",
  nameNormalized: "in-cluster",
  server: "https://kubernetes.default.svc",
  project: "",
};
const REMEDY = "list the clusters, with their servers and labels, under `clusters` in kubedelta.yaml";

/** The repository's word on a cluster counts before the configuration's, since a commit can change it. */
export function clustersOf(namespace: string | undefined, context: DiscoveryContext): Clusters {
  const all = context
    .list("Secret", SECRET_TYPE)
    .filter(({ object }) => digString(object, "metadata", "labels", SECRET_TYPE) === "cluster");
  // They are in the controller's namespace, which is nearly always that of the ApplicationSet.
  const beside = all.filter(({ object }) => (refOf(object).namespace ?? namespace) === namespace);
  const secrets = beside.length > 0 ? beside : all;
  const configured = context.clusters.map(fromConfiguration);
  const clusters = [...secrets.filter(isReadable).map(fromSecret), ...configured];
  const isConfigured = ({ object }: Manifest) => configured.some(({ name }) => name === refOf(object).name);
  const unreadable = secrets.filter((secret) => !isReadable(secret) && !isConfigured(secret));
  return {
    known: uniqueBy(clusters, ({ name }) => name),
    unreadable: unreadable.map(({ object }) => describeRef(refOf(object))),
  };
}

export async function generateFromClusters(generator: JsonObject, generation: Generation): Promise<ParameterSet[]> {
  const { clusters, templating, warnings } = generation;
  const selector = selectorFromSpec(digObject(generator, "selector") ?? {});
  const [unreadable] = clusters.unreadable;
  if (unreadable)
    throw new KubedeltaError(
      `the name or server in the cluster ${unreadable} cannot be read: ${REMEDY}, this one by the Secret's name`,
    );
  if (clusters.known.length === 0) {
    if (selector.length > 0)
      throw new KubedeltaError(
        `it selects clusters, and nothing deploys a cluster Secret: name their file as a root, or ${REMEDY}`,
      );
    warnings.add(
      `No cluster Secret is known, so a clusters generator gives only the local cluster. For others, ${REMEDY}.`,
    );
  }

  const selected = clusters.known.filter(({ labels }) => matchesSelector(selector, labels));
  const sets = selected.map((cluster) => parametersOf(cluster, generation));
  if (selector.length === 0 && !selected.some(({ server }) => server === LOCAL.server)) sets.push(LOCAL);
  const filled = await Promise.all(sets.map((parameters) => withValues(parameters, generator, templating)));
  if (generator.flatList === true) return [{ parameters: { clusters: filled } }];
  return filled.map((parameters) => ({ parameters }));
}

function parametersOf({ name, server, project, labels, annotations }: Cluster, generation: Generation): JsonObject {
  if (server === null)
    generation.warnings.add(`The cluster ${name} has no server in kubedelta.yaml, so its name stands in.`);
  const maps = Object.entries({ labels, annotations })
    .filter(([, map]) => !isEmptyObject(map))
    .map(([key, map]) => [key, asStringMap(map)] as const);
  const metadata = Object.fromEntries(maps);
  const parameters = { name, nameNormalized: normalizeName(name), server: server ?? name, project, metadata };
  return generation.templating.isGo ? parameters : flattened(parameters);
}

function fromConfiguration({ name, server, labels, annotations }: KnownCluster): Cluster {
  return {
    name,
    server: server ?? (name === LOCAL.name ? LOCAL.server : null),
    project: "",
    labels: { ...labels, [SECRET_TYPE]: "cluster" },
    annotations: { ...annotations },
  };
}

function fromSecret({ object }: Manifest): Cluster {
  return {
    name: secretValue(object, "name"),
    server: secretValue(object, "server"),
    project: secretValue(object, "project"),
    labels: digObject(object, "metadata", "labels") ?? {},
    // That annotation would hold the credentials.
    annotations: withValue(digObject(object, "metadata", "annotations") ?? {}, [LAST_APPLIED], undefined),
  };
}

function secretValue(secret: JsonObject, key: string): string {
  return digString(secret, "stringData", key) ?? Buffer.from(digString(secret, "data", key) ?? "", "base64").toString();
}

function isReadable({ object, unknown = [] }: Manifest): boolean {
  const fields = ["data", "stringData"].flatMap((map) => [
    [map, "name"],
    [map, "server"],
  ]);
  return fields.every((field) => {
    const isEncrypted = digString(object, ...field)?.startsWith("ENC[");
    return !isEncrypted && !unknown.some(({ path }) => path.every((step, index) => step === field[index]));
  });
}
