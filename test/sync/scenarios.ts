import { seeded } from "../differential/random.js";

const FATES = ["create", "update", "recreate", "delete", "unchanged"];

/** For each kind: its path, and its body with a mutable and an immutable value. */
const KINDS = {
  ConfigMap: {
    path: "/api/v1/namespaces/NS/configmaps",
    body: (mutable, fixed) => ({ apiVersion: "v1", immutable: true, data: { fixed }, label: mutable }),
  },
  Secret: {
    path: "/api/v1/namespaces/NS/secrets",
    body: (mutable, fixed) => ({ apiVersion: "v1", type: `example.com/${fixed}`, data: { user: btoa(mutable) } }),
    foreign: { data: { generated: btoa("only copy") } },
  },
  Deployment: {
    path: "/apis/apps/v1/namespaces/NS/deployments",
    body: (mutable, fixed) => ({
      apiVersion: "apps/v1",
      spec: {
        selector: { matchLabels: { fixed } },
        template: { metadata: { labels: { fixed } }, spec: { containers: [{ name: "web", image: `web:${mutable}` }] } },
      },
    }),
    foreign: { spec: { minReadySeconds: 40 } },
  },
  Service: {
    path: "/api/v1/namespaces/NS/services",
    body: (mutable, fixed) => ({
      apiVersion: "v1",
      spec: { ...(fixed === "new" && { clusterIP: "None" }), selector: { mutable }, ports: [{ port: 80 }] },
    }),
    foreign: { spec: { publishNotReadyAddresses: true } },
  },
};

function manifestOf(kind, name, mutable, fixed) {
  const { label = "any", ...body } = KINDS[kind].body(mutable, fixed);
  return { kind, metadata: { name, labels: { set: "one", label } }, ...body };
}

/** A few objects, each with a state before, a manifest, and fields that another manager has added. */
export function scenarioOf(seed) {
  const random = seeded(seed);
  const fates = ["recreate", "delete", random.pick(FATES), random.pick(FATES)];
  const objects = fates.map((fate, index) => {
    const kind = random.pick(Object.keys(KINDS));
    const name = `${fate}-${index}`;
    const { apiVersion } = manifestOf(kind, name, "old", "old");
    const annotated = { apiVersion, kind, metadata: { name, annotations: { added: "by another" } } };
    const mutable = fate === "unchanged" ? "old" : "new";
    return {
      name,
      fate,
      collection: (namespace) => KINDS[kind].path.replace("NS", namespace),
      before: fate === "create" ? undefined : manifestOf(kind, name, "old", "old"),
      manifest: fate === "delete" ? undefined : manifestOf(kind, name, mutable, fate === "recreate" ? "new" : "old"),
      rivals: manifestOf(kind, name, "rival", "rival"),
      foreign: fate !== "create" && random.chance(0.7) ? { ...annotated, ...KINDS[kind].foreign } : undefined,
    };
  });
  return { objects, serverSide: random.chance(0.5), random };
}
