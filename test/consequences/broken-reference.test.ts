import { describe, expect, it } from "vitest";
import { inRepository } from "./in-repository.js";
import { BYSTANDER, clusterObject, configMap, crd, object, ownedBy, saidOfRemoval, secret } from "./objects.js";
import { deployment, reportOfChange, said, stored } from "./support.js";

const broken = (change) => said("broken-reference", change);
const removing = (target, ...others) => saidOfRemoval("broken-reference", [target], others);
const creating = (after, others = []) => broken({ after, others });

const fromKey = (key, more = {}) => ({
  container: { env: [{ name: "URL", valueFrom: { configMapKeyRef: { name: "settings", key, ...more } } }] },
});
const fromSecret = { container: { envFrom: [{ secretRef: { name: "login" } }] } };
const mounting = (volume) => ({
  pod: { volumes: [{ name: "v", ...volume }] },
  container: { volumeMounts: [{ name: "v", mountPath: "/v" }] },
});
const web = (options) => deployment("web", options);
const service = (ports, spec = {}) => object("v1", "Service", "web", { spec: { ports, ...spec } });
const ingress = (port, spec = {}, metadata = {}) => {
  const defaultBackend = { service: { name: "web", port } };
  return object("networking.k8s.io/v1", "Ingress", "shop", { spec: { defaultBackend, ...spec } }, metadata);
};
const HTTP = [{ name: "http", port: 80 }];
const RBAC = "rbac.authorization.k8s.io";

describe("a workload", () => {
  const items = [{ key: "url", path: "url" }];
  const needs = [
    ["ConfigMap settings", configMap({ url: "a" }), fromKey("url")],
    ["ConfigMap settings", configMap({ url: "a" }), mounting({ configMap: { name: "settings", items } })],
    ["Secret login", secret({ url: "a" }), fromSecret],
    ["Secret login", secret({ url: "a" }), mounting({ secret: { secretName: "login" } })],
    ["Secret login", secret({ url: "a" }), mounting({ projected: { sources: [{ secret: { name: "login" } }] } })],
    ["ServiceAccount app", object("v1", "ServiceAccount", "app"), { pod: { serviceAccountName: "app" } }],
    [
      "PersistentVolumeClaim data",
      object("v1", "PersistentVolumeClaim", "data", {
        spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
      }),
      mounting({ persistentVolumeClaim: { claimName: "data" } }),
    ],
  ];

  it.each(needs)("needs %s, from either side", async (name, target, options) => {
    const start = `danger: Deployment shop/web needs ${name}, which`;
    expect(await removing(target, web(options))).toEqual([`${start} is deleted`]);
    expect(await creating([web(options)])).toEqual([`${start} does not exist`]);
    expect(await creating([web(options), target])).toEqual([]);
    expect(await creating([web(options)], [target])).toEqual([]);
  });

  it("needs a key that is renamed, and the report names the field", async () => {
    const change = { before: [configMap({ url: "a" })], after: [configMap({ uri: "a" })] };
    const { consequences } = await reportOfChange({ ...change, others: [web(fromKey("url"))] });
    expect(consequences).toMatchObject([
      {
        message: "Deployment shop/web needs the key url of ConfigMap settings, which is removed",
        causes: [{ kind: "ConfigMap", paths: ["data.url"] }],
      },
    ]);
  });

  it("gets no variable from binaryData, but a file", async () => {
    const binary = object("v1", "ConfigMap", "settings", { binaryData: { url: "YQ==" } });
    expect(await creating([web(fromKey("url"))], [binary])).toEqual([
      "danger: Deployment shop/web needs the key url of ConfigMap settings, which has no such key",
    ]);
    expect(await creating([web(mounting({ configMap: { name: "settings", items } }))], [binary])).toEqual([]);
  });

  it("does without what is optional", async () => {
    expect(await removing(configMap({ url: "a" }), web(fromKey("url", { optional: true })))).toEqual([]);
    const change = { before: [web(fromKey("url", { optional: true }))], after: [web(fromKey("url"))] };
    expect(await broken(change)).toHaveLength(1);
  });

  it("is not blamed for what was broken before", async () => {
    expect(await broken({ before: [web(fromKey("url"))], after: [web(fromKey("uri"))] })).toEqual([]);
    const change = { before: [configMap({ a: "1" })], after: [configMap({ b: "1" })] };
    expect(await broken({ ...change, others: [web(fromKey("url"))] })).toEqual([]);
  });

  it("is fine when it is mended or deleted, whatever its old Pods name", async () => {
    const before = [configMap({ url: "a" }), web(fromKey("url"))];
    const replicaSet = deployment("web-1", { ...fromKey("url"), kind: "ReplicaSet" });
    const others = [{ ...replicaSet, metadata: { ...replicaSet.metadata, ...ownedBy(web()) } }];
    expect(await broken({ before, after: [configMap({ uri: "a" }), web(fromKey("uri"))], others })).toEqual([]);
    expect(await broken({ before, after: [BYSTANDER], others })).toEqual([]);
  });

  it("is a caution where no Pod is stopped", async () => {
    const idle = web({ ...fromSecret, spec: { replicas: 0 } });
    const pulling = web({ pod: { imagePullSecrets: [{ name: "login" }] } });
    const unmounted = web({ pod: { volumes: [{ name: "v", secret: { secretName: "login" } }] } });
    for (const workload of [idle, pulling, unmounted])
      expect(await removing(secret({ a: "1" }), workload)).toEqual([expect.stringMatching(/^caution/)]);
    expect(await broken({ before: [idle], after: [web(fromSecret)] })).toEqual([expect.stringMatching(/^danger/)]);
  });

  it("matters as a CronJob, and not as a Job that is done", async () => {
    const { template } = web(fromSecret).spec;
    const cronJob = object("batch/v1", "CronJob", "nightly", { spec: { jobTemplate: { spec: { template } } } });
    const status = { conditions: [{ type: "Complete", status: "True" }] };
    const job = object("batch/v1", "Job", "once", { spec: { template }, status });
    expect(await removing(secret({ a: "1" }), cronJob, job)).toEqual([
      "danger: CronJob shop/nightly needs Secret login, which is deleted",
    ]);
  });
});

