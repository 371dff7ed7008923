apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - claim.yaml
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: kubedelta
        namespace: kubedelta
      spec:
        # The old Pod must go first, since one node at a time can mount the claim.
        strategy:
          rollingUpdate:
            maxSurge: 0
            maxUnavailable: 1
        template:
          spec:
            volumes:
              - name: state
                emptyDir: null
                persistentVolumeClaim:
                  claimName: kubedelta-state
