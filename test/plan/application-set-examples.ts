// ApplicationSets whose outcome the real controller decides, and the repository and clusters that they read.

export const LOCAL = "https://kubernetes.default.svc";

export const FILES = {
  "teams/shop/web.yaml": "{}\n",
  "teams/Mail_Relay/deep/relay.yaml": "{}\n",
  "teams/draft/idea.yaml": "{}\n",
  "teams/.hidden/note.yaml": "{}\n",
  "envs/prod/config.yaml":
    "# Production\n---\nenv: prod\nsize: {max: 2000000, ratio: 0.5}\nzones: [a, b]\npublic: yes\n",
  "envs/test/eu/config.yaml": "env: test\nsize: {max: 3, ratio: 0.00001}\nzones: [c]\npublic: false\n---\nenv: no\n",
  "envs/old/config.yaml": "env: old\n",
  "envs/config.yaml": "env: top\n",
  "lists/regions.json": '[{"region": "north"}, {"region": "south"}]',
  "lists/charts.yaml": "charts:\n- {chart: redis, version: '1.0'}\n- {chart: nginx, version: '2.0'}\n",
  "lists/words.txt": "only words\n",
};

export const clusterSecret = (name, labels = {}, annotations = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: {
    name: name.toLowerCase().replace("_", "-"),
    namespace: "argocd",
    labels: { "argocd.argoproj.io/secret-type": "cluster", ...labels },
    annotations,
  },
  data: { name: btoa(name) },
  stringData: { server: `https://${name.toLowerCase()}.invalid`, config: '{"bearerToken": "hunter2"}' },
});

export const CLUSTERS = [
  clusterSecret("prod", { env: "prod" }, { "example.com/tier": "gold" }),
  clusterSecret("Test_EU", { env: "test" }),
];

/** The texts in `shows` end up in annotations of each Application. */
export function applicationSet(name, { id = "one", shows = [] as string[], metadata = {}, source = {}, ...spec }) {
  const annotations = Object.fromEntries(shows.map((text, index) => [`text-${index}`, `<${text}>`]));
  const template = {
    metadata: { name: `${name}-${id}`, annotations: { ...annotations, from: name }, ...metadata },
    spec: {
      project: "default",
      source: { repoURL: "https://git.example.com/other.git", path: "app", ...source },
      destination: { server: LOCAL, namespace: "apps" },
    },
  };
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name, namespace: "argocd" },
    spec: { template, ...spec },
  };
}

export const list = (...elements) => ({ list: { elements } });
export const matrix = (...generators) => ({ matrix: { generators } });
const merge = (mergeKeys, ...generators) => ({ merge: { mergeKeys, generators } });
const go = (spec) => ({ goTemplate: true, ...spec });
const strict = (spec) => go({ goTemplateOptions: ["missingkey=error"], ...spec });

const TEAMS = [{ path: "teams/draft", exclude: true }, { path: "teams/*" }];
const ENVS = [{ path: "envs/**/config.yaml" }, { path: "envs/old", exclude: true }];
const RICH = list({ name: "Feat/A_very.long--Branch", none: null, on: false, big: 12345678, map: { a: [1, "x"] } });

