package dev.freshet.server.group;

import dev.freshet.server.client.Peers;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.InternalTopic;
import dev.freshet.server.group.offsets.TopicIds;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataListener;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partitions;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the group coordinator in step with the topics. It has the metadata a moment before clients
 * do, so the coordinator never takes a new topic for a deleted one, nor sweeps too early.
 */
final class TopicFollower implements MetadataListener, TopicIds {
  private static final int HEAP_SHARE = 4;

  private final GroupCoordinator groups;
  private volatile MetadataImage image;
  private volatile ClusterView view;

  TopicFollower(
      MetadataImage image,
      Partitions partitions,
      @Nullable Supplier<Peers> peers,
      Environment environment,
      Supplier<UUID> randomIds) {
    this.image = image;
    this.view = new ImageView(image);
    var topic =
        new InternalTopic(
            TopicNames.CONSUMER_OFFSETS, () -> this.image, partitions, peers, environment);
    this.groups =
        new GroupCoordinator(
            topic,
            this,
            () -> view,
            image.brokerConfig(),
            environment,
            randomIds,
            environment.heap().heapBytes() / HEAP_SHARE);
  }

  GroupCoordinator groups() {
    return groups;
  }

  @Override
  public @Nullable Uuid idOf(String name) {
    TopicImage topic = image.topic(name);
    return topic == null ? null : topic.id();
  }

  @Override
  public void onChange(MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    image = next;
    view = new ImageView(next);
    groups.follow(changed, deleted);
  }
}
