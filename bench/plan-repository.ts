import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { dump } from "js-yaml";

const URL = "https://git.example.com/platform.git";
export const OBJECTS_PER_APPLICATION = 10;

const HELPERS = `{{- define "labels" -}}
app.kubernetes.io/name: {{ .Release.Name }}
app.kubernetes.io/part-of: {{ .Values.platform }}
{{- end }}
`;

const head = (apiVersion: string, kind: string, suffix: string): string => `---
apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  name: {{ $.Release.Name }}${suffix}
  labels:
    {{- include "labels" $ | nindent 4 }}
`;

const WORKLOADS = `{{- range $role := list "web" "worker" }}
${head("apps/v1", "Deployment", "-{{ $role }}")}spec:
  replicas: {{ $.Values.replicas }}
  selector:
    matchLabels:
      app: {{ $.Release.Name }}-{{ $role }}
  template:
    metadata:
      labels:
        app: {{ $.Release.Name }}-{{ $role }}
    spec:
      containers:
        - name: main
          image: example.com/{{ $.Release.Name }}:{{ $.Values.tag }}
          ports:
            - containerPort: 8080
          resources:
            {{- toYaml $.Values.resources | nindent 12 }}
${head("v1", "Service", "-{{ $role }}")}spec:
  selector:
    app: {{ $.Release.Name }}-{{ $role }}
  ports:
    - port: 80
      targetPort: 8080
${head("v1", "ServiceAccount", "-{{ $role }}")}${head("v1", "ConfigMap", "-{{ $role }}")}data:
  role: {{ $role }}
${head("policy/v1", "PodDisruptionBudget", "-{{ $role }}")}spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: {{ $.Release.Name }}-{{ $role }}
{{- end }}
`;

export function put(folder: string, path: string, content: string | object): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), typeof content === "string" ? content : dump(content));
}

export function git(folder: string, ...args: string[]): void {
  const settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"];
  execFileSync("git", [...settings, ...args], { cwd: folder, stdio: "ignore" });
}

export function chartValues(platform: string): object {
  return { platform, replicas: 2, resources: { requests: { cpu: "100m", memory: "128Mi" } } };
}

function application(name: string, source: object): object {
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace: "argocd" },
    spec: {
      project: "default",
      source: { repoURL: URL, ...source },
      destination: { name: "in-cluster", namespace: name },
    },
  };
}

/** A committed app of apps, whose Applications share one chart and each have a values file. */
export function makeRepository(folder: string, applications: number): void {
  put(folder, "chart/Chart.yaml", { apiVersion: "v2", name: "app", version: "1.0.0" });
  put(folder, "chart/values.yaml", chartValues("shop"));
  put(folder, "chart/templates/_helpers.tpl", HELPERS);
  put(folder, "chart/templates/workloads.yaml", WORKLOADS);
  put(folder, "bootstrap/root.yaml", application("root", { path: "applications" }));
  for (let index = 0; index < applications; index++) {
    const name = `app-${index}`;
    const helm = { valueFiles: [`/values/${name}.yaml`] };
    put(folder, `applications/${name}.yaml`, application(name, { path: "chart", helm }));
    put(folder, `values/${name}.yaml`, { tag: "v1" });
  }
  git(folder, "init", "--initial-branch=main");
  git(folder, "remote", "add", "origin", URL);
  git(folder, "add", "--all");
  git(folder, "commit", "--message=Deploy");
}
