apiVersion: v1
kind: ConfigMap
metadata: { name: settings, labels: { app: web } }
data:
  colour: green
  app.conf: |
    listen 8080
    workers 4
binaryData: { logo.bin: AAECAw== }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: frozen }
immutable: true
data: { colour: blue }
binaryData: { logo.bin: AAECAw== }
---
apiVersion: v1
kind: Secret
metadata: { name: credentials }
data: { token: c2FtcGxl }
stringData: { user: sample }
---
apiVersion: v1
kind: Secret
metadata: { name: frozen }
immutable: true
data: { token: c2FtcGxl }
---
apiVersion: v1
kind: Secret
metadata: { name: tls }
type: kubernetes.io/tls
stringData: { tls.crt: not a certificate, tls.key: not a key }
---
apiVersion: v1
kind: Secret
metadata: { name: registry }
type: kubernetes.io/dockerconfigjson
stringData: { .dockerconfigjson: '{"auths":{}}' }
---
apiVersion: v1
kind: Secret
metadata: { name: login }
type: kubernetes.io/basic-auth
stringData: { username: sample }
---
apiVersion: v1
kind: Secret
metadata: { name: ssh }
type: kubernetes.io/ssh-auth
stringData: { ssh-privatekey: not a key }
---
apiVersion: v1
kind: Secret
metadata: { name: account, annotations: { kubernetes.io/service-account.name: web } }
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: web }
automountServiceAccountToken: false
imagePullSecrets: [{ name: registry }]
secrets: [{ name: account }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: widgets }
rules:
  - { apiGroups: [nothing.example.com], resources: [widgets], verbs: [get, list] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [settings], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: widgets }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: widgets }
subjects: [{ kind: ServiceAccount, name: web }, { kind: User, name: nobody }]
---
apiVersion: v1
kind: LimitRange
metadata: { name: limits }
spec:
  limits:
    - { type: Container, default: { ephemeral-storage: 2Gi }, defaultRequest: { ephemeral-storage: 1Gi } }
    - { type: PersistentVolumeClaim, min: { storage: "1" }, max: { storage: 1Ei } }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: quota }
spec:
  hard: { pods: "1000", requests.cpu: "500", limits.memory: 1Ti }
  scopes: [NotTerminating]
  scopeSelector:
    matchExpressions: [{ scopeName: PriorityClass, operator: In, values: [nothing] }]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: { name: leader }
spec:
  holderIdentity: web-0
  leaseDurationSeconds: 15
  leaseTransitions: 2
  renewTime: "2025-01-02T03:04:05.000000Z"
---
apiVersion: v1
kind: Event
metadata: { name: pulled }
involvedObject: { apiVersion: v1, kind: Pod, name: plain }
reason: Pulled
message: The image is present
type: Normal
count: 2
source: { component: sample }
firstTimestamp: "2025-01-02T03:04:05Z"
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: { name: scaled }
eventTime: "2025-01-02T03:04:05.000000Z"
regarding: { apiVersion: apps/v1, kind: Deployment, name: web }
action: Scale
reason: Scaled
note: Now at three replicas
type: Normal
reportingController: example.com/sample
reportingInstance: sample-0
