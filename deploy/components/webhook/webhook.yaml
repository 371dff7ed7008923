apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubedelta
webhooks:
  - name: crd-upgrades.kubedelta.local
    admissionReviewVersions: [v1]
    sideEffects: None
    # A webhook that is down never blocks an update.
    failurePolicy: Ignore
    timeoutSeconds: 10
    rules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [customresourcedefinitions]
        operations: [UPDATE]
    # caBundle is set when the certificate is made: see docs/guides/running-in-a-cluster.md.
    clientConfig:
      service:
        name: kubedelta-webhook
        namespace: kubedelta
        path: /validate
