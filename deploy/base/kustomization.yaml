apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - rbac.yaml
  - deployment.yaml
  - service.yaml
configMapGenerator:
  - name: kubedelta
    namespace: kubedelta
    files:
      - kubedelta.yaml
