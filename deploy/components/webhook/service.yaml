apiVersion: v1
kind: Service
metadata:
  name: kubedelta-webhook
  namespace: kubedelta
  labels:
    app.kubernetes.io/name: kubedelta-webhook
spec:
  selector:
    app.kubernetes.io/name: kubedelta-webhook
  ports:
    - name: http
      port: 8080
      targetPort: http
    - name: https
      port: 443
      targetPort: https
