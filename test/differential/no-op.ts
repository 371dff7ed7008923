import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { apply, deploy, pathOf } from "../../bench/deploy.js";
import { application, ROUTE_CRD } from "../../bench/workload.js";
import * as noOp from "../../src/diff/no-op.js";
import { withValue } from "../../src/object/json.js";
import { workspace } from "../cli/run.js";
import { snapshotOf } from "../support/offline.js";
import { requireSameAsPredicted } from "./shortcuts.js";

/** Each copy of a value with one part removed, emptied, changed, repeated or misspelled. */
function* editsOf(value) {
  yield* [null, {}, [], typeof value === "number" ? value + 1 : "250m"];
  if (typeof value !== "object") return;
  if (Array.isArray(value)) {
    yield* [value.slice(1), value.toReversed(), [...value, value[0]], value.map(() => value[0])];
    for (const [index, item] of value.entries()) for (const edit of editsOf(item)) yield value.with(index, edit);
    return;
  }
  yield { ...value, unheardOf: "a" };
  for (const key of Object.keys(value)) {
    yield withValue(value, [key], undefined);
    for (const edit of editsOf(value[key])) yield { ...value, [key]: edit };
  }
}

export function noOpSuite(plane) {
  const read = async (object) => (await plane.request("GET", pathOf(object))).body;

  /** Holds the two ways equal, and tells whether the proof succeeded. */
  async function isProven(options) {
    const prover = vi.spyOn(noOp, "provenUnchanged").mockClear();
    onTestFinished(() => prover.mockRestore());
    await requireSameAsPredicted({ serverSide: true, ...options });
    return prover.mock.results.some(({ value }) => value);
  }

  describe("the proof that an apply changes nothing", () => {
    beforeAll(() => deploy(plane, 8));

    it.each(application(0))("agrees with the prediction on a $kind, and on every edit of it", async (manifest) => {
      const serverVersion = (await plane.request("GET", "/version")).body.gitVersion;
      const crd = manifest.kind === "Route" ? await read(ROUTE_CRD) : undefined;
      const { cwd } = workspace({ live: snapshotOf({ serverVersion, manifest, live: await read(manifest), crd }) });
      const live = join(cwd, "live");
      expect(await isProven({ live, objects: [manifest] })).toBe(true);
      const field = manifest.spec ? "spec" : "data";
      for (const edit of editsOf(manifest[field])) await isProven({ live, objects: [{ ...manifest, [field]: edit }] });
    });

    const patch = (manager, body) => (path) =>
      plane.request("PATCH", `${path}?fieldManager=${manager}`, body, "application/merge-patch+json");
    const sharing = (path, manifest) => {
      const containers = [{ name: "app", resources: { requests: { cpu: "250m" } } }];
      const body = { ...manifest, spec: { template: { spec: { containers } } } };
      return plane.request("PATCH", `${path}?fieldManager=sharer`, body, "application/apply-patch+yaml");
    };
    const deleting = async (path) => {
      await patch("controller", { metadata: { finalizers: ["example.com/hold"] } })(path);
      return plane.request("DELETE", path);
    };
    const lastApplied = { "kubectl.kubernetes.io/last-applied-configuration": "{}" };

    it.each([
      [1, "a controller's annotation", true, patch("controller", { metadata: { annotations: { a: "b" } } })],
      [2, "a person's annotation", false, patch("kubectl-edit", { metadata: { annotations: { a: "b" } } })],
      [3, "another owner of a respelled quantity", false, sharing],
      [4, "the start of a deletion", false, deleting],
      [5, "a client-side apply", false, patch("controller", { metadata: { annotations: lastApplied } })],
      [
        6,
        "a field that has left the manifest",
        false,
        (_, one) => apply(plane, withValue(one, ["spec", "paused"], true)),
      ],
    ])("%i: agrees with the prediction after %s", async (index, _, proven, edit) => {
      const [manifest] = application(index);
      await edit(pathOf(manifest), manifest);
      expect(await isProven({ kubeconfig: plane.kubeconfig, objects: [manifest] })).toBe(proven);
    });
  });
}
