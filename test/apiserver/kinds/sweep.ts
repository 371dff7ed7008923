import type { JsonObject } from "../../../src/object/json.js";
import { create, objectPath } from "../../../tools/facts/writes/server.js";
import { type ControlPlane, waitFor } from "../../support/control-plane.js";
import { instantiate } from "../../support/samples/index.js";
import { editsOf, judge, type Verdict } from "./judge.js";

/** Judges every `stride`-th edit of each sample, as a create and as an update. */
export async function sweep(plane: ControlPlane, samples: readonly JsonObject[], stride: number) {
  const verdicts: (Pick<Verdict, "result" | "detail"> & { label: string })[] = [];
  let count = 0;
  for (const [index, sample] of samples.entries()) {
    const namespace = `sweep-${index}`;
    await create(plane, { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    const record = (label: string, { result, detail }: Verdict) =>
      verdicts.push({ label: `${sample.kind} ${sample.metadata.name}: ${label}`, result, detail });
    const chosen = (object: JsonObject) => editsOf(object).filter(() => count++ % stride === 0);

    const manifest = instantiate(sample, index, namespace);
    for (const { label, edited } of chosen(manifest)) record(`create, ${label}`, await judge(plane, edited));
    record("create", await judge(plane, manifest, { persist: true }));

    const live = await settled(plane, manifest);
    record("update", await judge(plane, live, { live }));
    for (const { label, edited } of chosen(live)) record(`update, ${label}`, await judge(plane, edited, { live }));
    await plane.request("DELETE", objectPath(live));
  }
  return verdicts;
}

/** The object once the server's own controllers have written its status. */
async function settled(plane: ControlPlane, manifest: JsonObject): Promise<JsonObject> {
  let live: JsonObject;
  await waitFor(`the status of ${manifest.kind}`, async () => {
    live = (await plane.request("GET", objectPath(manifest))).body;
    const awaited = AWAITED_CONDITIONS[manifest.kind];
    return !awaited || (live.status.conditions ?? []).some(({ type, status }) => `${type}=${status}` === awaited);
  });
  return live;
}

const AWAITED_CONDITIONS = { CustomResourceDefinition: "Established=True", FlowSchema: "Dangling=False" };