export function workingExamples(repoURL) {
  const git = (settings) => ({ git: { repoURL, revision: "HEAD", ...settings } });
  return {
    tags: {
      generators: [list({ id: "a", values: { x: "{{id}}" } }, { id: "b" })],
      id: "{{id}}",
      shows: ["{{ values.x }}", "{{absent}}", "{{}}", "{{.id}}", "$& {{id}}{{id}}"],
    },
    folders: go({
      generators: [git({ directories: TEAMS, values: { upper: "{{.path.basename | upper}}" } })],
      id: "{{.path.basenameNormalized}}",
      shows: ["{{.path}}", "{{index .path.segments 1}}", "{{.values.upper}}", '{{index .values "absent"}}'],
    }),
    "folder-tags": {
      generators: [
        git({ directories: [{ path: "*/[^a-z]?*/**" }], pathParamPrefix: "p", values: { v: "{{p.path}}" } }),
      ],
      shows: ["{{p.path}}", "{{p.path[1]}}", "{{p.path.basename}}", "{{path}}", "{{values.v}}"],
    },
    files: go({
      generators: [git({ files: ENVS })],
      id: "{{.env}}",
      shows: ["{{toJson .}}", "{{.size.max}} {{.size.ratio}} {{.public}}"],
    }),
    "file-tags": {
      generators: [git({ files: ENVS })],
      id: "{{env}}",
      shows: ["{{size.max}} {{size.ratio}} {{zones.0}} {{public}}", "{{path}} {{path[1]}} {{path.filenameNormalized}}"],
    },
    "file-of-many": go({
      generators: [git({ files: [{ path: "*.json" }], pathParamPrefix: "p" })],
      id: "{{.region}}",
      shows: ["{{.p}}"],
    }),
    clusters: go({
      generators: [{ clusters: { values: { url: "{{.server}}/x" } } }],
      id: "{{.nameNormalized}}",
      shows: ["{{toJson .}}", "{{.metadata.labels.env}}", "{{.metadata.labels.absent}}"],
    }),
    "selected-clusters": strict({
      generators: [{ clusters: { selector: { matchExpressions: [{ key: "env", operator: "Exists" }] } } }],
      id: "{{.nameNormalized}}",
      shows: ['{{index .metadata.labels "env"}}', '{{index .metadata.labels "absent"}}'],
    }),
    "cluster-tags": {
      generators: [
        { clusters: {}, selector: { matchExpressions: [{ key: "name", operator: "NotIn", values: ["Test_EU"] }] } },
      ],
      id: "{{name}}",
      shows: ["{{server}} {{project}} {{metadata.labels.env}} {{metadata.annotations.example.com/tier}}"],
    },
    "flat-list": go({
      generators: [
        { clusters: { flatList: true, selector: { matchLabels: { env: "prod" } }, values: { n: "{{.name}}" } } },
      ],
      shows: ["{{range .clusters}}{{.name}} {{.values.n}}{{end}}"],
    }),
    functions: go({
      generators: [RICH],
      shows: [
        "{{normalize .name}} {{.name | normalize | upper}}",
        "{{slugify .name}} {{.name | slugify 11}} {{slugify 10 .name | upper}} {{(slugify 3 (lower .name))}}",
        "{{.name | slugify 14 false}} {{slugify 7 false .name}}",
        '{{toYaml .map}} {{(fromYaml "a: 1").a}} {{fromYamlArray "[a, b]"}}',
        "{{.big}} {{.on}} {{.none}} {{.absent}} {{.absent.deeper}} {{.map}}",
        '{{default "d" .absent.deeper}} {{dig "map" "b" "d" .}} {{if .absent.deeper}}x{{else}}y{{end}}',
        ' {{- /* it\'s .a.b }} */ -}} {{"{{.a.b}} normalize"}} {{`}} "`}} {{1.5}} ü',
      ],
    }),
    "strict-fields": strict({
      generators: [RICH],
      shows: [
        "{{range $index, $item := .map.a}}{{$index}}{{$item}}{{$.on}}{{end}}",
        '{{with $map := .map}}{{len $map.a}}{{len .a}}{{end}} {{.none}} {{default "d" .none}} {{.on | not}}',
        '{{if hasKey . "absent"}}{{.absent}}{{end}} {{$v := semver "1.2.3"}}{{$v.Minor}} {{(split "/" .name)._1}}',
      ],
    }),
    matrix: strict({
      generators: [
        matrix(git({ files: ENVS }), {
          clusters: { selector: { matchLabels: { env: "{{.env}}" } }, values: { own: "{{.name | upper}}" } },
        }),
      ],
      id: "{{.env}}",
      shows: ["{{.name}} {{.values.own}} {{.path.path}}"],
    }),
    "matrix-files": go({
      generators: [matrix(list({ dir: "prod", size: { max: 0 } }), git({ files: [{ path: "envs/{{.dir}}/*.yaml" }] }))],
      shows: ["{{.size}}"],
    }),
    "elements-yaml": strict({
      generators: [
        matrix(git({ files: [{ path: "lists/charts.yaml" }] }), {
          list: { elements: [], elementsYaml: "{{.charts | toJson}}" },
        }),
      ],
      id: "{{.chart}}",
      shows: ["{{.version}}"],
    }),
    nested: {
      generators: [
        matrix(list({ a: "1" }, { a: "2" }), {
          ...matrix(list({ b: "x{{a}}" }, { b: "y" }), list({ c: "{{a}}{{b}}" })),
          selector: { matchExpressions: [{ key: "c", operator: "NotIn", values: ["2y"] }] },
        }),
      ],
      id: "{{c}}",
    },
    merge: go({
      generators: [
        merge(
          ["id"],
          list({ id: "a", deep: { x: 1, y: 2 }, items: [1], text: "t" }, { id: "b" }),
          list({ id: "a", deep: { y: 3 }, items: [], text: "" }, { id: "c" }),
        ),
      ],
      id: "{{.id}}",
      shows: ["{{toJson .}}"],
    }),
    "own-template": {
      generators: [
        list({ id: "a" }),
        {
          list: {
            elements: [{ id: "b" }],
            template: {
              metadata: { labels: { own: "{{id}}" } },
              spec: { project: "", source: { path: "own" }, destination: {} },
            },
          },
        },
      ],
      id: "{{id}}",
      metadata: { labels: { own: "no", "key-{{id}}": "yes" }, namespace: "elsewhere" },
    },
    patch: go({
      generators: [list({ id: "a", auto: true }, { id: "b", auto: false })],
      id: "{{.id}}",
      source: { helm: { valueFiles: ["one.yaml"], valuesObject: { "{{.id}}": ["{{.auto}}", 1], gone: null } } },
      templatePatch: `{{if .auto}}
metadata: {finalizers: [example.com/mine]}
spec:
  project: other
  syncPolicy: {automated: {prune: true}}
  destination: {namespace: null}
  source: {helm: {valueFiles: [two.yaml]}}
{{end}}`,
    }),
    preserved: { generators: [list({ a: "1" })], syncPolicy: { preserveResourcesOnDeletion: true } },
    "own-finalizer": { generators: [list({ a: "1" })], metadata: { finalizers: ["example.com/mine"] } },
    "no-parameters": go({ generators: [list({})], shows: ["{{.a}}"] }),
  };
}

