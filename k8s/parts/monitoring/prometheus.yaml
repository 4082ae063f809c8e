apiVersion: apps/v1
kind: Deployment
metadata:
  name: prometheus
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: prometheus}
  template:
    metadata:
      labels: {app.kubernetes.io/name: prometheus}
    spec:
      containers:
        - name: prometheus
          image: prom/prometheus:v3.5.0
          command:
            - prometheus
            - --config.file=/etc/prometheus/scrape.yaml
            - --storage.tsdb.path=/data
            - --storage.tsdb.retention.time=30d
            - --storage.tsdb.retention.size=8GB
            - --web.listen-address=0.0.0.0:9090
          ports:
            - {name: http, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: config, mountPath: /etc/prometheus}
            - {name: alerts, mountPath: /etc/alerts}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: prometheus}
        - name: alerts
          configMap: {name: alerts}
        - name: data
          persistentVolumeClaim: {claimName: prometheus}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: prometheus
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: prometheus
spec:
  selector: {app.kubernetes.io/name: prometheus}
  ports:
    - {name: http, port: 9090}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: prometheus}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: grafana}
        - namespaceSelector: {}
          podSelector:
            matchLabels: {app.kubernetes.io/name: prometheus-adapter}
      ports: [{port: http}]
  egress:
    - to:
        - namespaceSelector: {}
          podSelector:
            matchLabels: {drover/uses-nats: "true"}
      ports: [{port: 9180}]
