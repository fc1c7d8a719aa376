package dev.freshet.server.coordinator;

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
  private final Environment environment;

  public InternalTopic(
      String name,
      Supplier<MetadataImage> metadata,
      Partitions partitions,
      Environment environment) {
    this.name = name;
    this.metadata = metadata;
    this.partitions = partitions;
    this.environment = environment;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int partitionCount() {
    TopicImage topic = metadata.get().topic(name);
    return topic == null ? 0 : topic.partitions().size();
  }

  @Override
  public @Nullable CoordinatorLog log(int index) {
    Partition partition = partitions.get(name, index);
    return partition == null ? null : new PartitionLog(partition, environment);
  }
}
