package dev.freshet.server.partition;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.storage.log.LogId;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** Names what the metadata holds in the terms of storage. */
public final class LogIds {
  private LogIds() {}

  static LogId of(TopicImage topic, int partition) {
    return new LogId(topic.name(), partition, topic.id().toString());
  }

  /** Every partition's log, by topic and then by partition. */
  public static Set<LogId> liveIn(MetadataImage image) {
    Set<LogId> ids = new LinkedHashSet<>();
    for (TopicImage topic : image.topics()) {
      for (int partition = 0; partition < topic.partitions().size(); partition++) {
        ids.add(of(topic, partition));
      }
    }
    return ids;
  }

  /** The ids of the topics whose deletion is recorded and whose files may remain. */
  public static Set<String> deletedIn(MetadataImage image) {
    Set<String> ids = new HashSet<>();
    for (Uuid id : image.deletedTopicIds()) {
      ids.add(id.toString());
    }
    return ids;
  }
}
