package dev.freshet.server.console;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.Locale;

/** How a partition's replicas stand, from good to bad. */
enum Health {
  FINE("all replicas in sync."),
  UNDER_REPLICATED("a replica out of sync."),
  BELOW_MINIMUM("fewer replicas in sync than min.insync.replicas, so nothing is committed."),
  OFFLINE("no working leader, so nothing can be written or read.");

  /** What such a partition has. */
  final String symptom;

  Health(String symptom) {
    this.symptom = symptom;
  }

  static Health of(Sight sight, TopicImage topic, int index) {
    MetadataImage image = sight.image();
    PartitionImage partition = topic.partitions().get(index);
    // A single node has nobody to hand a failed log to, so only its survey shows one.
    if (!partition.hasLeader() || sight.snapshot().hasFailed(topic, index, partition.leader())) {
      return OFFLINE;
    }
    if (partition.isr().size() < image.minInSyncReplicas(topic, partition)) {
      return BELOW_MINIMUM;
    }
    return partition.isUnderReplicated() ? UNDER_REPLICATED : FINE;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
