package dev.freshet.server.partition;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.storage.log.LogId;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.Uuid;

/** Names what the metadata holds in the terms of storage. */
public final class LogIds {
  private LogIds() {}

  static LogId of(TopicImage topic, int partition) {
    return new LogId(topic.name(), partition, topic.id().toString());
  }

  /** The log of each of this broker's replicas, by topic and then by partition. */
  public static Set<LogId> liveIn(MetadataImage image) {
    Set<LogId> ids = new LinkedHashSet<>();
    for (TopicImage topic : image.topics()) {
      for (int partition = 0; partition < topic.partitions().size(); partition++) {
        if (topic.partitions().get(partition).replicas().contains(image.brokerConfig().nodeId())) {
          ids.add(of(topic, partition));
        }
      }
    }
    return ids;
  }

  /** Tells the logs whose topic's deletion is recorded, and those that are now on other brokers. */
  public static Predicate<LogId> deletedIn(MetadataImage image) {
    Set<String> deleted = new HashSet<>();
    for (Uuid id : image.deletedTopicIds()) {
      deleted.add(id.toString());
    }
    return id -> deleted.contains(id.topicId()) || hasMovedAway(id, image);
  }

  private static boolean hasMovedAway(LogId id, MetadataImage image) {
    TopicImage topic = image.topic(id.topic());
    return topic != null
        && topic.id().toString().equals(id.topicId())
        && id.partition() < topic.partitions().size()
        && !topic
            .partitions()
            .get(id.partition())
            .replicas()
            .contains(image.brokerConfig().nodeId());
  }
}
