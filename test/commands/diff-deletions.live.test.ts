import { expect, it } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import { snapshot } from "../../src/commands/snapshot/snapshot.js";
import { crdWith } from "../differential/random-crd.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";

const object = (kind, name, namespace, more = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace, labels: { app: namespace ?? name } },
  ...more,
});
const text = (objects) => objects.map((one) => JSON.stringify(one)).join("\n");
const deleted = ({ resources }) =>
  resources
    .filter(({ action }) => action === "delete")
    .map(({ name }) => name)
    .sort();
const pruned = ({ stdout }) => [...stdout.matchAll(/\/(\S+) pruned/g)].map(([, name]) => name).sort();

describeLive("deletions", (plane) => {
  process.env.KUBECTL_APPLYSET = "true";
  const apply = (objects, ...flags) => plane.kubectl(["apply", "-f-", ...flags], text(objects));

  it("are those of kubectl apply --prune -l, also from a snapshot", async () => {
    const [kept, ...gone] = [
      object("ConfigMap", "kept", "a"),
      object("ConfigMap", "gone", "a"),
      object("Secret", "key", "a", { stringData: { k: "hunter2" } }),
    ];
    await plane.kubectl(["create", "namespace", "a"]);
    await apply([kept, ...gone, object("ServiceAccount", "not-a-pruned-kind", "a")]);
    await plane.kubectl(["create", "-f-"], text([object("ConfigMap", "never-applied", "a")]));
    const options = { objects: [kept], selector: "app=a", prune: true };
    const live = `${plane.folder}/prune.snapshot`;
    await snapshot({ ...options, kubeconfig: plane.kubeconfig, outputFile: live });

    const report = await diff({ ...options, kubeconfig: plane.kubeconfig, includeObjects: true });
    expect(JSON.stringify(report)).not.toMatch(/hunter2|aHVudGVy/);
    expect(deleted(await diff({ ...options, live }))).toEqual(deleted(report));
    expect(deleted(report)).toEqual(["gone", "key"]);
    expect(pruned(await apply([kept], "--prune", "-l", "app=a"))).toEqual(deleted(report));
  });

  it("are those of an ApplySet, with what goes along", async () => {
    await plane.kubectl(["create", "namespace", "b"]);
    const kept = object("ConfigMap", "kept", "b");
    const claim = object("PersistentVolumeClaim", "data", "b", {
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }, volumeName: "disk" },
    });
    const flags = ["-n", "b", "--server-side", "--prune", "--applyset=set"];
    await apply([kept, claim, object("Namespace", "doomed"), crdWith("example.com", { type: "object" })], ...flags);
    const volume = {
      accessModes: ["ReadWriteOnce"],
      capacity: { storage: "1Gi" },
      hostPath: { path: "/tmp/disk" },
      persistentVolumeReclaimPolicy: "Delete",
    };
    const widget = { ...object("Widget", "one", "doomed"), apiVersion: "example.com/v1" };
    await waitFor(
      "the CRD",
      async () => (await apply([object("PersistentVolume", "disk", undefined, { spec: volume }), widget])).code === 0,
    );

    const report = await diff({ objects: [kept], namespace: "b", applyset: "set", kubeconfig: plane.kubeconfig });
    expect(
      report.resources.map(({ name, action, deletion }) => [name, action, ...(deletion?.takesAlong ?? [])]),
    ).toEqual([
      ["kept", "unchanged"],
      ["widgets.example.com", "delete", "every Widget in the cluster: there is 1"],
      ["doomed", "delete", "everything in it: 1 Widget"],
      ["data", "delete", "the data on PersistentVolume disk, whose reclaim policy is Delete"],
    ]);
    expect(pruned(await apply([kept], ...flags))).toEqual(deleted(report));
  });

  it("are not guessed from a partial input or a forbidden list", async () => {
    const options = { objects: [object("ConfigMap", "other", "a")], selector: "app=a", prune: true };
    const broken = await diff({ ...options, files: [`${plane.folder}/missing.yaml`], kubeconfig: plane.kubeconfig });
    const forbidden = await diff({ ...options, kubeconfig: plane.kubeconfigFor("limited") });
    for (const report of [broken, forbidden]) {
      expect(deleted(report)).toEqual([]);
      expect(report.errors.at(-1).message).toContain("deletions were not checked");
    }
  });
});
