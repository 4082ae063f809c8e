apiVersion: apps/v1
kind: Deployment
metadata:
  name: grafana
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: grafana}
  template:
    metadata:
      labels: {app.kubernetes.io/name: grafana}
    spec:
      containers:
        - name: grafana
          image: grafana/grafana:12.1.0
          env:
            - name: GF_SECURITY_ADMIN_PASSWORD
              valueFrom:
                secretKeyRef: {name: grafana, key: password}
            - {name: PROMETHEUS_URL, value: "http://prometheus.drover.svc:9090"}
            - {name: DROVER_DASHBOARDS, value: /etc/dashboards}
          ports:
            - {name: http, containerPort: 3000}
          readinessProbe:
            httpGet: {path: /api/health, port: http}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/grafana}
            - {name: dashboards, mountPath: /etc/dashboards}
            - {name: provider, mountPath: /etc/grafana/provisioning/dashboards}
            - {name: datasource, mountPath: /etc/grafana/provisioning/datasources}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: dashboards, configMap: {name: dashboards}}
        - {name: provider, configMap: {name: dashboard-provider}}
        - {name: datasource, configMap: {name: datasource}}
---
apiVersion: v1
kind: Service
metadata:
  name: grafana
spec:
  selector: {app.kubernetes.io/name: grafana}
  ports:
    - {name: http, port: 3000}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: grafana
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: grafana}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {drover/reads-pages: "true"}
      ports: [{port: http}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: prometheus}
      ports: [{port: 9090}]
