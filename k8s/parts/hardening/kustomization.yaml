# Gives each workload of the kustomization that includes it the restricted Pod Security level, with only /tmp writable.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/automountServiceAccountToken, value: false}
      - {op: add, path: /spec/template/spec/enableServiceLinks, value: false}
      - op: add
        path: /spec/template/spec/securityContext
        value: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch,
                seccompProfile: {type: RuntimeDefault}}
      - op: add
        path: /spec/template/spec/containers/0/securityContext
        value: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: tmp, emptyDir: {}}}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: tmp, mountPath: /tmp}}
  - target: {kind: CronJob}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/automountServiceAccountToken, value: false}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/enableServiceLinks, value: false}
      - op: add
        path: /spec/jobTemplate/spec/template/spec/securityContext
        value: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch,
                seccompProfile: {type: RuntimeDefault}}
      - op: add
        path: /spec/jobTemplate/spec/template/spec/containers/0/securityContext
        value: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/volumes/-, value: {name: tmp, emptyDir: {}}}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/volumeMounts/-, value: {name: tmp, mountPath: /tmp}}
