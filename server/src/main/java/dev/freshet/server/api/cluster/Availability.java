package dev.freshet.server.api.cluster;

import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import java.util.List;

/**
 * Who serves a partition, as clients are told. The metadata does not record that a log went
 * offline, and tools find such a partition by its lack of a leader.
 */
record Availability(int leader, List<Integer> isr, List<Integer> offlineReplicas) {
  private static final int NO_LEADER = -1;

  static Availability of(Partitions partitions, TopicImage topic, int index) {
    PartitionImage image = topic.partitions().get(index);
    Partition local = partitions.get(topic.id(), index);
    return local == null || local.log().isOnline()
        ? new Availability(image.leader(), image.isr(), List.of())
        : new Availability(NO_LEADER, List.of(), List.of(image.leader()));
  }

  boolean hasLeader() {
    return leader != NO_LEADER;
  }
}
