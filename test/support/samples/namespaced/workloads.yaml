apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: { app: web, app.kubernetes.io/part-of: shop }
  annotations: { example.com/owner: shop }
spec:
  replicas: 3
  minReadySeconds: 5
  revisionHistoryLimit: 4
  selector: { matchLabels: { app: web } }
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 10% } }
  template:
    metadata:
      labels: { app: web, tier: front }
      annotations: { example.com/scrape: "true" }
    spec:
      serviceAccountName: web
      nodeSelector: { disk: ssd }
      tolerations: [{ key: dedicated, operator: Exists }]
      securityContext: { runAsNonRoot: true }
      initContainers:
        - { name: migrate, image: "example.com/migrate:2" }
      containers:
        - name: web
          image: example.com/web:1.4
          args: [--port, "8080"]
          ports: [{ name: http, containerPort: 8080 }, { name: metrics, containerPort: 9090 }]
          env:
            - { name: MODE, value: production }
            - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
          resources: { requests: { cpu: 100m, memory: 64Mi }, limits: { memory: 128Mi } }
          readinessProbe: { httpGet: { path: /ready, port: http } }
          livenessProbe: { tcpSocket: { port: 8080 } }
          volumeMounts: [{ name: settings, mountPath: /etc/web }, { name: scratch, mountPath: /tmp }]
        - { name: logs, image: example.com/logs }
      volumes:
        - { name: settings, configMap: { name: settings } }
        - { name: scratch, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: single }
spec:
  strategy: { type: Recreate }
  selector:
    matchExpressions: [{ key: app, operator: In, values: [single, solo] }]
  template:
    metadata: { labels: { app: single } }
    spec:
      containers: [{ name: app, image: "example.com/app:1" }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  serviceName: db
  replicas: 2
  podManagementPolicy: Parallel
  ordinals: { start: 1 }
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 1 } }
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Retain }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers:
        - name: db
          image: example.com/db:16
          ports: [{ name: sql, containerPort: 5432 }]
          volumeMounts: [{ name: data, mountPath: /var/lib/db }]
  volumeClaimTemplates:
    - metadata: { name: data, labels: { app: db } }
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: fast
        resources: { requests: { storage: 10Gi } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: queue }
spec:
  updateStrategy: { type: OnDelete }
  selector: { matchLabels: { app: queue } }
  template:
    metadata: { labels: { app: queue } }
    spec:
      containers: [{ name: queue, image: "example.com/queue:3" }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  updateStrategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 2 } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      hostPID: true
      tolerations: [{ operator: Exists }]
      containers:
        - name: agent
          image: example.com/agent:5
          securityContext: { privileged: true }
          resources: { limits: { memory: 200Mi } }
          volumeMounts: [{ name: logs, mountPath: /logs, mountPropagation: HostToContainer }]
      volumes: [{ name: logs, hostPath: { path: /var/log } }]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: workers }
spec:
  replicas: 2
  selector: { matchLabels: { app: workers } }
  template:
    metadata: { labels: { app: workers } }
    spec:
      containers: [{ name: worker, image: "example.com/worker:1" }]
---
apiVersion: v1
kind: ReplicationController
metadata: { name: legacy }
spec:
  replicas: 2
  selector: { app: legacy }
  template:
    metadata: { labels: { app: legacy } }
    spec:
      containers: [{ name: app, image: "example.com/legacy:1" }]
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: { name: revision }
revision: 1
data: { spec: { replicas: 1 } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: once }
spec:
  backoffLimit: 2
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: task, image: "example.com/task:1", command: [run] }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: indexed, labels: { app: indexed } }
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 900
  successPolicy: { rules: [{ succeededIndexes: 0-1 }] }
  podFailurePolicy:
    rules:
      - { action: FailJob, onExitCodes: { containerName: task, operator: In, values: [42] } }
      - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
  template:
    metadata: { labels: { app: indexed } }
    spec:
      restartPolicy: Never
      containers: [{ name: task, image: "example.com/task:1" }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: suspended }
spec:
  suspend: true
  manualSelector: true
  managedBy: example.com/queue
  selector: { matchLabels: { run: suspended } }
  template:
    metadata: { labels: { run: suspended } }
    spec:
      restartPolicy: OnFailure
      nodeSelector: { pool: batch }
      containers: [{ name: task, image: "example.com/task:1" }]
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: nightly }
spec:
  schedule: 30 2 * * *
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 2
  jobTemplate:
    metadata: { labels: { app: nightly } }
    spec:
      backoffLimit: 1
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{ name: backup, image: "example.com/backup:1", env: [{ name: TARGET, value: archive }] }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - { type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } } }
    - { type: Pods, pods: { metric: { name: requests }, target: { type: AverageValue, averageValue: "100" } } }
    - { type: External, external: { metric: { name: backlog }, target: { type: Value, value: 1k } } }
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 120
      policies: [{ type: Percent, value: 50, periodSeconds: 60 }]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: simple }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: single }
  maxReplicas: 5
  targetCPUUtilizationPercentage: 60
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  minAvailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app: web } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: db }
spec:
  maxUnavailable: 25%
  selector: { matchLabels: { app: db } }