/** Each with what our message says. */
export function failingExamples(repoURL) {
  const one = list({ a: "1" });
  return {
    "missing-key": [
      strict({ generators: [RICH], shows: ["{{.map.absent | quote}}"] }),
      "evaluated: map has no entry for key absent",
    ],
    "helm-function": [go({ generators: [one], shows: ['{{required "x" .a}}'] }), "have no function required"],
    "old-syntax": [
      go({ generators: [one], shows: ["{{server}}"] }),
      "{{server}} cannot be evaluated: a function is not defined",
    ],
    "same-name": [{ generators: [list({ a: "1" }, { a: "2" })] }, "two Applications the name same-name-one"],
    "no-string": [{ generators: [list({ replicas: 1 })] }, "replicas in a list generator is not a string"],
    clash: [{ generators: [matrix(one, list({ a: "2" }))] }, "different values for a"],
    three: [{ generators: [matrix(one, one, one)] }, "exactly two generators"],
    "same-key": [{ generators: [merge(["a"], one, list({ a: "1" }, { a: "1" }))] }, "the same a twice"],
    "no-map": [
      { generators: [{ git: { repoURL, revision: "HEAD", files: [{ path: "lists/*.txt" }] } }] },
      "lists/words.txt must hold a map",
    ],
  };
}
