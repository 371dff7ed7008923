import { expect, it } from "vitest";
import { diff, lint, lintFilter, snapshot, status, sync, upgrade } from "../../src/index.js";
import { scratchFolder } from "../cluster/loopback.js";

const { write } = scratchFolder();
const objects = [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { empty: "" } }];

it.each([
  ["live", (kubeconfig) => diff({ objects, kubeconfig, live: "" })],
  ["files[1]", () => lint({ files: ["a.yaml", " "] })],
  ["chart", () => lintFilter(new Uint8Array(), { chart: "" })],
  ["outputFile", (kubeconfig) => snapshot({ kubeconfig, outputFile: "" })],
  ["repair.backupFile", (kubeconfig) => status({ kubeconfig, repair: { confirm: () => false, backupFile: "" } })],
  ["argocdApp", (kubeconfig) => sync({ objects, kubeconfig, argocdApp: "", confirm: () => false })],
  ["new.kustomize[0]", (kubeconfig) => upgrade({ kubeconfig, new: { kustomize: [""] } })],
])("refuses a blank %s", async (place, run) => {
  await expect(run(write("kubeconfig", ""))).rejects.toThrow(`the option ${place} is blank`);
});

it("reads an empty namespace and a blank selector as kubectl does", async () => {
  const live = write("live.json", '{"apiVersion":"v1","kind":"List","items":[]}');
  const { resources } = await diff({ objects, live });
  expect(resources).toMatchObject([{ namespace: "default", action: "create" }]);
  for (const blanks of [{ namespace: "", selector: "", set: [""] }, { selector: " " }])
    expect((await diff({ objects, live, ...blanks })).resources).toEqual(resources);
});
