apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kubedelta-state
  namespace: kubedelta
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
