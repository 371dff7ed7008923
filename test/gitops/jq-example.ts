// A diff whose only change a jq expression ignores, after another expression has run out of time.
import { annotated, application, configMap, tracked } from "./objects.js";

const synced = tracked(configMap("shop", "settings", { token: "old" }), "shop");
const live = annotated(synced, { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(synced) });
const jqPathExpressions = ["until(false; .)", '.data[] | select(test("^(old|new)$"))'];
const owner = application("shop", [live], { ignoreDifferences: [{ kind: "ConfigMap", jqPathExpressions }] });

export const JQ_FILES = {
  "jq-live.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [live, owner] }),
  "jq-manifest.json": JSON.stringify(configMap("shop", "settings", { token: "new" })),
};
export const JQ_FLAGS = ["jq-manifest.json", "--live=jq-live.json", "--argocd-app=shop"];
export const JQ_OPTIONS = { files: ["jq-manifest.json"], live: "jq-live.json", argocdApp: "shop" };
