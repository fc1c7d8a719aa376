package dev.freshet.server.cli.tools;

import dev.freshet.server.client.RequestFailure;
import dev.freshet.server.client.TopicAdmin;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.jspecify.annotations.Nullable;

/** What {@code kafka-topics --describe} prints. */
final class TopicReport {
  private static final String OVERRIDDEN = "--topics-with-overrides";
  private static final String UNAVAILABLE = "--unavailable-partitions";
  private static final String UNDER_REPLICATED = "--under-replicated-partitions";
  private static final String UNDER_MINIMUM = "--under-min-isr-partitions";
  private static final String AT_MINIMUM = "--at-min-isr-partitions";
  static final List<String> FILTERS =
      List.of(OVERRIDDEN, UNAVAILABLE, UNDER_REPLICATED, UNDER_MINIMUM, AT_MINIMUM);

  private static final byte SOURCE_IS_DEFAULT = 5;

  private final Flags flags;
  private final TopicAdmin admin;
  private final PrintStream out;
  private final boolean filtered;

  TopicReport(Flags flags, TopicAdmin admin, PrintStream out) {
    this.flags = flags;
    this.admin = admin;
    this.out = out;
    filtered = FILTERS.stream().anyMatch(flags::has);
  }

  void print(MetadataResponseTopic topic) throws RequestFailure {
    var partitions = admin.partitionsOf(topic.name());
    List<String> overrides = new ArrayList<>();
    int minInSync = 1;
    for (var config : admin.configsOf(topic.name())) {
      if (config.configSource() != SOURCE_IS_DEFAULT) {
        overrides.add(config.name() + "=" + config.value());
      }
      if (config.name().equals("min.insync.replicas")) {
        minInSync = Integer.parseInt(config.value());
      }
    }
    if (!filtered || (flags.has(OVERRIDDEN) && !overrides.isEmpty())) {
      out.println(
          String.join(
              "\t",
              "Topic: " + topic.name(),
              "TopicId: " + topic.topicId(),
              "PartitionCount: " + partitions.size(),
              "ReplicationFactor: " + partitions.get(0).replicaNodes().size(),
              "Configs: " + Terminal.oneLine(String.join(",", overrides))));
    }
    for (var partition : partitions) {
      if (isWanted(partition, minInSync)) {
        out.println(
            String.join(
                "\t",
                "\tTopic: " + topic.name(),
                "Partition: " + partition.partitionIndex(),
                "Leader: " + (partition.leaderId() < 0 ? "none" : partition.leaderId()),
                "Replicas: " + ids(partition.replicaNodes()),
                "Isr: " + ids(partition.isrNodes()),
                "Elr: " + ids(partition.eligibleLeaderReplicas()),
                "LastKnownElr: " + ids(partition.lastKnownElr())));
      }
    }
  }

  private boolean isWanted(DescribeTopicPartitionsResponsePartition partition, int minInSync) {
    int inSync = partition.isrNodes().size();
    boolean leaderless = partition.leaderId() < 0;
    return !filtered
        || (flags.has(UNAVAILABLE) && leaderless)
        || (flags.has(UNDER_REPLICATED) && inSync < partition.replicaNodes().size())
        || (flags.has(UNDER_MINIMUM) && (leaderless || inSync < minInSync))
        || (flags.has(AT_MINIMUM) && inSync == minInSync);
  }

  private static String ids(@Nullable List<Integer> nodes) {
    return nodes == null ? "" : String.join(",", nodes.stream().map(String::valueOf).toList());
  }
}
