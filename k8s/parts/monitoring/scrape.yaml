global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [/etc/alerts/alerts.yaml]
scrape_configs:
  - job_name: drover
    # Through DNS, so that Prometheus needs no access to the Kubernetes API.
    dns_sd_configs:
      - type: A
        port: 9180
        names:
          - members.drover.svc.cluster.local
          - members.drover-devices.svc.cluster.local
          - members.drover-emulators.svc.cluster.local
