rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: only a campaign that is active and gets nowhere is stalled
    interval: 1m
    input_series:
      - {series: 'drover_campaign_units_total{campaign="stuck"}', values: 0+5x10 50x50}
      - {series: 'drover_campaign_active{campaign="stuck"}', values: 1x60}
      - {series: 'drover_campaign_units_total{campaign="busy"}', values: 0+1x60}
      - {series: 'drover_campaign_active{campaign="busy"}', values: 1x60}
      - {series: 'drover_campaign_units_total{campaign="over"}', values: 9x60}
      - {series: 'drover_campaign_active{campaign="over"}', values: 0x60}
    alert_rule_test:
      - {alertname: DroverCampaignStalled, eval_time: 35m}
      - alertname: DroverCampaignStalled
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, campaign: stuck}
            exp_annotations:
              summary: Campaign stuck has stopped finishing units
              description: "`coord status stuck` says what it waits for."

  - name: a coordinator that stands by sees no workers, which is no alarm
    interval: 1m
    input_series:
      - {series: 'drover_workers{instance="leader"}', values: 3x20 0x20}
      - {series: 'drover_workers{instance="standby"}', values: 0x41}
    alert_rule_test:
      - {alertname: DroverNoWorkers, eval_time: 25m}
      - alertname: DroverNoWorkers
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No worker is connected}

  - name: a coordinator that is gone reports nothing at all
    interval: 1m
    input_series:
      - {series: drover_leader, values: 1x10 stale}
    alert_rule_test:
      - {alertname: DroverNoCoordinator, eval_time: 10m}
      - alertname: DroverNoCoordinator
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No coordinator is leading}

  - name: discards matter as a share of enough tests
    interval: 1m
    input_series:
      - {series: 'drover_campaign_tests_total{campaign="wasteful"}', values: 0+800x40}
      - {series: 'drover_campaign_discards_total{campaign="wasteful"}', values: 0+200x40}
      - {series: 'drover_campaign_tests_total{campaign="healthy"}', values: 0+995x40}
      - {series: 'drover_campaign_discards_total{campaign="healthy"}', values: 0+5x40}
      - {series: 'drover_campaign_tests_total{campaign="tiny"}', values: 0+0.2x40}
      - {series: 'drover_campaign_discards_total{campaign="tiny"}', values: 0+0.2x40}
    alert_rule_test:
      - alertname: DroverManyDiscards
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, campaign: wasteful}
            exp_annotations:
              summary: Campaign wasteful discards 20% of its tests
              description: "`coord status wasteful` lists the causes."

  - name: a finding is new for an hour, and a change of leader brings none
    interval: 1m
    input_series:
      - {series: 'drover_findings_settled{instance="first"}', values: 7x10 stale}
      - {series: 'drover_findings_settled{instance="second"}', values: _x11 7x18 9x80}
    alert_rule_test:
      - {alertname: DroverNewFinding, eval_time: 20m}
      - alertname: DroverNewFinding
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations: {summary: "New findings in the last hour: 2"}
      - {alertname: DroverNewFinding, eval_time: 100m}

  - name: a target that comes back in time is no alarm
    interval: 1m
    input_series:
      - {series: 'drover_worker_target_up{target="pixel"}', values: 1x5 0x40}
      - {series: 'drover_worker_target_up{target="default"}', values: 1x5 0x10 1x30}
    alert_rule_test:
      - alertname: DroverTargetQuarantined
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, target: pixel}
            exp_annotations:
              summary: The VM or device pixel is out of use on some worker
              description: "`coord status` names the worker and the problem."

  - name: the store and the mail server fail
    interval: 1m
    input_series:
      - {series: drover_store_requests_total, values: 0+100x40}
      - {series: drover_store_errors_total, values: 0+1x20 70+50x19}
      - {series: 'drover_notifications_total{channel="mail", outcome="failed"}', values: 0x20 1+1x19}
      - {series: 'drover_notifications_total{channel="webhook", outcome="sent"}', values: 0+1x40}
    alert_rule_test:
      - {alertname: DroverStoreErrors, eval_time: 20m}
      - {alertname: DroverNotificationsFail, eval_time: 22m}
      - alertname: DroverStoreErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 50% of the requests to the store fail}
      - alertname: DroverNotificationsFail
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, channel: mail}
            exp_annotations:
              summary: Notifications by mail are not getting through
              description: The coordinator's log has the cause.