describe("what controllers make", () => {
  it("is there in a new namespace", async () => {
    const options = mounting({ configMap: { name: "kube-root-ca.crt" } });
    const workload = web({ ...options, pod: { ...options.pod, serviceAccountName: "default" } });
    expect(await creating([clusterObject("v1", "Namespace", "shop"), workload])).toEqual([]);
  });

  it.each([
    ["external-secrets.io", "ExternalSecret", (name) => ["any", { target: { name } }]],
    ["bitnami.com", "SealedSecret", (name) => [name, {}]],
    ["cert-manager.io", "Certificate", (name) => ["any", { secretName: name }]],
  ])("includes the Secret of %s's %s, and no other", async (group, kind, naming) => {
    const maker = (secretName) => {
      const [name, spec] = naming(secretName);
      return object(`${group}/v1`, kind, name, { spec });
    };
    const change = { before: [secret({ a: "1" })], others: [crd(group, kind), web(fromSecret)] };
    expect(await broken({ ...change, after: [maker("login")] })).toEqual([]);
    expect(await creating([maker("another"), web(fromSecret)], [crd(group, kind)])).toHaveLength(1);
  });

  it("goes with its maker, where that owns it", async () => {
    const maker = object("external-secrets.io/v1", "ExternalSecret", "login");
    const others = [crd("external-secrets.io", "ExternalSecret"), web(fromSecret)];
    expect(await removing(maker, ...others, object("v1", "Secret", "login", {}, ownedBy(maker)))).toEqual([
      "danger: Deployment shop/web needs Secret login, which is deleted",
    ]);
    expect(await removing(maker, ...others, secret({ a: "1" }))).toEqual([]);
  });

  it("is in doubt beside a new custom resource, unless that only configures something", async () => {
    const after = [object("example.com/v1", "Database", "db"), web(fromSecret)];
    const report = await reportOfChange({ after, others: [crd("example.com", "Database")] });
    expect(report.consequences).toEqual([]);
    expect(report.uncheckedConsequences).toEqual([
      {
        rules: ["broken-reference"],
        reason: "Secret shop/login is needed, and Database shop/db may yet make or fill it",
      },
    ]);
    const monitor = object("monitoring.coreos.com/v1", "ServiceMonitor", "web");
    expect(await creating([monitor, web(fromSecret)], [crd("monitoring.coreos.com", "ServiceMonitor")])).toHaveLength(
      1,
    );
  });

  it("has its doubts listed in one order, whichever came up first", async () => {
    const needing = (name) => deployment(name, { container: { envFrom: [{ secretRef: { name } }] } });
    const after = [object("example.com/v1", "Database", "db"), needing("b"), needing("a")];
    const report = await reportOfChange({ after, others: [crd("example.com", "Database")] });
    expect(report.uncheckedConsequences.map(({ reason }) => reason.split(" ")[1])).toEqual(["shop/a", "shop/b"]);
  });

  describe("beside an operator's resource", () => {
    const database = (version, size) =>
      object("example.com/v1", "Database", "db", { spec: { size } }, { labels: { version } });
    const others = [crd("example.com", "Database")];
    const made = { ...web(fromSecret), metadata: { ...web().metadata, ...ownedBy(database()) } };
    const dropping = { before: [database("1", 1), secret({ a: "1" })], others: [...others, made] };

    it("is in no doubt where only its labels change", async () => {
      const after = [database("2", 1), web(fromSecret)];
      expect(await broken({ before: [database("1", 1)], after, others })).toHaveLength(1);
      expect(await broken({ ...dropping, after: [database("2", 1)] })).toHaveLength(1);
    });

    it("is told as not checked where the operator may rewrite the referrer", async () => {
      expect(await reportOfChange({ ...dropping, after: [database("1", 2)] })).toMatchObject({
        consequences: [],
        uncheckedConsequences: [
          { reason: "it is not predicted whether Deployment shop/web still needs Secret shop/login" },
        ],
      });
    });
  });

  it("is in doubt beside a Job that may write it", async () => {
    const job = (options) => {
      const { spec } = web({ ...options, pod: { serviceAccountName: "app", restartPolicy: "Never" } }).spec.template;
      return object("batch/v1", "Job", "certs", { spec: { template: { spec } } });
    };
    const others = [object("v1", "ServiceAccount", "app")];
    expect(await creating([job({}), web(fromSecret)], others)).toEqual([]);
    expect(await creating([job(fromSecret), web(fromSecret)], others)).toHaveLength(2);
  });

  it("includes the certificate that an Ingress asks for", async () => {
    const tls = { tls: [{ secretName: "cert" }] };
    const annotations = { "cert-manager.io/cluster-issuer": "acme" };
    expect(await creating([service(HTTP), ingress({ number: 80 }, tls, { annotations })])).toEqual([]);
    expect(await creating([service(HTTP), ingress({ number: 80 }, tls)])).toEqual([
      "danger: Ingress shop/shop needs Secret cert, which does not exist",
    ]);
  });
});

