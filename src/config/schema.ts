import * as z from "zod/mini";
import { TOOL_NAMES } from "../report/diff-report.js";
import { VERDICTS } from "../report/upgrade-report.js";
import { RULES } from "../upgrade/catalog.js";
import { described, mapping, optional, optionalOrEmpty, text, texts } from "./fields.js";

export const CONFIG_VERSION = 1;

/** All of kubedelta.yaml. `npm run schemas` turns it into the JSON Schema. */
export function configSchema() {
  return mapping({
    version: z.literal(CONFIG_VERSION),
    sources: sourcesSchema(),
    clusters: clustersSchema(),
    repositories: repositoriesSchema(),
    discover: discoverSchema(),
    ignore: ignoreSchema(),
    upgrade: upgradeSchema(),
    healthCheckExprs: healthChecksSchema(),
  });
}

/** The top level alone. Each section is checked by the command that uses it. */
export function outlineSchema() {
  const section = z.optional(z.unknown());
  return mapping({
    version: z.literal(CONFIG_VERSION),
    sources: section,
    clusters: section,
    repositories: section,
    discover: section,
    ignore: section,
    upgrade: section,
    healthCheckExprs: section,
  });
}

export type SourceEntry = z.output<ReturnType<typeof sourceSchema>>;
export type ClusterEntry = z.output<ReturnType<typeof clusterSchema>>;
export type HealthCheckEntry = z.output<ReturnType<typeof healthCheckSchema>>;
export type IgnoreEntry = z.output<ReturnType<typeof ignoreRuleSchema>>;

export function sourcesSchema() {
  const description = "What diff reads when it is given no manifests. Paths are relative to this file.";
  return described(optional(z.array(sourceSchema())), description);
}

function remoteSchema() {
  return mapping({
    url: described(text(), "Whatever git fetch takes."),
    ref: described(z.optional(text()), "A branch, a tag or the whole id of a commit. Without it, the default branch."),
  });
}

/** A key under `z.optional` must have a value: without it, the source would follow another branch or owner. */
function sourceSchema() {
  const source = mapping({
    name: described(text(), "Unique. --source picks it."),
    files: described(optional(texts()), "Files, folders or git://REF?path=PATH."),
    repository: described(
      optional(remoteSchema()),
      "A git repository to fetch. The source's paths then start at its root.",
    ),
    recursive: optional(z.boolean()),
    kustomize: described(optional(texts()), "Folders to build with Kustomize."),
    chart: described(optional(text()), "A Helm chart. A local one starts with a dot or a slash."),
    chartVersion: optionalOrEmpty(),
    release: described(optional(text()), "The Helm release. Alone, it is checked for drift."),
    values: optional(texts()),
    set: optional(texts()),
    setString: optional(texts()),
    namespace: optionalOrEmpty(),
    cluster: described(optional(text()), "For plan: the cluster that it deploys to."),
    selector: described(optionalOrEmpty(), "Only manifests with these labels."),
    exclude: described(optional(texts()), "Kinds to leave out."),
    applier: optional(z.enum(TOOL_NAMES)),
    argocdApp: described(z.optional(text()), "The Argo CD Application, as NAME or NAMESPACE/NAME."),
    flux: described(z.optional(text()), "The Flux object, as KIND/NAME or KIND/NAMESPACE/NAME."),
    serverSide: optional(z.boolean()),
    fieldManager: optional(text()),
    deployer: described(optional(text()), "The user who applies, whose RBAC rights are checked."),
    deployerGroups: described(optional(texts()), "The groups of that user."),
    forceConflicts: optional(z.boolean()),
    takeOwnership: described(optional(z.boolean()), "Helm's --take-ownership."),
    forceReplace: described(optional(z.boolean()), "Helm's --force-replace."),
    skipCrds: described(optional(z.boolean()), "Helm's --skip-crds."),
    validate: optional(z.boolean()),
    prune: described(optional(z.boolean()), "With selector, as kubectl apply --prune -l."),
    applyset: described(z.optional(text()), "The parent of the ApplySet, as [KIND/]NAME."),
  });
  // For editors. The reader checks the same in its own words.
  const anyOf = ["files", "kustomize", "chart", "release"].map((key) => ({ required: [key] }));
  return source.register(z.globalRegistry, { anyOf });
}

export function clustersSchema() {
  return described(
    optional(z.array(clusterSchema())),
    "For plan: each cluster's live state, and what Argo CD knows of it.",
  );
}

function clusterSchema() {
  const strings = optional(z.record(z.string(), z.string()));
  return mapping({
    name: described(text(), "As plan prints it."),
    context: described(z.optional(text()), "The kubeconfig context to predict against."),
    snapshot: described(z.optional(text()), "The snapshot to predict against, relative to this file."),
    server: described(z.optional(text()), "The URL by which Applications name it."),
    labels: described(strings, "Those of its cluster Secret, for ApplicationSets."),
    annotations: optional(z.record(z.string(), z.string())),
  });
}

export function repositoriesSchema() {
  const repository = mapping({
    url: described(text(), "As the manifests name it, in any spelling."),
    path: described(text(), "A clone of it, relative to this file."),
  });
  return described(optional(z.array(repository)), "For plan: local clones to read instead of fetching.");
}

export function discoverSchema() {
  const discover = mapping({
    repository: described(z.optional(remoteSchema()), "The repository to fetch. Without it, the working directory's."),
    cluster: described(z.optional(text()), "The one that is watched, as plan prints it. Without it, the only one."),
  });
  return described(z.optional(discover), "For serve: watches the Argo CD and Flux owners of a repository.");
}

export function ignoreSchema() {
  const description = "A change is ignored when it fits every field of one rule. It is still counted.";
  return described(optional(z.array(ignoreRuleSchema())), description);
}

/** No key may be blank, since a rule without it would ignore more. */
function ignoreRuleSchema() {
  const rule = mapping({
    kind: described(z.optional(text()), "Such as Deployment or Certificate.cert-manager.io."),
    namespace: described(z.optional(text()), "* stands for any run of characters."),
    name: described(z.optional(text()), "* stands for any run of characters."),
    path: described(z.optional(text()), "As diff prints it. [*] stands for any item or key."),
    manager: described(z.optional(text()), "A field manager that owns the live value."),
    reason: text(),
  });
  // For editors. The reader checks the same in its own words.
  return rule.register(z.globalRegistry, { minProperties: 2 });
}

export function upgradeSchema() {
  const verdict = z.optional(z.enum(VERDICTS));
  const verdicts = Object.fromEntries(Object.keys(RULES).map((rule) => [rule, verdict]));
  const rules = described(optional(mapping(verdicts, "rule")), "A verdict for each rule, by its id.");
  return optional(mapping({ rules }));
}

export function healthChecksSchema() {
  const description = "For status --health: the health of a kind in CEL, as in a Flux Kustomization.";
  return described(optional(z.array(healthCheckSchema())), description);
}

function healthCheckSchema() {
  return mapping({
    apiVersion: described(text(), "Only its group counts."),
    kind: described(z.optional(text()), "Without it, every kind of the group that has no entry of its own."),
    inProgress: described(z.optional(text()), "True while the object is progressing. It is tried first."),
    failed: described(z.optional(text()), "True when the object is degraded. It is tried second."),
    current: described(text(), "True when the object is healthy."),
  });
}
