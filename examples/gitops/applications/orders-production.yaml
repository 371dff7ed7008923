apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: orders-production
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
    path: apps/orders/production
  destination:
    name: production
    namespace: shop
  syncPolicy:
    automated: { prune: true }
