import { beforeAll, expect, it } from "vitest";
import { describeArgocd } from "../support/argocd.js";
import { FILES, REFUSED, RENDERED, sourceFields } from "./argocd-examples.js";
import { repositoryOf } from "./argocd-support.js";

const API = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications";
const byName = (a, b) => a.metadata.name.localeCompare(b.metadata.name);

describeArgocd("Applications, beside a real Argo CD", (argocd, plane) => {
  let repository: ReturnType<typeof repositoryOf>;
  const applications = new Map();

  beforeAll(async () => {
    repository = repositoryOf(FILES);
    // Once this is compared, the repo server listens.
    await argocd.addApplication("first", sourceFields(RENDERED.directory, repository.url));
    const refused = Object.entries(REFUSED).map(([name, [sources]]) => [name, sources]);
    for (const [name, sources] of [...Object.entries(RENDERED), ...refused]) {
      const application = repository.application(sources, { syncPolicy: { automated: {} } }, { name });
      applications.set(name, application);
      await plane.request("POST", "/api/v1/namespaces", { metadata: { name } });
      await plane.request("POST", API, application);
    }
  });

  /** The manifests that Argo CD applied, without its marks. */
  async function appliedBy(name) {
    const { phase, message, syncResult } = await argocd.finished(name);
    expect(phase, message).toBe("Succeeded");
    const applied = syncResult.resources.map(async ({ group, kind, name: objectName }) => {
      const path = `${group ? `/apis/${group}` : "/api"}/v1/namespaces/${name}/${kind.toLowerCase()}s/${objectName}`;
      const { metadata } = (await plane.request("GET", path)).body;
      const manifest = JSON.parse(metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]);
      delete manifest.metadata.annotations["argocd.argoproj.io/tracking-id"];
      return manifest;
    });
    return (await Promise.all(applied)).sort(byName);
  }

  it.each(Object.keys(RENDERED))("renders %s alike", async (name) => {
    const recipe = await repository.prepare(applications.get(name));
    const { manifests, problems } = await recipe.render();
    const objects = manifests.map(({ object }) => ({
      ...object,
      metadata: { namespace: recipe.namespace, annotations: {}, ...(object.metadata as object) },
    }));
    expect(problems).toEqual([]);
    expect(objects.sort(byName)).toEqual(await appliedBy(name));
  });

  it.each(Object.entries(REFUSED))("fails on %s alike", async (name, [, cause]) => {
    const { status } = await argocd.until(name, "to be compared", ({ status }) => status?.sync?.status);
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: "ComparisonError" }));
    const recipe = await repository.prepare(applications.get(name));
    const failure = await recipe.render().then(({ problems }) => problems[0]?.file, String);
    expect(failure).toContain(cause);
  });
});
