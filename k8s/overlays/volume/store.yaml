# Its file system must have hard links, by which the store creates a record only once. NFS and CephFS do.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: store
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 100Gi}