describe("a Gateway", () => {
  const others = [crd("gateway.networking.k8s.io", "Gateway")];
  const gateway = (tls, metadata = {}) =>
    object("gateway.networking.k8s.io/v1", "Gateway", "edge", { spec: { listeners: [{ tls }] } }, metadata);
  const certificateRefs = [{ name: "login", namespace: "shop" }];
  others[0].metadata.annotations = { "api-approved.kubernetes.io": "unapproved, for a test" };

  it("needs its certificate, from any namespace", async () => {
    expect(await removing(secret({ a: "1" }), gateway({ certificateRefs }, { namespace: "infra" }))).toEqual([
      "danger: Gateway infra/edge needs Secret shop/login, which is deleted",
    ]);
    expect(await creating([gateway({ certificateRefs })], others)).toHaveLength(1);
  });

  it("is looked for when a Secret goes, and not when only a key does", async () => {
    const listedFor = async (after) => (await inRepository("broken-reference", [[secret({ a: "1" }), after]])).listed;
    expect(await listedFor(undefined)).toContain("Gateway");
    expect(await listedFor(secret({ b: "1" }))).not.toContain("Gateway");
  });

  it("needs none that it passes through, or that cert-manager issues", async () => {
    const annotations = { "cert-manager.io/issuer": "acme" };
    expect(await creating([gateway({ certificateRefs }, { annotations })], others)).toEqual([]);
    expect(await removing(secret({ a: "1" }), gateway({ certificateRefs, mode: "Passthrough" }))).toEqual([]);
  });
});

