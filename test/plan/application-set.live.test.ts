import { beforeAll, it } from "vitest";
import { prepareApplicationSet } from "../../src/tools/argocd/application-set/prepare.js";
import { describeArgocd } from "../support/argocd.js";
import { applicationSet, CLUSTERS, FILES, failingExamples, workingExamples } from "./application-set-examples.js";
import { commit, contextOf, scratchFolder } from "./support.js";

const essenceOf = (applications) =>
  applications
    .map(({ metadata: { name, namespace, labels, annotations, finalizers }, spec }) => ({
      metadata: { name, namespace, labels, annotations, finalizers },
      spec,
    }))
    .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));

const folder = scratchFolder();
const url = `file://${folder}`;

describeArgocd(
  "an ApplicationSet, beside the real controller",
  (argocd, plane) => {
    const context = { ...contextOf({ files: FILES, objects: CLUSTERS }), isThisRepository: (other) => other === url };

    beforeAll(async () => {
      commit(folder, FILES);
      for (const secret of CLUSTERS) await plane.request("POST", "/api/v1/namespaces/argocd/secrets", secret);
    });

    async function render(object) {
      const recipe = await prepareApplicationSet({ object }, context);
      const { manifests } = await recipe.render();
      return manifests.map((manifest) => manifest.object);
    }

    const working = Object.entries(workingExamples(url));
    it.concurrent.for(working)("gives the same Applications: %s", async ([name, spec], { expect }) => {
      const object = applicationSet(name, spec);
      const real = await argocd.generate(object);
      expect(real.error).toBeUndefined();
      expect(real.applications).not.toEqual([]);
      expect(essenceOf(await render(object))).toEqual(essenceOf(real.applications));
    });

    const failing = Object.entries(failingExamples(url));
    it.concurrent.for(failing)("fails as it does: %s", async ([name, [spec, message]], { expect }) => {
      const object = applicationSet(name, spec);
      expect((await argocd.generate(object)).error).toBeDefined();
      await expect(render(object)).rejects.toThrow(message);
    });
  },
  { applicationSets: true },
);
