apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
    path: applications
  destination:
    name: in-cluster
    namespace: argocd
  syncPolicy:
    automated: { prune: true }
