package dev.freshet.server.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.CoordinatorAppend;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.PartitionSettings;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.Futures;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Writes markers to the partitions of this broker. Any thread may use it. */
public final class LocalMarkers implements MarkerChannel {
  /** The way to {@code __consumer_offsets}, whose coordinator must see each marker in its place. */
  @FunctionalInterface
  public interface OffsetsTopic {
    CompletableFuture<Errors> endTransaction(int partition, TransactionEnd end);
  }

  private final Partitions partitions;
  private final OffsetsTopic offsets;
  private final Environment environment;
  private final Supplier<MetadataImage> image;
  private volatile @Nullable SyncPolicy syncPolicy;

  /** Whether coordinators sync their records, according to one image. */
  private record SyncPolicy(MetadataImage image, boolean syncs) {}

  private LocalMarkers(
      Partitions partitions,
      OffsetsTopic offsets,
      Supplier<MetadataImage> image,
      Environment environment) {
    this.partitions = partitions;
    this.offsets = offsets;
    this.image = image;
    this.environment = environment;
  }

  public static MarkerChannel of(
      Partitions partitions,
      OffsetsTopic offsets,
      Supplier<MetadataImage> image,
      Environment environment) {
    var markers = new LocalMarkers(partitions, offsets, image, environment);
    return new MarkersInTurn(markers, environment.pool());
  }

  @Override
  public CompletableFuture<Map<PartitionRef, Errors>> write(
      TransactionEnd end, Set<PartitionRef> targets) {
    Map<PartitionRef, Errors> failures = new ConcurrentHashMap<>();
    List<CompletableFuture<Void>> writes = new ArrayList<>();
    for (PartitionRef target : targets) {
      writes.add(
          writeOne(end, target)
              .thenAccept(
                  error -> {
                    if (error != Errors.NONE) {
                      failures.put(target, error);
                    }
                  }));
    }
    return Futures.allOf(writes).thenApply(done -> failures);
  }

  private CompletableFuture<Errors> writeOne(TransactionEnd end, PartitionRef target) {
    Partition partition = partitions.get(target.topic(), target.index());
    if (partition == null) {
      return completedFuture(partitions.whyMissing(target.topic(), target.index()));
    }
    CompletableFuture<Errors> committed =
        target.topic().equals(TopicNames.CONSUMER_OFFSETS)
            ? offsets.endTransaction(target.index(), end).thenApply(LocalMarkers::asPartitionError)
            : append(end, partition);
    return committed.thenCompose(
        error -> error == Errors.NONE ? syncIfNeeded(partition) : completedFuture(error));
  }

  private CompletableFuture<Errors> append(TransactionEnd end, Partition partition) {
    RecordBatch batch = end.toBatch(environment.clock().wallMs());
    return CoordinatorAppend.start(partition, batch, end.origin(), environment.pool())
        .thenCompose(
            append ->
                append.error() == Errors.NONE
                    ? partition.awaitHighWatermark(append.endOffset())
                    : completedFuture(append.error()));
  }

  /**
   * A marker must be as durable as the coordinator's note that it was written, whatever its topic's
   * {@code flush.messages}. Otherwise a power cut leaves the transaction open for good, or lets the
   * producer's next marker decide it.
   */
  private CompletableFuture<Errors> syncIfNeeded(Partition partition) {
    Log log = partition.log();
    if (log.highWatermark().offset() <= log.syncedEnd().offset() || !coordinatorSyncs()) {
      return completedFuture(Errors.NONE);
    }
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            log.sync();
            return Errors.NONE;
          } catch (IOException e) {
            return partition.storageError();
          }
        },
        environment.pool());
  }

  /** From the metadata, since this broker need hold no replica of the coordinator's topic. */
  @SuppressWarnings("ReferenceEquality") // An image keeps its identity until it changes.
  private boolean coordinatorSyncs() {
    MetadataImage metadata = image.get();
    SyncPolicy policy = syncPolicy;
    if (policy == null || policy.image() != metadata) {
      TopicImage topic = metadata.topic(TopicNames.TRANSACTION_STATE);
      boolean syncs =
          topic != null
              && PartitionSettings.of(topic, metadata.brokerConfig()).flushMessages() == 1;
      policy = new SyncPolicy(metadata, syncs);
      syncPolicy = policy;
    }
    return policy.syncs();
  }

  /** Whoever sent the marker looks for a partition's leader, not for a coordinator. */
  private static Errors asPartitionError(Errors error) {
    return switch (error) {
      case NOT_COORDINATOR, COORDINATOR_LOAD_IN_PROGRESS, COORDINATOR_NOT_AVAILABLE ->
          Errors.NOT_LEADER_OR_FOLLOWER;
      default -> error;
    };
  }
}
