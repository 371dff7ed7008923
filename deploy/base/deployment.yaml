apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubedelta
  namespace: kubedelta
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kubedelta
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubedelta
    spec:
      serviceAccountName: kubedelta
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: kubedelta
          image: kubedelta:0.1.0
          args:
            - serve
            - --config=/etc/kubedelta/kubedelta.yaml
            - --listen=:8080
            - --token-file=/run/kubedelta/token/token
            - --allow-host=kubedelta.kubedelta.svc
            - --state-dir=/var/lib/kubedelta
          ports:
            - name: http
              containerPort: 8080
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
              memory: 256Mi
            limits:
              memory: 1Gi
          volumeMounts:
            - name: config
              mountPath: /etc/kubedelta
              readOnly: true
            - name: token
              mountPath: /run/kubedelta/token
              readOnly: true
            - name: tmp
              mountPath: /tmp
            - name: state
              mountPath: /var/lib/kubedelta
      volumes:
        - name: config
          configMap:
            name: kubedelta
        # Made by hand, so that no token is in git: see docs/guides/running-in-a-cluster.md.
        - name: token
          secret:
            secretName: kubedelta-token
        # It outlasts the container. deploy/components/persistent makes it outlast the Pod.
        - name: state
          emptyDir: {}
        # Checkouts, and Helm's cache.
        - name: tmp
          emptyDir:
            sizeLimit: 2Gi
