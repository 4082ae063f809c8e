# A namespace of its own, because without a device plugin only a privileged pod may open /dev/kvm.
apiVersion: v1
kind: Namespace
metadata:
  name: drover-emulators
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: emulator-workers
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: emulator-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: emulator-worker, drover/uses-store: "true", drover/uses-nats: "true"}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9180"}
    spec:
      nodeSelector: {drover/kvm: "true", kubernetes.io/arch: amd64}
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 75
      shareProcessNamespace: true
      containers:
        - name: coord
          image: drover-emulators
          command: [coord, worker, "--device=avd:base", --slots=2, --drain-for=60s, "--listen=0.0.0.0:9180"]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: store}
          env:
            - name: DROVER_NATS
              valueFrom:
                secretKeyRef: {name: nats, key: url}
          ports:
            - {name: http, containerPort: 9180}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          # For each slot, an emulator with two cores, 4 GiB and its disks.
          resources:
            requests: {cpu: "4", memory: 8Gi, ephemeral-storage: 20Gi}
            limits: {memory: 12Gi}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: kvm, mountPath: /dev/kvm}
      volumes:
        - name: kvm
          hostPath: {path: /dev/kvm, type: CharDevice}
