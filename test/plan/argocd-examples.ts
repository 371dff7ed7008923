// A repository, and Applications that use each setting on it. A real Argo CD says what they render to.
const json = JSON.stringify;
export const configMap = (name, value = name) => `apiVersion: v1
kind: ConfigMap
metadata: {name: ${name}}
data: {value: ${json(value)}}
`;

const deployment = json({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    selector: { matchLabels: { app: "web" } },
    template: {
      metadata: { labels: { app: "web" } },
      spec: { containers: ["a", "b", "c", "d", "e"].map((name) => ({ name, image: `${name}:1` })) },
    },
  },
});

export const chart = (folder) => ({
  [`${folder}/Chart.yaml`]: "{apiVersion: v2, name: web, version: 1.0.0}",
  [`${folder}/values.yaml`]: "{last: default, kept: default}",
  [`${folder}/templates/values.yaml`]: `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  namespace: {{ .Release.Namespace }}
  values: {{ toJson .Values | quote }}
  {{- if .Capabilities.APIVersions.Has "example.com/v1" }}
  version: {{ .Capabilities.KubeVersion.Minor | quote }}
  {{- end }}
`,
});

export const FILES = {
  "plain/a.yaml": configMap("a"),
  "plain/b.json": json({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "b" } }),
  "plain/list.yml": json({
    apiVersion: "v1",
    kind: "List",
    items: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "item" } }],
  }),
  "plain/notes.txt": configMap("notes"),
  "plain/values.yaml": "replicas: 3\n",
  "plain/skipped.yaml": `# +argocd:skip-file-rendering\n${configMap("skipped")}`,
  "plain/twice/first.yaml": configMap("twice", "in the folder"),
  "plain/twice.yaml": configMap("twice", "in the file"),
  "plain/deep/er/c.yaml": configMap("c"),
  "second/a.yaml": configMap("a", "from the second source"),
  "broken/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: [\n",

  ...chart("chart"),
  "chart/near.yaml": "{last: near, near: true}",
  "values/named.yaml": "{last: named, named: true}",
  "values/helm-variables.yaml": "{last: by name}",
  "values/text.txt": "{a,b}\\n=c\nnull\n",
  "layers/a/deep.yaml": "{last: deep}",
  "layers/b.yaml": "{last: b, top: b}",
  "layers/z.yaml": "{last: z, top: z}",

  ...chart("overridden"),
  "overridden/.argocd-source.yaml": "{path: plain, helm: {releaseName: all, parameters: [{name: a, value: all}]}}",
  "overridden/.argocd-source-overrides.yaml": json({
    helm: { parameters: [{ name: "b", value: "1" }], releaseName: null, valuesObject: { lost: null } },
  }),

  ...chart("both"),
  "both/kustomization.yaml": "resources: [a.yaml]",
  "both/a.yaml": configMap("by-kustomize"),

  "base/web.json": deployment,
  "base/kustomization.yaml": "resources: [web.json]",
  "overlay/kustomization.yaml": json({
    resources: ["../base"],
    namePrefix: "old-",
    commonAnnotations: { team: "old" },
    labels: [{ pairs: { tier: "old" } }],
    replicas: [{ name: "web", count: 2 }],
    images: ["a", "b", "c"].map((name) => ({ name, newName: `old/${name}`, newTag: "old" })),
    patches: [{ target: { kind: "Deployment" }, patch: "- {op: add, path: /spec/minReadySeconds, value: 1}" }],
  }),
  "component/kustomization.yaml": json({
    apiVersion: "kustomize.config.k8s.io/v1alpha1",
    kind: "Component",
    configMapGenerator: [{ name: "extra", literals: ["a=b"] }],
  }),
};

const parameters = (values, more = {}) => Object.entries(values).map(([name, value]) => ({ name, value, ...more }));

