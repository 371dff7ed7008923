apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: restored }
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  storageClassName: fast
  volumeMode: Block
  volumeName: disk
  selector: { matchLabels: { use: restore } }
  dataSource: { apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday }
  resources: { requests: { storage: 5Gi }, limits: { storage: 10Gi } }
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: { name: zone-a }
storageClassName: fast
capacity: 100Gi
maximumVolumeSize: 10Gi
nodeTopology: { matchLabels: { zone: a } }
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: { name: gpu }
spec:
  devices:
    requests:
      - name: gpu
        exactly:
          deviceClassName: gpu
          selectors: [{ cel: { expression: 'device.driver == "gpu.example.com"' } }]
      - { name: nic, firstAvailable: [{ name: fast, deviceClassName: nic }] }
    constraints: [{ requests: [nic/fast, gpu], matchAttribute: example.com/model }]
    config: [{ requests: [nic/fast], opaque: { driver: gpu.example.com, parameters: { sharing: exclusive } } }]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: { name: gpu }
spec:
  metadata: { labels: { use: gpu } }
  spec:
    devices:
      requests:
        - { name: gpu, exactly: { deviceClassName: gpu, count: 2 } }
        - { name: nic, firstAvailable: [{ name: fast, deviceClassName: nic }] }
      constraints: [{ requests: [nic/fast], matchAttribute: example.com/model }]
      config: [{ requests: [nic/fast], opaque: { driver: nic.example.com, parameters: { mtu: 9000 } } }]
