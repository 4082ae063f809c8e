# One server with no volume: the store is the record, and the coordinator refills an emptied NATS from it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nats
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      containers:
        - name: nats
          image: nats:2.10.27-alpine
          command: [nats-server, --config=/etc/nats/nats.conf]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: nats, key: password}
            # NATS parses a variable's value, and would take one that starts with a digit for a number.
            - {name: QUOTED_PASSWORD, value: '"$(PASSWORD)"'}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: health, containerPort: 8222}
          readinessProbe:
            httpGet: {path: /healthz, port: health}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: config, mountPath: /etc/nats}
      volumes:
        - name: config
          configMap: {name: nats}
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: {app.kubernetes.io/name: nats}
  ports:
    - {name: nats, port: 4222}
