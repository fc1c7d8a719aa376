package dev.freshet.server.sharestate;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ShareGroupSettings;
import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.coordinator.CoordinatorTopic;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.InternalTopic;
import dev.freshet.server.coordinator.Round;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The share states that this broker coordinates. Any thread may call it. */
public final class StateCoordinator implements StateCalls, AutoCloseable {
  private final Coordinator<StateRecord, StateTable> coordinator;
  private final IntFunction<Runnable> cuts;
  private final Round<StateTable> pruning;

  /**
   * Makes a coordinator.
   *
   * @param cuts notes how far a partition is committed, and gives the task that drops those records
   */
  StateCoordinator(
      CoordinatorTopic topic,
      IntFunction<Runnable> cuts,
      Predicate<SharePartitionKey> partitionExists,
      BrokerConfig config,
      Environment environment) {
    int updatesPerSnapshot = config.get(ShareGroupSettings.UPDATES_PER_SNAPSHOT);
    this.coordinator =
        new Coordinator<>(
            topic,
            new StateCodec(),
            effects -> new StateTable(effects, partitionExists, updatesPerSnapshot),
            environment);
    this.cuts = cuts;
    long intervalMs = config.get(ShareGroupSettings.PRUNE_INTERVAL_MS);
    pruning = new Round<>(coordinator, environment.clock(), this::prune);
    pruning.repeat(intervalMs, intervalMs);
  }

  /**
   * Starts a coordinator, which must be told of each change to the metadata.
   *
   * @param peers makes connections to other brokers; null on a single node
   */
  public static StateCoordinator start(
      Supplier<MetadataImage> metadata,
      Partitions partitions,
      @Nullable Supplier<Peers> peers,
      Environment environment) {
    return new StateCoordinator(
        new InternalTopic(TopicNames.SHARE_GROUP_STATE, metadata, partitions, peers, environment),
        index -> cutOf(partitions.get(TopicNames.SHARE_GROUP_STATE, index), environment.pool()),
        key -> {
          TopicImage topic = metadata.get().topic(key.topicId());
          return topic != null && key.partition() < topic.partitions().size();
        },
        metadata.get().brokerConfig(),
        environment);
  }

  /** Followers take the new start over, and retention removes the segments below it. */
  private static Runnable cutOf(@Nullable Partition partition, Executor pool) {
    if (partition == null) {
      return () -> {};
    }
    long offset = partition.log().highWatermark().offset();
    Runnable cut =
        () -> {
          try {
            if (!partition.isOver()) {
              partition.log().advanceStartOffset(offset);
            }
          } catch (IOException e) {
            LoggerFactory.getLogger(StateCoordinator.class)
                .warn("Cannot prune {}: {}", partition.log().id().name(), e.getMessage());
          }
        };
    return () -> pool.execute(cut);
  }

  @Override
  public CompletableFuture<StoredState> call(StateCall call) {
    int partitionCount = coordinator.partitionCount();
    if (call.flaw() != null) {
      return completedFuture(StoredState.failed(Errors.INVALID_REQUEST));
    } else if (partitionCount == 0) {
      return completedFuture(StoredState.failed(Errors.NOT_COORDINATOR));
    }
    int partition = Coordinator.partitionFor(call.key().coordinatorKey(), partitionCount);
    return coordinator.submitTo(
        partition,
        (table, reply) -> {
          reply.send(table.answer(call));
          if (table.pruning.isOverdue()) {
            table.pruning.start(() -> cuts.apply(partition));
          }
        },
        StoredState::failed);
  }

  /** Moves with the partitions, and removes the states of deleted topics. */
  public void follow(List<TopicImage> changed, List<TopicImage> deleted) {
    coordinator.follow(changed, deleted);
    if (!deleted.isEmpty()) {
      deleteOrphans();
    }
  }

  void deleteOrphans() {
    coordinator.visitInTurn((table, partition) -> table.deleteOrphans(), () -> {});
  }

  private void prune(StateTable table, int partition) {
    if (table.pruning.isWorthwhile()) {
      table.pruning.start(() -> cuts.apply(partition));
    }
  }

  @Override
  public void close() {
    pruning.stop();
    coordinator.close();
  }
}