describe("a Service", () => {
  it("takes the names of a StatefulSet's Pods along, and is not missed where it never was", async () => {
    const db = deployment("db", { kind: "StatefulSet", spec: { serviceName: "web" } });
    expect(await removing(service(HTTP, { clusterIP: "None" }), db)).toEqual([
      "caution: StatefulSet shop/db needs Service web, which is deleted, so its Pods lose their DNS names",
    ]);
    expect(await creating([db])).toEqual([]);
  });

  it("breaks a backend by the port's number or name, whichever is used", async () => {
    const change = { before: [service(HTTP)], after: [service([{ name: "http", port: 8080 }])] };
    expect(await broken({ ...change, others: [ingress({ number: 80 })] })).toEqual([
      "danger: Ingress shop/shop needs the port 80 of Service web, which is removed",
    ]);
    expect(await broken({ ...change, others: [ingress({ name: "http" })] })).toEqual([]);
  });

  it("has every port as an external name, and is not meant by an annotation's backend", async () => {
    const external = service(undefined, { type: "ExternalName", externalName: "example.com" });
    expect(await creating([ingress({ number: 80 })], [external])).toEqual([]);
    expect(await creating([ingress({ name: "use-annotation" })])).toEqual([]);
  });

  it("breaks a route in another namespace, unless it gets no traffic", async () => {
    const route = (weight) => {
      const rules = [{ backendRefs: [{ name: "web", namespace: "shop", port: 80, weight }] }];
      return object("gateway.networking.k8s.io/v1", "HTTPRoute", "front", { spec: { rules } }, { namespace: "edge" });
    };
    expect(await removing(service(HTTP), route(1))).toEqual([
      "danger: HTTPRoute edge/front needs Service shop/web, which is deleted",
    ]);
    expect(await removing(service(HTTP), route(0))).toEqual([]);
  });

  it("breaks webhooks and APIs when it goes with its namespace", async () => {
    const called = { service: { namespace: "shop", name: "web", port: 80 } };
    const webhook = (name, failurePolicy) =>
      clusterObject("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, {
        webhooks: [{ name: "a.example.com", failurePolicy, clientConfig: called }],
      });
    const api = clusterObject("apiregistration.k8s.io/v1", "APIService", "v1.example.com", { spec: called });
    const others = [service(HTTP), ingress({ number: 80 }), webhook("hard", "Fail"), webhook("soft", "Ignore"), api];
    expect(await removing(clusterObject("v1", "Namespace", "shop"), ...others)).toEqual([
      "danger: ValidatingWebhookConfiguration hard needs Service shop/web, which is deleted",
      "danger: APIService v1.example.com needs Service shop/web, which is deleted",
      "caution: ValidatingWebhookConfiguration soft needs Service shop/web, which is deleted, so a webhook is skipped",
    ]);
  });
});

it("finds an autoscaler without its target", async () => {
  const spec = { maxReplicas: 3, scaleTargetRef: { apiVersion: "apps/v1beta2", kind: "Deployment", name: "web" } };
  const autoscaler = object("autoscaling/v2", "HorizontalPodAutoscaler", "web", { spec });
  expect(await removing(web(), autoscaler)).toEqual([
    "caution: HorizontalPodAutoscaler shop/web needs Deployment web, which is deleted, so it scales nothing",
  ]);
  expect(await creating([autoscaler], await stored([web()]))).toEqual([]);
});

it("finds a binding without its role", async () => {
  const binding = (kind, name) =>
    object(`${RBAC}/v1`, "RoleBinding", "ci", { roleRef: { apiGroup: RBAC, kind, name } });
  expect(await removing(clusterObject(`${RBAC}/v1`, "ClusterRole", "ci"), binding("ClusterRole", "ci"))).toEqual([
    "caution: RoleBinding shop/ci needs ClusterRole ci, which is deleted, so it grants nothing",
  ]);
  expect(await removing(object(`${RBAC}/v1`, "Role", "ci"), binding("ClusterRole", "ci"))).toEqual([]);
  expect(await creating([binding("Role", "ci")])).toHaveLength(1);
  expect(await creating([binding("ClusterRole", "view")])).toEqual([]);
});
