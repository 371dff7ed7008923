- id: kubedelta-lint
  name: kubedelta lint
  description: Finds values that the Kubernetes API server erases or respells, misspelt fields and duplicate list keys
  language: node
  entry: kubedelta lint --ignore-missing-schemas
  types: [yaml]
  exclude: (^|/)(kustomization|kubedelta|kubedelta-approvals|\.[^/]+)\.ya?ml$
  # One run sees all files, so that a CRD describes the resources beside it.
  require_serial: true
