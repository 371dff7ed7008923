# One binding for each namespace to heal. Whoever can write a workload can mount any Secret beside it,
# so a ClusterRoleBinding would hand over the whole cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubedelta-heal
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubedelta-heal
subjects:
  - kind: ServiceAccount
    name: kubedelta
    namespace: kubedelta
