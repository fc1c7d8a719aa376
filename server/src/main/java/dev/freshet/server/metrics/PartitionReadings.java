package dev.freshet.server.metrics;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.meter.Traffic;
import dev.freshet.server.metrics.LabelBudget.Detail;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The traffic, size and health of partitions. */
final class PartitionReadings {
  private PartitionReadings() {}

  /** Needs only the metadata, so a node that is just a controller has these too. */
  static void ofCluster(MetadataImage image, Readings readings) {
    int live = image.liveBrokers().size();
    readings.add(Metric.BROKERS, live, "live");
    readings.add(Metric.BROKERS, image.brokers().size() - live, "fenced");
    int leaderless = 0;
    for (TopicImage topic : image.topics()) {
      for (PartitionImage partition : topic.partitions()) {
        leaderless += partition.hasLeader() ? 0 : 1;
      }
    }
    readings.add(Metric.PARTITIONS_OFFLINE, leaderless);
  }

  static void ofBroker(
      MetadataImage image, Partitions partitions, Access access, Readings readings) {
    Stream.of(
            Metric.LOGS_OFFLINE,
            Metric.PARTITIONS_LED,
            Metric.UNDER_REPLICATED,
            Metric.UNDER_MIN_ISR)
        .forEach(metric -> readings.add(metric, 0));
    var budget = new LabelBudget();
    for (TopicImage topic : image.topics()) {
      List<Partition> replicas = new ArrayList<>();
      for (int index = 0; index < topic.partitions().size(); index++) {
        Partition replica = partitions.replica(topic.id(), index);
        if (replica != null) {
          replicas.add(replica);
          addHealth(replica, readings);
        }
      }
      if (access.may(Operation.DESCRIBE, ResourceType.TOPIC, topic.name())) {
        Detail detail = budget.take(replicas.size());
        replicas.forEach(replica -> addUse(replica, detail, readings));
      }
    }
  }

  private static void addHealth(Partition replica, Readings readings) {
    boolean failed = !replica.log().isOnline() && !replica.isOver();
    readings.add(Metric.LOGS_OFFLINE, failed ? 1 : 0);
    if (replica.role() == Partition.Role.LEADER) {

      readings.add(Metric.PARTITIONS_LED, 1);
      readings.add(Metric.UNDER_REPLICATED, replica.image().isUnderReplicated() ? 1 : 0);
      readings.add(Metric.UNDER_MIN_ISR, replica.hasEnoughReplicas() ? 0 : 1);
      readings.add(Metric.PARTITIONS_OFFLINE, failed ? 1 : 0); // A single node stays its leader.
    }
  }

  private static void addUse(Partition replica, Detail detail, Readings readings) {
    String topic = detail.name(replica.log().id().topic());
    String partition = detail.partition(replica.log().id().partition());
    Traffic traffic = requireNonNull(replica.traffic());
    readings.add(Metric.RECORDS_IN, (double) traffic.recordsIn(), topic, partition);
    readings.add(Metric.BYTES_IN, (double) traffic.bytesIn(), topic, partition);
    readings.add(Metric.BYTES_OUT, (double) traffic.bytesOut(), topic, partition);
    try {
      readings.add(Metric.LOG_SIZE, (double) replica.reader().sizeBytes(), topic, partition);
    } catch (IOException offline) {
      // Its size is unknown, and it is counted among the offline logs.
    }
  }
}
