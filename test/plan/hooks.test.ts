import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { diffHooks } from "../../src/diff/hooks.js";
import { manifestsOf } from "../../src/manifests/parse.js";
import { whyNotSynced } from "../../src/tools/argocd/model/application.js";
import { workspace } from "../cli/run.js";

const COMMIT = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base";
const metadataOf = (name, phase) => ({ ...name, annotations: { "argocd.argoproj.io/hook": phase } });

function job(name, image, phase = "PreSync") {
  const spec = { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image }] } } };
  return { apiVersion: "batch/v1", kind: "Job", metadata: metadataOf(name, phase), spec };
}

function hooksBetween(base, head, showSecrets = false) {
  const read = (objects) => manifestsOf(objects, "objects").manifests;
  return diffHooks(base && read(base), read(head), { whyHook: whyNotSynced, namespace: "shop", showSecrets });
}

it("pairs hooks that share a generateName by their phases", () => {
  const name = { generateName: "migrate-" };
  const base = [job(name, "a:1"), job(name, "b:1", "PostSync")];
  const change = { path: "spec.template.spec.containers[name=main].image", before: "a:1", after: "a:2" };
  expect(hooksBetween(base, [base[1], job(name, "a:2")])).toMatchObject([
    { action: "unchanged", phases: ["PostSync"], changes: [] },
    { action: "update", namespace: "shop", name: "migrate-", generateName: true, changes: [change] },
  ]);
});

it("shows new and removed hooks with their content, and none that is skipped", () => {
  const hooks = hooksBetween(
    [job({ name: "old" }, "a")],
    [job({ name: "new" }, "b"), job({ name: "no" }, "c", "Skip")],
  );
  expect(hooks.map(({ name, action, changes }) => [name, action, changes.at(-1).path])).toEqual([
    ["new", "create", "spec"],
    ["old", "delete", "spec"],
  ]);
});

it("never calls a hook unchanged without a base", () => {
  expect(hooksBetween(undefined, [job({ name: "a" }, "a")])).toMatchObject([{ action: "unchecked" }]);
});

it("masks a Secret that is new, changed or removed", () => {
  const secret = (name, key) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: metadataOf({ name }, "Sync"),
    stringData: { key },
  });
  const base = [secret("a", "hunter1"), secret("b", "hunter2")];
  const head = [secret("b", "hunter3"), secret("c", "hunter4")];
  expect(hooksBetween(base, head).map(({ action }) => action)).toEqual(["update", "create", "delete"]);
  expect(JSON.stringify(hooksBetween(base, head))).not.toContain("hunter");
  expect(JSON.stringify(hooksBetween(base, head, true)).match(/hunter/g)).toHaveLength(4);
});

it("shows a changed hook in diff without changing the exit code, and refuses a nameless one for kubectl", async () => {
  const { shell, run } = workspace({
    "app/job.json": JSON.stringify(job({ generateName: "migrate-" }, "safe")),
    "live.json": '{"apiVersion":"v1","kind":"List","items":[]}',
  });
  await shell(`${COMMIT} && sed -i s/safe/risky/ app/job.json`);
  for (const against of ["--no-cluster", "--live live.json"]) {
    expect(await run(`diff app --applier argocd --base HEAD ${against}`)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/migrate-\*.*safe → risky.*1 hook changed/s),
    });
  }
  expect(await run("diff app --live live.json")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("generateName but no metadata.name"),
  });
});

it("compares a hook with the record of its Helm release", async () => {
  const hook = (image) => {
    const metadata = { generateName: "migrate-", annotations: { "helm.sh/hook": "pre-upgrade" } };
    return JSON.stringify({ ...job({}, image), metadata });
  };
  const record = { name: "web", manifest: "", hooks: [{ path: "web/templates/job.yaml", manifest: hook("safe") }] };
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: { name: "sh.helm.release.v1.web.v1", namespace: "shop", labels: { owner: "helm", status: "deployed" } },
    data: { release: btoa(gzipSync(JSON.stringify(record)).toString("base64")) },
  };
  const { run } = workspace({ "job.json": hook("risky"), "live.json": JSON.stringify(secret) });
  const { stdout } = await run("diff job.json --release web -n shop --live live.json -o json");
  expect(JSON.parse(stdout).hooks).toMatchObject([
    { action: "update", namespace: "shop", phases: ["pre-upgrade"], changes: [{ before: "safe", after: "risky" }] },
  ]);
});
