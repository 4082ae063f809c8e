# Each rule ends in its one threshold. `promtool test rules alerts.test.yaml` tests them.
groups:
  - name: drover
    rules:
      - alert: DroverCampaignStalled
        # A reduction may take many minutes, in which no other unit need end.
        expr: >-
          sum by (campaign) (increase(drover_campaign_units_total[15m]))
          + (1 - max by (campaign) (drover_campaign_active)) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Campaign {{ $labels.campaign }} has stopped finishing units
          description: "`coord status {{ $labels.campaign }}` says what it waits for."

      - alert: DroverNoWorkers
        expr: sum(drover_workers) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No worker is connected

      - alert: DroverNoCoordinator
        expr: (sum(drover_leader) or vector(0)) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No coordinator is leading

      - alert: DroverManyDiscards
        # A healthy campaign discards under 1%. The floor of 100 keeps a handful of tests from raising it.
        expr: >-
          sum by (campaign) (increase(drover_campaign_discards_total[15m]))
          / clamp_min(
            sum by (campaign) (
              increase(drover_campaign_discards_total[15m]) + increase(drover_campaign_tests_total[15m])
            ), 100) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Campaign {{ $labels.campaign }} discards {{ $value | humanizePercentage }} of its tests
          description: "`coord status {{ $labels.campaign }}` lists the causes."

      - alert: DroverNewFinding
        # Only findings that triage has settled count, and marking one as known changes nothing.
        expr: >-
          max(drover_findings_settled) - min(min_over_time(drover_findings_settled[1h])) > 0
        labels: {severity: info}
        annotations:
          summary: "New findings in the last hour: {{ $value }}"

      - alert: DroverTargetQuarantined
        expr: min by (target) (drover_worker_target_up) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The VM or device {{ $labels.target }} is out of use on some worker
          description: "`coord status` names the worker and the problem."

      - alert: DroverStoreErrors
        expr: sum(rate(drover_store_errors_total[5m])) / sum(rate(drover_store_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests to the store fail"

      - alert: DroverNotificationsFail
        # Attempts are up to an hour apart.
        expr: sum by (channel) (increase(drover_notifications_total{outcome="failed"}[2h])) > 5
        labels: {severity: warning}
        annotations:
          summary: Notifications by {{ $labels.channel }} are not getting through
          description: The coordinator's log has the cause.
