apiVersion: v1
kind: Namespace
metadata: { name: sample, labels: { team: shop } }
---
apiVersion: v1
kind: Node
metadata: { name: node, labels: { zone: a } }
spec:
  podCIDR: 192.0.2.0/24
  podCIDRs: [192.0.2.0/24]
  providerID: example://node
  unschedulable: true
  taints: [{ key: dedicated, value: web, effect: NoSchedule }]
---
apiVersion: v1
kind: Node
metadata: { name: bare }
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: { name: sandbox }
handler: sandbox
overhead: { podFixed: { cpu: 50m, memory: 32Mi } }
scheduling:
  nodeSelector: { sandbox: "true" }
  tolerations: [{ key: sandbox, operator: Exists, effect: NoSchedule }]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: urgent }
value: 1000
preemptionPolicy: Never
description: Ahead of the queue
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: edge }
spec:
  controller: example.com/edge
  parameters: { apiGroup: example.com, kind: Edge, name: edge }
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: { name: "2001:db8::1" }
spec:
  parentRef: { group: example.com, resource: gateways, namespace: nowhere, name: edge }
---
# Inside the test server's own range, so that it adds no address to allocate.
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: { name: inner }
spec: { cidrs: [10.96.250.0/24] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: widgets }
rules:
  - { apiGroups: [nothing.example.com], resources: [widgets, widgets/status], verbs: [get, watch] }
  - { nonResourceURLs: [/nothing], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: aggregated }
aggregationRule:
  clusterRoleSelectors: [{ matchLabels: { example.com/aggregate: "true" } }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: widgets }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets }
subjects: [{ kind: ServiceAccount, name: web, namespace: nowhere }, { kind: Group, name: nobody }]
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: { name: client }
spec:
  signerName: example.com/sample
  expirationSeconds: 3600
  usages: [digital signature, client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlITU1ITUNBUUF3RVRFUE1BMEdBMVVFQXd3R2MyRnRjR3hsTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowRApBUWNEUWdBRUZGQUJYVWxSUURIZDBlblFpMEU1MGZyTlJVZlphN0FhSTVjWWdLNTEvWWhFbkxwMUJ2K2l2OFl1Cm4wRXhiSVFPaHEreVZmeFBkVVJ2VDMzSFJEK2lWYUFBTUFvR0NDcUdTTTQ5QkFNQ0Ewa0FNRVlDSVFEZmUrV04KNGpvK3FpM3BNUHpkLzdwY01jSnpGQ1hIQS9HVXJPenppOXh3RGdJaEFLMTAxTVBMWFpEOHFNR3hucEcrelpJWAp4TDUweVY3QWRtYnBHNE9vWmtkbwotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
