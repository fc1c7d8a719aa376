# Alert rules for Prometheus. List this file under rule_files, and call the scrape job "freshet".
groups:
  - name: freshet
    rules:
      - alert: FreshetDown
        expr: up{job="freshet"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."
      - alert: FreshetNotReady
        expr: freshet_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is fenced, or out of touch with its quorum."
      - alert: FreshetPartitionsOffline
        expr: max by (job) (freshet_partitions_offline) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Some partitions have no working leader."
      - alert: FreshetLogsOffline
        expr: freshet_logs_offline > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has taken logs offline; its log names the fault."
      - alert: FreshetUnderMinIsr
        expr: freshet_partitions_under_min_isr > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} leads partitions that cannot commit writes."
      - alert: FreshetUnderReplicated
        expr: freshet_partitions_under_replicated > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} leads partitions with a replica out of sync."
      - alert: FreshetStorageErrors
        expr: >-
          sum by (job, instance) (rate(freshet_request_errors_total{error="KAFKA_STORAGE_ERROR"}[5m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write or read; its disk may be full."
      - alert: FreshetSlowSyncs
        expr: histogram_quantile(0.99, rate(freshet_sync_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Syncs on {{ $labels.instance }} are slow, and producers wait for them."
      - alert: FreshetLagGrowing
        expr: >-
          sum by (job, group, topic) (freshet_consumer_lag_offsets) > 1000
          and sum by (job, group, topic) (deriv(freshet_consumer_lag_offsets[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} keeps falling behind on {{ $labels.topic }}."
      - alert: FreshetRebalanceStorm
        expr: sum by (job, group) (increase(freshet_group_rebalances_total{group!="(other)"}[10m])) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} keeps rebalancing."
      - alert: FreshetTransactionStuck
        expr: freshet_transaction_oldest_age_seconds > 900
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A transaction on {{ $labels.instance }} has been open for over 15 minutes."
