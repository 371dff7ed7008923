apiVersion: v1
kind: Service
metadata:
  name: kubedelta
  namespace: kubedelta
  labels:
    app.kubernetes.io/name: kubedelta
spec:
  selector:
    app.kubernetes.io/name: kubedelta
  ports:
    - name: http
      port: 8080
      targetPort: http
