// What is absent at the moment of an apply may be on its way: Kubernetes, an operator or a hook makes it.
import { groupBy } from "../object/collections.js";
import {
  annotationOf,
  groupOf,
  type KindRef,
  kindKey,
  type ObjectRef,
  objectKey,
  refOf,
  SECRET_KIND,
  sameKind,
} from "../object/identity.js";
import { dig, digString, type JsonObject } from "../object/json.js";
import { CLAIM, CONFIG_MAP, GATEWAY, JOB, STATEFUL_SET } from "../object/kinds.js";
import { builtinResource } from "../schema/builtin/index.js";
import { type ObjectChange, onlyRelabels } from "./change.js";
import type { Cluster } from "./cluster.js";
import { referencesOf } from "./references.js";
import { claimPrefixesOf, claimPrefixOf } from "./volumes.js";
import { podSpecOf } from "./workloads.js";

/** The control plane makes these, and makes them again when they are deleted. */
const BUILT_IN = new Map([
  ["ServiceAccount", /^default$/],
  ["ConfigMap", /^(?:kube-root-ca|openshift-service-ca)\.crt$/],
  ["ClusterRole.rbac.authorization.k8s.io", /^(?:cluster-admin$|admin$|edit$|view$|system:)/],
  ["Role.rbac.authorization.k8s.io", /^(?:extension-apiserver-authentication-reader$|system:)/],
]);

type SecretNames = (object: JsonObject) => (string | undefined)[];

/** These kinds make no other Secret. Only a Gateway has more made: its implementation's Deployment and Service. */
const SECRET_MAKERS = new Map<string, SecretNames>([
  ["ExternalSecret.external-secrets.io", (object) => [digString(object, "spec", "target", "name") || nameOf(object)]],
  ["SealedSecret.bitnami.com", (object) => [nameOf(object)]],
  ["Certificate.cert-manager.io", (object) => [digString(object, "spec", "secretName")]],
  ["Ingress.networking.k8s.io", certificatesOf],
  [kindKey(GATEWAY), certificatesOf],
  ["Service", (object) => [annotationOf(object, "service.beta.openshift.io/serving-cert-secret-name") ?? ""]],
]);
const ISSUER_ANNOTATIONS = ["cert-manager.io/issuer", "cert-manager.io/cluster-issuer", "kubernetes.io/tls-acme"];

/** Common custom kinds that only configure something. Nearly every chart has one, so they must not silence a rule. */
const INERT_KINDS = new Set([
  ...["ServiceMonitor", "PodMonitor", "PrometheusRule", "Probe", "ScrapeConfig", "AlertmanagerConfig"],
  ...["HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute", "ReferenceGrant", "IngressRoute", "Middleware"],
  ...["VirtualService", "DestinationRule", "AuthorizationPolicy", "PeerAuthentication", "CiliumNetworkPolicy"],
  ...["Issuer", "ClusterIssuer", "SecretStore", "ClusterSecretStore", "VerticalPodAutoscaler", "ScaledObject"],
]);

export function isBuiltIn(ref: ObjectRef): boolean {
  return BUILT_IN.get(kindKey(ref))?.test(ref.name) ?? false;
}

/** The API server's own groups have no dot, or end in k8s.io. So do a few that CRDs define. */
export function isCustomKind(kind: KindRef): boolean {
  return groupOf(kind.apiVersion).includes(".") && builtinResource(kind) === undefined;
}

/** The objects of one apply that have others made. */
export class Makers {
  private readonly secrets: ReadonlySet<string>;
  private readonly claimPrefixes: ReadonlySet<string>;
  private readonly customResources: ReadonlyMap<string | undefined, readonly ObjectRef[]>;
  private readonly gateways: ReadonlyMap<string | undefined, readonly ObjectRef[]>;
  private readonly jobs: ReadonlyMap<string | undefined, readonly ObjectRef[]>;

  constructor(private readonly cluster: Cluster) {
    this.secrets = new Set(cluster.changes.flatMap(({ after }) => secretsOf(after)).map(objectKey));
    const statefulSets = cluster.changesOf(STATEFUL_SET).flatMap(({ after }) => (after ? [after] : []));
    this.claimPrefixes = new Set(statefulSets.flatMap(claimPrefixesOf));

    const writes = cluster.changes.filter((change) => change.after && !onlyRelabels(change));
    const written = writes.map(({ ref }) => ref);
    const unexplained = written.filter((ref) => !SECRET_MAKERS.has(kindKey(ref)));
    const active = [...unexplained, ...cluster.unpredicted].filter(({ kind }) => !INERT_KINDS.has(kind));
    this.customResources = groupBy(active.filter(isCustomKind), ({ namespace }) => namespace);
    const gateways = written.filter((ref) => sameKind(ref, GATEWAY));
    this.gateways = groupBy(gateways, ({ namespace }) => namespace);

    const hooks = cluster.unpredicted.filter((ref) => sameKind(ref, JOB));
    const jobs = writes.filter(({ ref }) => sameKind(ref, JOB)).filter(hasOwnAccount);
    this.jobs = groupBy([...hooks, ...jobs.map(({ ref }) => ref)], ({ namespace }) => namespace);
  }

  /** Whether something in the apply is known to have it made, or filled. */
  make(target: ObjectRef): boolean {
    if (sameKind(target, CLAIM)) return this.claimPrefixes.has(claimPrefixOf(target));
    return this.secrets.has(objectKey(target));
  }

  /** Something in the apply whose effects are not known, and may include the target. */
  possibleMakerOf(target: ObjectRef): ObjectRef | undefined {
    const [custom] = this.customResources.get(target.namespace) ?? [];
    if (custom) return custom;
    const isConfig = sameKind(target, SECRET_KIND) || sameKind(target, CONFIG_MAP);
    if (!isConfig) return this.gateways.get(target.namespace)?.find(({ name }) => target.name.includes(name));
    return this.jobs.get(target.namespace)?.find((job) => !this.waitsFor(job, target));
  }

  private waitsFor(job: ObjectRef, target: ObjectRef): boolean {
    const references = referencesOf(this.cluster.changeOf(job)?.after ?? {});
    return references.some((one) => !one.isOptional && objectKey(one.target) === objectKey(target));
  }
}

/** The Secrets that an object has made for it. */
export function secretsOf(maker: JsonObject = {}): ObjectRef[] {
  const ref = refOf(maker);
  const names = SECRET_MAKERS.get(kindKey(ref))?.(maker) ?? [];
  return names.flatMap((name) => (name ? { ...SECRET_KIND, namespace: ref.namespace, name } : []));
}

/** cert-manager issues only those in the object's own namespace. */
function certificatesOf(entrance: JsonObject): string[] {
  if (!ISSUER_ANNOTATIONS.some((name) => annotationOf(entrance, name))) return [];
  const certificates = referencesOf(entrance).filter(({ use }) => use === "tls");
  const { namespace } = refOf(entrance);
  return certificates.flatMap(({ target }) => (target.namespace === namespace ? target.name : []));
}

/** The default account may write nothing. */
function hasOwnAccount({ after }: ObjectChange): boolean {
  return after !== undefined && (dig(podSpecOf(after), "serviceAccountName") ?? "default") !== "default";
}

function nameOf(object: JsonObject): string | undefined {
  return digString(object, "metadata", "name");
}
