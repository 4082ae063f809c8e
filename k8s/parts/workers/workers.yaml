apiVersion: apps/v1
kind: Deployment
metadata:
  name: workers
  labels: {drover/uses-store: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: worker, drover/uses-store: "true", drover/uses-nats: "true"}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9180"}
    spec:
      # On SIGTERM a worker finishes its units for --drain-for, and hands back the rest.
      terminationGracePeriodSeconds: 75
      # The pod's first process then reaps what a killed VM leaves behind.
      shareProcessNamespace: true
      containers:
        - name: coord
          image: drover
          command: [coord, worker, --slots=4, --drain-for=60s, "--listen=0.0.0.0:9180"]
          args: [--allow-builds]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: store}
          env:
            - name: DROVER_NATS
              valueFrom:
                secretKeyRef: {name: nats, key: url}
            - {name: DROVER_CACHE, value: /tmp/cache}
          ports:
            - {name: http, containerPort: 9180}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          # It listens once it has inspected its targets.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: "4", memory: 4Gi, ephemeral-storage: 10Gi}
            limits: {memory: 8Gi}
          volumeMounts: []
      volumes: []
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: workers
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: workers}
  minReplicas: 1
  maxReplicas: 16
  metrics:
    - type: External
      external:
        metric:
          name: drover_slots_wanted
          selector:
            matchLabels: {family: hotspot}
        # A worker's --slots.
        target: {type: AverageValue, averageValue: "4"}
