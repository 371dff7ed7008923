apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - deployment.yaml
  - service.yaml
  - webhook.yaml
configMapGenerator:
  - name: kubedelta-webhook
    namespace: kubedelta
    files:
      - kubedelta.yaml
      - kubedelta-approvals.yaml
    options:
      # The webhook reads the files anew for each review, so an approval needs no restart.
      disableNameSuffixHash: true
