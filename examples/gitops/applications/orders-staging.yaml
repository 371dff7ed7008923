apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: orders-staging
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
    path: apps/orders/staging
  destination:
    name: staging
    namespace: shop
  syncPolicy:
    automated: { prune: true }
