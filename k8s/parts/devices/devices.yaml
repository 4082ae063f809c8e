# A namespace of its own, because reaching USB takes a privileged pod.
apiVersion: v1
kind: Namespace
metadata:
  name: drover-devices
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: device-workers
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: device-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: device-worker, drover/uses-store: "true", drover/uses-nats: "true"}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9180"}
    spec:
      nodeSelector: {drover/devices: "true"}
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 75
      shareProcessNamespace: true
      containers:
        - name: coord
          image: drover-devices
          command: [device-worker, --drain-for=60s, "--listen=0.0.0.0:9180"]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: store}
          env:
            - name: DROVER_NATS
              valueFrom:
                secretKeyRef: {name: nats, key: url}
            - {name: ADB_VENDOR_KEYS, value: /etc/adb/adbkey}
          ports:
            - {name: http, containerPort: 9180}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 8Gi}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: usb, mountPath: /dev/bus/usb}
            - {name: adb, mountPath: /etc/adb}
      volumes:
        - name: usb
          hostPath: {path: /dev/bus/usb, type: Directory}
        - name: adb
          secret: {secretName: adb, defaultMode: 0400}