/** The sources of each Application, without their repoURL. */
export const RENDERED = {
  directory: [{ path: "plain" }],
  recurse: [{ path: "./plain/", directory: { recurse: true } }],
  filters: [{ path: "plain", directory: { recurse: true, include: "{*.yaml,*.json}", exclude: "{twice.*,a.yaml}" } }],
  duplicates: [{ path: "plain" }, { path: "second" }],
  "empty-settings": [{ path: "chart", directory: { recurse: false, jsonnet: {} }, kustomize: {} }],
  "kustomize-first": [{ path: "both" }],
  "helm-files": [
    {
      path: "chart",
      helm: {
        valueFiles: ["/values/named.yaml", "absent.yaml", "near.yaml"],
        ignoreMissingValueFiles: true,
        fileParameters: [{ name: "file.text", path: "../values/text.txt" }],
        values: "inline: yes",
      },
    },
  ],
  "helm-globs": [{ path: "chart", helm: { valueFiles: ["../layers/**/*.yaml"] } }],
  "helm-named-first": [{ path: "chart", helm: { valueFiles: ["../layers/z.yaml", "../layers/*.yaml"] } }],
  "helm-settings": [
    {
      path: "chart",
      helm: {
        releaseName: "other",
        namespace: "elsewhere",
        kubeVersion: "1.29.3",
        apiVersions: ["example.com/v1"],
        values: "lost: true",
        valuesObject: { last: "object", kept: null, number: 1000000 },
        parameters: [
          ...parameters({ count: "3", commas: "a,b\\,c", list: "{a,b}", "dotted\\.key": "true" }),
          ...parameters({ text: "3" }, { forceString: true }),
          ...parameters({ count: "4" }),
        ],
      },
    },
  ],
  "helm-variables": [
    {
      path: "chart",
      targetRevision: "main",
      helm: {
        valueFiles: ["../values/$ARGOCD_APP_NAME.yaml"],
        parameters: parameters({
          // biome-ignore lint/suspicious/noTemplateCurlyInString: Argo CD's own syntax.
          where: "${ARGOCD_APP_NAMESPACE}-$ARGOCD_APP_PROJECT_NAME",
          source: "$ARGOCD_APP_SOURCE_PATH@$ARGOCD_APP_SOURCE_TARGET_REVISION",
          others: "$$HOME $HOME $1a $ b$",
        }),
      },
    },
  ],
  "helm-ref": [{ path: "chart", helm: { valueFiles: ["$values/values/named.yaml"] } }, { ref: "values" }],
  overrides: [{ path: "overridden", helm: { valuesObject: { lost: true, stays: true } } }],
  "kustomize-settings": [
    {
      path: "overlay",
      kustomize: {
        namePrefix: "new-",
        nameSuffix: "-eu",
        namespace: "kustomize-settings",
        images: ["a:2", "b=*:2", "c=new/c:*", "d=host:5000/$ARGOCD_APP_NAME", `e@sha256:${"0".repeat(64)}`],
        replicas: [{ name: "web", count: "5" }],
        commonLabels: { name: "$ARGOCD_APP_NAME" },
        commonAnnotations: { team: "$ARGOCD_APP_NAME", url: "https://example.com" },
        forceCommonAnnotations: true,
        patches: [{ target: { kind: "Deployment" }, patch: "- {op: replace, path: /spec/minReadySeconds, value: 2}" }],
        components: ["../component", "../absent"],
        ignoreMissingComponents: true,
      },
    },
  ],
  "kustomize-labels": [
    {
      path: "overlay",
      kustomize: {
        commonLabels: { tier: "new" },
        labelWithoutSelector: true,
        labelIncludeTemplates: true,
        commonAnnotations: { name: "$ARGOCD_APP_NAME" },
        commonAnnotationsEnvsubst: true,
      },
    },
  ],
};

/** Sources that Argo CD cannot render, with what kubedelta says. */
export const REFUSED = {
  "no-folder": [[{ path: "absent" }], "has no folder absent"],
  "broken-file": [[{ path: "broken" }], "broken/a.yaml"],
  "no-values": [[{ path: "chart", helm: { valueFiles: ["absent.yaml"] } }], "chart/absent.yaml does not exist"],
  "no-match": [[{ path: "chart", helm: { valueFiles: ["absent/*.yaml"] } }], "chart/absent/*.yaml does not exist"],
  "values-outside": [[{ path: "chart", helm: { valueFiles: ["../../a.yaml"] } }], "leads out of the repository"],
  "two-tools": [[{ path: "both", helm: { releaseName: "a" }, kustomize: { namePrefix: "a" } }], "helm and kustomize"],
  "annotation-taken": [[{ path: "overlay", kustomize: { commonAnnotations: { team: "a" } } }], "sets team already"],
  "label-taken": [
    [{ path: "overlay", kustomize: { commonLabels: { tier: "a" }, labelWithoutSelector: true } }],
    "sets tier already",
  ],
};

export function sourceFields(sources, repoURL) {
  const placed = sources.map((source) => ({ repoURL, ...source }));
  return placed.length > 1 ? { sources: placed } : { source: placed[0] };
}
