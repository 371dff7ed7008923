apiVersion: v1
kind: PersistentVolume
metadata: { name: csi }
spec:
  capacity: { storage: 10Gi }
  accessModes: [ReadWriteOnce]
  storageClassName: fast
  persistentVolumeReclaimPolicy: Delete
  mountOptions: [noatime]
  claimRef: { namespace: nowhere, name: data }
  csi: { driver: disk.example.com, volumeHandle: disk-1, fsType: ext4, volumeAttributes: { tier: fast } }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: local }
spec:
  capacity: { storage: 100Gi }
  accessModes: [ReadWriteOnce]
  volumeMode: Block
  local: { path: /dev/disk1 }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [node-a] }]
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: nfs }
spec:
  capacity: { storage: 1Ti }
  accessModes: [ReadWriteMany]
  nfs: { server: nfs.example.com, path: /shared }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: host }
spec:
  capacity: { storage: 1Gi }
  accessModes: [ReadWriteOnce]
  hostPath: { path: /srv/data }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: fast }
provisioner: disk.example.com
parameters: { tier: fast }
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
mountOptions: [noatime]
allowedTopologies:
  - matchLabelExpressions: [{ key: zone, values: [a, b] }]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: { name: gold }
driverName: disk.example.com
parameters: { iops: "3000" }
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: disk }
spec:
  attachRequired: false
  podInfoOnMount: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{ audience: vault, expirationSeconds: 3600 }]
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: { name: node-a }
spec:
  drivers:
    - { name: disk.example.com, nodeID: node-a, topologyKeys: [example.com/zone], allocatable: { count: 16 } }
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: { name: attachment }
spec:
  attacher: disk.example.com
  nodeName: node-a
  source: { persistentVolumeName: csi }
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: { name: gpu }
spec:
  selectors: [{ cel: { expression: 'device.driver == "gpu.example.com"' } }]
  config: [{ opaque: { driver: gpu.example.com, parameters: { sharing: exclusive } } }]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: { name: gpus }
spec:
  driver: gpu.example.com
  nodeName: node-a
  pool: { name: node-a, generation: 1, resourceSliceCount: 1 }
  devices:
    - name: gpu-0
      attributes: { model: { string: large }, cores: { int: 64 } }
      capacity: { memory: { value: 16Gi } }
