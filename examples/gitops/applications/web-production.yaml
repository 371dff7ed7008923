apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web-production
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
    path: apps/web/production
  destination:
    name: production
    namespace: shop
  syncPolicy:
    automated: { prune: true }
