package dev.freshet.server.coordinator;

import dev.freshet.server.client.Peers;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One of this broker's internal topics, as a coordinator's. */
public final class InternalTopic implements CoordinatorTopic {
  private final String name;
  private final Supplier<MetadataImage> metadata;
  private final Partitions partitions;
  private final @Nullable Witnesses witnesses;
  private final Environment environment;

  /**
   * Makes a topic.
   *
   * @param metadata what the coordinator knows of other topics comes from this too
   * @param peers makes connections to other brokers; null on a single node
   */
  public InternalTopic(
      String name,
      Supplier<MetadataImage> metadata,
      Partitions partitions,
      @Nullable Supplier<Peers> peers,
      Environment environment) {
    this.name = name;
    this.metadata = metadata;
    this.partitions = partitions;
    this.witnesses = peers == null ? null : new Witnesses(name, peers.get(), environment.pool());
    this.environment = environment;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean moves() {
    return witnesses != null;
  }

  @Override
  public int partitionCount() {
    TopicImage topic = metadata.get().topic(name);
    return topic == null ? 0 : topic.partitions().size();
  }

  @Override
  public @Nullable CoordinatorLog log(int index) {
    Partition partition = partitions.get(name, index);
    TopicImage topic = metadata.get().topic(name);
    if (partition == null || topic == null || index >= topic.partitions().size()) {
      return null;
    }
    // With metadata older than its election, a coordinator would take new topics for deleted ones.
    return topic.partitions().get(index).leaderEpoch() == partition.leaderEpoch()
        ? new PartitionLog(partition, witnesses, environment)
        : null;
  }
}
