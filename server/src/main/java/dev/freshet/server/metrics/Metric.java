package dev.freshet.server.metrics;

import java.util.List;

/** The broker's own metrics. A name's ending gives its type. */
@SuppressWarnings("ImmutableEnumChecker") // Always a List.of.
enum Metric {
  READY("ready", "1 while /health answers 200."),
  REQUEST_DURATION(
      "request_duration_seconds", "From reading a request to its answer's turn to be sent.", "api"),
  REQUESTS("requests_total", "Requests that were carried out.", "api"),
  REQUEST_ERRORS("request_errors_total", "Error codes in answers.", "api", "error"),
  CONNECTIONS("connections", "Open connections.", "listener"),
  CONNECTIONS_DROPPED(
      "connections_dropped_total", "Connections closed over a refused or failed request."),
  RECORDS_IN("records_in_total", "Records appended as leader.", "topic", "partition"),
  BYTES_IN("received_bytes_total", "Bytes appended as leader.", "topic", "partition"),
  BYTES_OUT("sent_bytes_total", "Bytes of records sent to consumers.", "topic", "partition"),
  LOG_SIZE("log_size_bytes", "Size of this broker's replica.", "topic", "partition"),
  SYNC_DURATION("sync_duration_seconds", "Syncs of records to the disk."),
  LOGS_OFFLINE("logs_offline", "Replicas of this broker that a fault has taken offline."),
  PARTITIONS_LED("partitions_led", "Partitions that this broker leads."),
  UNDER_REPLICATED(
      "partitions_under_replicated", "Partitions led here with a replica out of sync."),
  UNDER_MIN_ISR(
      "partitions_under_min_isr", "Partitions led here with too few replicas in sync to commit."),
  PARTITIONS_OFFLINE("partitions_offline", "Partitions of the cluster without a working leader."),
  BROKERS("brokers", "Registered brokers of the cluster.", "state"),
  LAG(
      "consumer_lag_offsets",
      "End offset less the committed offset, or what a share group is not done with.",
      "group",
      "topic",
      "partition"),
  REBALANCES("group_rebalances_total", "Generations or epochs of a group.", "group"),
  SHARE_ACKNOWLEDGED(
      "share_acknowledged_records_total", "Records that share consumers acknowledged.", "type"),
  SHARE_EXPIRED("share_expired_locks_total", "Records whose share consumer let the lock expire."),
  SHARE_HELD("share_held_records", "Records that share consumers hold now."),
  TRANSACTIONS_OPEN("transactions_open", "Open transactions that this broker coordinates."),
  TRANSACTION_AGE("transaction_oldest_age_seconds", "Age of the oldest of those, or 0."),
  INCOMPLETE("scrape_incomplete", "1 if a coordinator or a leader gave this scrape no answer.");

  final String exposedName;
  final String help;
  final List<String> labels;

  Metric(String name, String help, String... labels) {
    exposedName = "freshet_" + name;
    this.help = help;
    this.labels = List.of(labels);
  }
}
