# Apart from the watcher, so that it holds no credentials and has replicas of its own.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubedelta-webhook
  namespace: kubedelta
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: kubedelta-webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubedelta-webhook
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: kubedelta-webhook
      containers:
        - name: kubedelta
          image: kubedelta:0.1.0
          args:
            - serve
            - --webhook-only
            - --webhook-listen=:8443
            - --webhook-cert=/run/kubedelta/tls/tls.crt
            - --webhook-key=/run/kubedelta/tls/tls.key
            - --config=/etc/kubedelta/kubedelta.yaml
            - --approvals=/etc/kubedelta/kubedelta-approvals.yaml
            - --listen=:8080
            - --token-file=/run/kubedelta/token/token
            - --allow-host=kubedelta-webhook.kubedelta.svc
          ports:
            - name: https
              containerPort: 8443
            - name: http
              containerPort: 8080
          # The API server may still call a Pod that has just left the Service.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "10"]
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 10
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
            limits:
              memory: 1Gi
          volumeMounts:
            - name: config
              mountPath: /etc/kubedelta
              readOnly: true
            - name: token
              mountPath: /run/kubedelta/token
              readOnly: true
            - name: tls
              mountPath: /run/kubedelta/tls
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: kubedelta-webhook
        - name: token
          secret:
            secretName: kubedelta-token
        - name: tls
          secret:
            secretName: kubedelta-webhook-tls
