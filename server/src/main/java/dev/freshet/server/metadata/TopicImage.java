package dev.freshet.server.metadata;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/**
 * A topic at one moment.
 *
 * @param id tells this topic from earlier and later ones of the same name
 * @param partitions by partition index
 * @param configs only those that are set on the topic itself
 */
public record TopicImage(
    String name, Uuid id, List<PartitionImage> partitions, Map<String, String> configs) {
  public TopicImage {
    partitions = List.copyOf(partitions);
    configs = Map.copyOf(configs);
  }

  public boolean isInternal() {
    return TopicNames.isInternal(name);
  }

  TopicImage withPartitions(List<PartitionImage> next) {
    return new TopicImage(name, id, next, configs);
  }
}
