# No delete, and no Secrets, roles or CRDs. Add the kinds that your sources hold.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubedelta-heal
rules:
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts, services]
    verbs: [create, patch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [create, patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [create, patch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [create, patch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [create, patch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubedelta-lease
  namespace: kubedelta
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubedelta-lease
  namespace: kubedelta
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kubedelta-lease
subjects:
  - kind: ServiceAccount
    name: kubedelta
    namespace: kubedelta
