import { CHART_YAML, configMap } from "./support.js";

export const PASSWORD = "correct-horse-battery";

export const crd = (group: string, kind: string, moreFields = "") => `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${kind.toLowerCase()}s.${group}
spec:
  group: ${group}
  names: {kind: ${kind}, plural: ${kind.toLowerCase()}s}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {size: {type: integer}, colour: {type: string}, note: {type: string}${moreFields}}
`;

/** A chart with one of each thing that Helm treats in its own way. */
export const shopChart = (group: string) => ({
  "chart/Chart.yaml": CHART_YAML,
  "chart/values.yaml": "image: web:1\ndebug: true\nwidget: {size: 1, colour: red, note: old}\npassword: unset\n",
  "chart/crds/widget.yaml": crd(group, "Widget"),
  "chart/templates/widget.yaml": `apiVersion: ${group}/v1
kind: Widget
metadata:
  name: web
spec: {{ toJson .Values.widget }}
`,
  "chart/templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    blank:
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: {{ .Values.image }}
          resources: {limits: {cpu: 1000m}}
          env:
            - {name: SERVER, value: {{ .Capabilities.KubeVersion.Version }} }
            - {name: OLD_HPA, value: "{{ .Capabilities.APIVersions.Has "autoscaling/v1/HorizontalPodAutoscaler" }}"}
            {{- if .Values.debug }}
            - {name: DEBUG, value: "1"}
            {{- end }}
`,
  "chart/templates/secret.yaml":
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: {{ .Values.password }}\n",
  "chart/templates/extra.yaml": [
    configMap("extra"),
    configMap("kept", "{}", "annotations: {helm.sh/resource-policy: keep}"),
    "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: {{ .Release.Namespace }}\n",
  ].join("---\n"),
  "chart/templates/hook.yaml": configMap("hook", "{}", "annotations: {helm.sh/hook: post-install}"),
});
