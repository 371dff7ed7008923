import { RepoTree } from "../../src/system/repo-tree.js";
import { argocdDiscovery } from "../../src/tools/argocd/discover.js";
import { sourceFields } from "./argocd-examples.js";
import { commit, contextOf, scratchFolder } from "./support.js";

/** A git repository, and Applications that deploy from it to the namespace of their own name. */
export function repositoryOf(files) {
  const folder = scratchFolder();
  commit(folder, files);
  const url = `file://${folder}`;
  const tree = new RepoTree(folder, Object.keys(files));

  function application(sources, spec = {}, { name = "shop", ...metadata } = {}) {
    const destination = { server: "https://kubernetes.default.svc", namespace: name };
    return {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name, namespace: "argocd", ...metadata },
      spec: { project: "default", destination, ...sourceFields(sources, url), ...spec },
    };
  }

  function prepare(object, { objects = [], repositories = [], ...more } = {}) {
    const isThisRepository = (other) => other === url;
    const context = { ...contextOf({ objects, repositories }), tree, isThisRepository, ...more };
    return argocdDiscovery.prepare({ object, location: { file: "apps/shop.yaml", line: 1 } }, context);
  }

  return { url, folder, application, prepare };
}
