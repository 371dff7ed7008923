import { type ControlPlane, waitFor } from "./control-plane.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
/** The server holds each create for 2 s until its CRD has been established for this long. */
const HELD_MS = 5000;

/** Waits until the server publishes every CRD that it has, and takes their objects without delay. */
export async function untilCrdsServed(plane: ControlPlane) {
  await waitFor("the CRDs to be served", async () => {
    const { items } = (await plane.request("GET", CRDS)).body;
    const crds = items.filter((crd) => !crd.metadata.deletionTimestamp && !isNeverServed(crd));
    if (!crds.every((crd) => conditionOf(crd, "Established")?.status === "True")) return false;
    const young = crds.filter((crd) => ageMs(conditionOf(crd, "Established")) < HELD_MS);
    for (const crd of young) await backdate(plane, crd);
    return young.length === 0 && arePublished(plane, crds);
  });
}

const conditionOf = ({ status }, wanted: string) => status.conditions?.find(({ type }) => type === wanted);
const isNeverServed = (crd) => conditionOf(crd, "NamesAccepted")?.status === "False";
const ageMs = ({ lastTransitionTime }) => Date.now() - Date.parse(lastTransitionTime);

/** Under the server's own name, so that no new manager appears. A conflict leaves it for the next look. */
async function backdate(plane: ControlPlane, crd) {
  const established = conditionOf(crd, "Established");
  established.lastTransitionTime = new Date(Date.parse(established.lastTransitionTime) - HELD_MS).toISOString();
  await plane.request("PUT", `${CRDS}/${crd.metadata.name}/status?fieldManager=kube-apiserver`, crd);
}

/** Discovery and OpenAPI follow a CRD a little later. */
async function arePublished(plane: ControlPlane, crds) {
  // The index is JSON, though it is sent as text.
  const { paths } = JSON.parse((await plane.request("GET", "/openapi/v3")).body);
  for (const { spec } of crds) {
    for (const { name } of spec.versions.filter(({ served }) => served)) {
      const path = `apis/${spec.group}/${name}`;
      const { resources = [] } = (await plane.request("GET", `/${path}`)).body;
      if (!paths[path] || !resources.some((resource) => resource.name === spec.names.plural)) return false;
    }
  }
  return true;
}
