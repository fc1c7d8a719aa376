package dev.freshet.compat.benchmark;

import java.util.Locale;
import org.apache.kafka.common.record.internal.CompressionType;

/** Everything that can be measured, in the order of the report. */
enum Workload {
  LAUNCH(Section.LIFECYCLE),
  IN_PROCESS(Section.LIFECYCLE),
  PARTITIONS(Section.LIFECYCLE),
  REBALANCE(Section.LIFECYCLE),
  PRODUCE(Section.STEADY),
  BATCH(Section.STEADY),
  LZ4(Section.STEADY),
  ZSTD(Section.STEADY),
  FETCH(Section.STEADY),
  LATENCY(Section.STEADY),
  COMMIT(Section.STEADY),
  TRANSACTIONS(Section.STEADY),
  SHARE(Section.STEADY),
  PERF_TEST(Section.STEADY),
  COLD_REPLAY(Section.STEADY),
  MEMORY(Section.STEADY),
  METRICS(Section.METERED),
  TLS(Section.SECURED),
  GROUP_COMMIT(Section.SLOW_DISK),
  REPLICATION(Section.CLUSTER),
  SATURATION(Section.CLUSTER),
  FROZEN_LEADER(Section.CLUSTER),
  FAILOVER(Section.CLUSTER),
  RESTART(Section.SCALE),
  RECOVERY(Section.SCALE),
  MANY_PARTITIONS(Section.SCALE),
  COMPACTION(Section.SCALE),
  MORE_PARTITIONS(Section.GROWTH),
  MORE_DATA(Section.GROWTH),
  MANY_GROUPS(Section.GROWTH),
  MANY_CONNECTIONS(Section.GROWTH),
  MANY_PRODUCERS(Section.GROWTH),
  SOAK(Section.SOAK);

  /** One table of the report. */
  enum Section {
    LIFECYCLE("Starting, partitions and rebalances"),
    STEADY("Steady load"),
    METERED("The cost of metrics"),
    SECURED("Mutual TLS and ACLs"),
    SLOW_DISK("Group commit when a sync takes 2 ms"),
    CLUSTER("Three nodes"),
    SCALE("Scale"),
    GROWTH("Growth"),
    SOAK("Soak");

    final String title;

    Section(String title) {
      this.title = title;
    }

    /** Goes before a figure's name where it stands without its table. */
    String prefix() {
      return switch (this) {
        case SECURED -> "TLS: ";
        case SLOW_DISK -> "Slow disk: ";
        default -> "";
      };
    }

    /** Whether Freshet is compared with itself, unless the command line asks for Kafka too. */
    boolean leavesKafkaOut() {
      return this == SCALE || this == GROWTH || this == SOAK;
    }

    boolean sharesProcesses() {
      return this == STEADY || this == CLUSTER;
    }
  }

  final Section section;

  Workload(Section section) {
    this.section = section;
  }

  void run(Trials trials) throws Exception {
    switch (this) {
      case LAUNCH -> LaunchWorkload.run(trials);
      case IN_PROCESS -> InProcessWorkload.run(trials);
      case PARTITIONS -> PartitionWorkloads.createAndCrash(trials);
      case REBALANCE -> RebalanceWorkload.run(trials);
      case PRODUCE -> RawWorkloads.produceSingleRecords(trials);
      case BATCH -> RawWorkloads.produceBatches(trials, CompressionType.NONE);
      case LZ4 -> RawWorkloads.produceBatches(trials, CompressionType.LZ4);
      case ZSTD -> RawWorkloads.produceBatches(trials, CompressionType.ZSTD);
      case FETCH -> RawWorkloads.fetch(trials);
      case LATENCY -> StockClientWorkloads.latency(trials);
      case COMMIT -> StockClientWorkloads.commit(trials);
      case TRANSACTIONS -> TransactionWorkload.run(trials);
      case SHARE -> ShareWorkload.run(trials);
      case PERF_TEST -> PerfTestWorkload.run(trials);
      case COLD_REPLAY -> ColdReplayWorkload.run(trials);
      case MEMORY -> MemoryWorkload.run(trials);
      case METRICS -> MetricsWorkload.run(trials);
      case TLS -> TlsWorkload.run(trials);
      case GROUP_COMMIT -> GroupCommitWorkload.run(trials);
      case REPLICATION -> ReplicationWorkload.run(trials);
      case SATURATION -> FailoverWorkloads.saturate(trials);
      case FROZEN_LEADER -> FailoverWorkloads.freeze(trials);
      case FAILOVER -> FailoverWorkloads.kill(trials);
      case RESTART -> RestartWorkloads.cleanRestart(trials);
      case RECOVERY -> RestartWorkloads.recovery(trials);
      case MANY_PARTITIONS -> PartitionWorkloads.underLimits(trials);
      case COMPACTION -> CompactionWorkload.run(trials);
      case MORE_PARTITIONS -> GrowthWorkloads.partitions(trials);
      case MORE_DATA -> GrowthWorkloads.data(trials);
      case MANY_GROUPS -> GrowthWorkloads.groups(trials);
      case MANY_CONNECTIONS -> GrowthWorkloads.connections(trials);
      case MANY_PRODUCERS -> GrowthWorkloads.producerIds(trials);
      case SOAK -> SoakWorkload.run(trials);
    }
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
