# The job only submits and waits: the coordinator runs the campaign and sends the mail.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: weekly
  labels: {drover/uses-store: "true"}
spec:
  schedule: 0 0 * * 6
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 86400
  jobTemplate:
    spec:
      podFailurePolicy:
        rules:
          # An evicted pod's successor attaches to the same campaign.
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
          # Bad input does not get better.
          - action: FailJob
            onExitCodes: {operator: In, values: [2]}
      template:
        metadata:
          labels: {app.kubernetes.io/name: weekly, drover/uses-store: "true"}
        spec:
          restartPolicy: Never
          containers:
            - name: coord
              image: drover
              command: [coord, weekly, --cluster, --exit-zero, --file=/etc/drover/campaign.yaml]
              envFrom:
                - configMapRef: {name: settings}
                - secretRef: {name: store}
              resources:
                requests: {cpu: 50m, memory: 128Mi}
                limits: {memory: 1Gi}
              volumeMounts:
                - {name: campaign, mountPath: /etc/drover}
          volumes:
            - name: campaign
              configMap: {name: weekly}
---
# On Thursdays, when the cluster is likely to be idle, which pruning needs for part of its work.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: prune
  labels: {drover/uses-store: "true"}
spec:
  schedule: 0 3 * * 4
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {app.kubernetes.io/name: prune, drover/uses-store: "true"}
        spec:
          restartPolicy: Never
          containers:
            - name: coord
              image: drover
              command: [coord, prune, --older-than=30days]
              envFrom:
                - configMapRef: {name: settings}
                - secretRef: {name: store}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 2Gi}
              volumeMounts: []
          volumes: []
