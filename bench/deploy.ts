import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { refOf } from "../src/object/identity.js";
import type { JsonObject } from "../src/object/json.js";
import { type ControlPlane, waitFor } from "../test/support/control-plane.js";
import { application, NAMESPACES, ROUTE_CRD } from "./workload.js";

const AT_ONCE = 4;

export function pathOf(object: JsonObject): string {
  const { apiVersion, kind, namespace, name } = refOf(object);
  const scope = namespace === undefined ? "" : `/namespaces/${namespace}`;
  return `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${scope}/${kind.toLowerCase()}s/${name}`;
}

/** As `kubectl apply --server-side` does. */
export async function apply(plane: ControlPlane, object: JsonObject): Promise<void> {
  const path = `${pathOf(object)}?fieldManager=kubectl`;
  const { status } = await plane.request("PATCH", path, object, "application/apply-patch+yaml");
  if (status !== 200 && status !== 201) throw new Error(`${path} answered ${status}`);
}

/** Applies the applications with an index from `first` up to `end`. */
export async function deploy(plane: ControlPlane, end: number, first = 0): Promise<void> {
  for (const name of NAMESPACES) await apply(plane, { apiVersion: "v1", kind: "Namespace", metadata: { name } });
  await apply(plane, ROUTE_CRD);
  await waitFor("the CRD", async () => (await plane.request("GET", "/apis/example.com/v1/routes")).status === 200);
  for (let index = first; index < end; index += AT_ONCE) {
    const batch = Array.from({ length: Math.min(AT_ONCE, end - index) }, (_, offset) => application(index + offset));
    await Promise.all(batch.flat().map((object) => apply(plane, object)));
  }
}

/** Writes a file for each application. `editedIn` gives the position of the object that differs in one. Returns those objects. */
export function writeManifests(
  folder: string,
  applications: number,
  editedIn: (index: number) => number | undefined = () => undefined,
): JsonObject[] {
  mkdirSync(folder, { recursive: true });
  return Array.from({ length: applications }, (_, index) => {
    const objects = application(index, editedIn(index));
    const text = objects.map((object) => dump(object, { noRefs: true })).join("---\n");
    writeFileSync(join(folder, `app-${index}.yaml`), text);
    return objects.filter((_, position) => position === editedIn(index));
  }).flat();
}
