# For `promtool test rules`: each alert is quiet at first, and fires once its trouble has lasted.
rule_files: [../../../../config/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: 'up{job="freshet",instance="a"}'
        values: 1x9 0x40
    alert_rule_test:
      - {alertname: FreshetDown, eval_time: 9m}
      - alertname: FreshetDown
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: freshet, instance: a}
            exp_annotations: {summary: "a cannot be scraped."}
  - interval: 1m
    input_series:
      - series: 'freshet_ready{job="freshet",instance="a"}'
        values: 1x9 0x40
    alert_rule_test:
      - {alertname: FreshetNotReady, eval_time: 9m}
      - alertname: FreshetNotReady
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: freshet, instance: a}
            exp_annotations: {summary: "a is fenced, or out of touch with its quorum."}
  - interval: 1m
    input_series:
      - series: 'freshet_partitions_offline{job="freshet",instance="a"}'
        values: 0x9 2x40
    alert_rule_test:
      - {alertname: FreshetPartitionsOffline, eval_time: 9m}
      - alertname: FreshetPartitionsOffline
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: freshet}
            exp_annotations: {summary: "Some partitions have no working leader."}
  - interval: 1m
    input_series:
      - series: 'freshet_logs_offline{job="freshet",instance="a"}'
        values: 0x9 1x40
    alert_rule_test:
      - {alertname: FreshetLogsOffline, eval_time: 9m}
      - alertname: FreshetLogsOffline
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: freshet, instance: a}
            exp_annotations: {summary: "a has taken logs offline; its log names the fault."}
  - interval: 1m
    input_series:
      - series: 'freshet_partitions_under_min_isr{job="freshet",instance="a"}'
        values: 0x9 1x40
    alert_rule_test:
      - {alertname: FreshetUnderMinIsr, eval_time: 9m}
      - alertname: FreshetUnderMinIsr
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: freshet, instance: a}
            exp_annotations: {summary: "a leads partitions that cannot commit writes."}
  - interval: 1m
    input_series:
      - series: 'freshet_partitions_under_replicated{job="freshet",instance="a"}'
        values: 0x5 1x3 0 1x40
    alert_rule_test:
      - {alertname: FreshetUnderReplicated, eval_time: 9m}
      - alertname: FreshetUnderReplicated
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: freshet, instance: a}
            exp_annotations: {summary: "a leads partitions with a replica out of sync."}
  - interval: 1m
    input_series:
      - series: 'freshet_request_errors_total{job="freshet",instance="a",api="Produce",error="KAFKA_STORAGE_ERROR"}'
        values: 3x9 3+5x40
    alert_rule_test:
      - {alertname: FreshetStorageErrors, eval_time: 9m}
      - alertname: FreshetStorageErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: freshet, instance: a}
            exp_annotations: {summary: "a cannot write or read; its disk may be full."}
  - interval: 1m
    input_series:
      - series: 'freshet_sync_duration_seconds_bucket{job="freshet",instance="a",le="0.25"}'
        values: 0+10x9 90x40
      - series: 'freshet_sync_duration_seconds_bucket{job="freshet",instance="a",le="1.0"}'
        values: 0+10x50
      - series: 'freshet_sync_duration_seconds_bucket{job="freshet",instance="a",le="+Inf"}'
        values: 0+10x50
    alert_rule_test:
      - {alertname: FreshetSlowSyncs, eval_time: 9m}
      - alertname: FreshetSlowSyncs
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: freshet, instance: a}
            exp_annotations: {summary: "Syncs on a are slow, and producers wait for them."}
  - interval: 1m
    input_series:
      - series: 'freshet_consumer_lag_offsets{job="freshet",instance="a",group="g",topic="t",partition="0"}'
        values: 0+500x50
      - series: 'freshet_consumer_lag_offsets{job="freshet",instance="a",group="catching-up",topic="t",partition="0"}'
        values: 90000-500x50
    alert_rule_test:
      - {alertname: FreshetLagGrowing, eval_time: 9m}
      - alertname: FreshetLagGrowing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: freshet, group: g, topic: t}
            exp_annotations: {summary: "Group g keeps falling behind on t."}
  - interval: 1m
    input_series:
      - series: 'freshet_group_rebalances_total{job="freshet",instance="a",group="g"}'
        values: 0+3x50
      - series: 'freshet_group_rebalances_total{job="freshet",instance="a",group="deployed-once"}'
        values: 0x20 30x30
    alert_rule_test:
      - {alertname: FreshetRebalanceStorm, eval_time: 9m}
      - alertname: FreshetRebalanceStorm
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: freshet, group: g}
            exp_annotations: {summary: "Group g keeps rebalancing."}
  - interval: 1m
    input_series:
      - series: 'freshet_transaction_oldest_age_seconds{job="freshet",instance="a"}'
        values: 0+60x50
    alert_rule_test:
      - {alertname: FreshetTransactionStuck, eval_time: 9m}
      - alertname: FreshetTransactionStuck
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: freshet, instance: a}
            exp_annotations: {summary: "A transaction on a has been open for over 15 minutes."}
