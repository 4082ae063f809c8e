# One leads and one stands by. Both serve the pages, which come from the store.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coordinator
  labels: {drover/uses-store: "true"}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: coordinator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: coordinator, drover/uses-store: "true", drover/uses-nats: "true"}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9180"}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: coordinator}
      containers:
        - name: coord
          image: drover
          command: [coord, serve, "--listen=0.0.0.0:9180"]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: store}
            - secretRef: {name: coordinator}
          env:
            - name: DROVER_NATS
              valueFrom:
                secretKeyRef: {name: nats, key: url}
          ports:
            - {name: http, containerPort: 9180}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts: []
      volumes: []
---
apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  selector: {app.kubernetes.io/name: coordinator}
  ports:
    - {name: http, port: 9180}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: coordinator
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: coordinator}
