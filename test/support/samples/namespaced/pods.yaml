apiVersion: v1
kind: Pod
metadata: { name: plain, labels: { app: plain } }
spec:
  containers:
    - { name: app, image: "example.com/app:1.0" }
---
apiVersion: v1
kind: Pod
metadata:
  name: rich
  labels: { app: rich, tier: web, revision: r1 }
  annotations: { example.com/owner: shop }
spec:
  activeDeadlineSeconds: 3600
  automountServiceAccountToken: false
  dnsPolicy: ClusterFirst
  dnsConfig:
    nameservers: [192.0.2.53]
    searches: [example.com]
    options: [{ name: ndots, value: "2" }]
  hostAliases: [{ ip: 192.0.2.10, hostnames: [db.example.com] }]
  hostname: rich
  subdomain: shop
  imagePullSecrets: [{ name: registry }]
  nodeSelector: { disk: ssd }
  os: { name: linux }
  readinessGates: [{ conditionType: example.com/ready }]
  resourceClaims: [{ name: gpu, resourceClaimTemplateName: gpu }]
  restartPolicy: OnFailure
  serviceAccountName: web
  terminationGracePeriodSeconds: 45
  securityContext:
    runAsUser: 1000
    runAsNonRoot: true
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    seccompProfile: { type: RuntimeDefault }
    sysctls: [{ name: net.ipv4.tcp_syncookies, value: "1" }]
  tolerations:
    - { key: dedicated, operator: Equal, value: web, effect: NoSchedule }
    - { key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 60 }
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{ key: zone, operator: In, values: [a, b] }]
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 10
          preference:
            matchExpressions: [{ key: spot, operator: DoesNotExist }]
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - { topologyKey: zone, labelSelector: { matchLabels: { app: cache } } }
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 50
          podAffinityTerm: { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: rich } } }
  topologySpreadConstraints:
    - { maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: { matchLabels: { app: rich } } }
  initContainers:
    - { name: migrate, image: "example.com/migrate:2", command: [migrate], args: [--up] }
    - name: proxy
      image: example.com/proxy
      restartPolicy: Always
      readinessProbe: { tcpSocket: { port: 15000 } }
  containers:
    - name: app
      image: example.com/app:1.0
      workingDir: /srv
      ports:
        - { name: http, containerPort: 8080 }
        - { name: dns, containerPort: 5353, protocol: UDP, hostPort: 5353 }
      env:
        - { name: MODE, value: production }
        - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
        - { name: MEMORY, valueFrom: { resourceFieldRef: { resource: limits.memory, divisor: 1Mi } } }
        - { name: COLOUR, valueFrom: { configMapKeyRef: { name: settings, key: colour, optional: true } } }
        - { name: TOKEN, valueFrom: { secretKeyRef: { name: credentials, key: token } } }
      envFrom:
        - { prefix: APP_, configMapRef: { name: settings } }
        - { secretRef: { name: credentials } }
      resources:
        requests: { cpu: 100m, memory: 64Mi }
        limits: { cpu: "1", memory: 128Mi }
        claims: [{ name: gpu }]
      resizePolicy: [{ resourceName: cpu, restartPolicy: NotRequired }]
      livenessProbe:
        httpGet: { path: /healthz, port: http, httpHeaders: [{ name: X-Probe, value: live }] }
        initialDelaySeconds: 5
      readinessProbe: { exec: { command: [ready] }, periodSeconds: 3 }
      startupProbe: { grpc: { port: 9090 }, failureThreshold: 30 }
      lifecycle:
        postStart: { exec: { command: [warm] } }
        preStop: { sleep: { seconds: 5 } }
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { add: [NET_BIND_SERVICE], drop: [ALL] }
      volumeMounts:
        - { name: scratch, mountPath: /tmp }
        - { name: settings, mountPath: /etc/app/app.conf, subPath: app.conf, readOnly: true }
      volumeDevices: [{ name: data, devicePath: /dev/data }]
  volumes:
    - { name: scratch, emptyDir: { medium: Memory, sizeLimit: 1Gi } }
    - { name: settings, configMap: { name: settings, items: [{ key: app.conf, path: app.conf, mode: 256 }] } }
    - { name: credentials, secret: { secretName: credentials, defaultMode: 288 } }
    - { name: data, persistentVolumeClaim: { claimName: data } }
    - { name: logs, hostPath: { path: /var/log, type: Directory } }
    - { name: shared, nfs: { server: nfs.example.com, path: /shared } }
    - { name: vault, csi: { driver: vault.example.com, volumeAttributes: { role: web } } }
    - name: about
      downwardAPI:
        items: [{ path: labels, fieldRef: { fieldPath: metadata.labels } }]
    - name: bundle
      projected:
        sources:
          - serviceAccountToken: { path: token, audience: vault }
          - configMap: { name: settings }
          - secret: { name: credentials, items: [{ key: token, path: secret }] }
    - name: cache
      ephemeral:
        volumeClaimTemplate:
          metadata: { labels: { use: cache } }
          spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: Pod
metadata:
  name: gated
  labels: { app: gated, revision: r1, tenant: a }
  annotations: { container.apparmor.security.beta.kubernetes.io/app: runtime/default }
spec:
  schedulingGates: [{ name: example.com/quota }, { name: example.com/approval }]
  nodeSelector: { disk: ssd }
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: zone
          labelSelector: { matchLabels: { app: gated } }
          matchLabelKeys: [revision]
          mismatchLabelKeys: [tenant]
  topologySpreadConstraints:
    - maxSkew: 2
      topologyKey: zone
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: { matchLabels: { app: gated } }
      matchLabelKeys: [revision]
  containers:
    - { name: app, image: "example.com/app:latest", resources: { limits: { cpu: 500m, memory: 256Mi } } }
---
apiVersion: v1
kind: PodTemplate
metadata: { name: worker }
template:
  metadata: { labels: { app: worker } }
  spec:
    hostNetwork: true
    containers:
      - { name: worker, image: "example.com/worker:1", ports: [{ containerPort: 9000 }] }
