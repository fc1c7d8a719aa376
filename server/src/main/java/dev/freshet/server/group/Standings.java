package dev.freshet.server.group;

import dev.freshet.server.group.offsets.FetchedOffsets;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/**
 * A group's standing in each partition where it has one.
 *
 * @param unstable the partitions for which an open transaction holds a later commit
 */
public record Standings(
    Errors error, Map<PartitionName, Standing> partitions, Set<PartitionName> unstable) {
  static Standings of(FetchedOffsets fetched) {
    Map<PartitionName, Standing> partitions = new HashMap<>();
    fetched
        .offsets()
        .forEach(
            (name, commit) -> {
              if (commit.offset() >= 0) {
                partitions.put(name, new Standing(commit.offset(), 0));
              }
            });
    return new Standings(fetched.error(), partitions, fetched.unstable());
  }

  static Standings of(ShareGroupCoordinator.Progress progress, MetadataImage image) {
    Map<PartitionName, Standing> partitions = new HashMap<>();
    progress
        .partitions()
        .forEach(
            (id, state) -> {
              TopicImage topic = image.topic(id.topicId());
              if (topic != null && state.startOffset() >= 0) {
                partitions.put(
                    new PartitionName(topic.name(), id.index()),
                    new Standing(state.startOffset(), Math.max(0, state.deliveryCompleteCount())));
              }
            });
    return new Standings(progress.error(), partitions, Set.of());
  }
}
