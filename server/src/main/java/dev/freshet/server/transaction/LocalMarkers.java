package dev.freshet.server.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.CoordinatorAppend;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionRef;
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
import org.apache.kafka.common.protocol.Errors;

/** Writes markers to the partitions of this broker. Any thread may use it. */
public final class LocalMarkers implements MarkerChannel {
  /** The caller may be an event loop, which writes no more markers than this in one go. */
  private static final int MAX_ON_CALLERS_THREAD = 100;

  /** The way to {@code __consumer_offsets}, whose coordinator must see each marker in its place. */
  @FunctionalInterface
  public interface OffsetsTopic {
    CompletableFuture<Errors> endTransaction(int partition, TransactionEnd end);
  }

  private final Partitions partitions;
  private final OffsetsTopic offsets;
  private final Environment environment;

  /** The latest write of each producer that has one under way. */
  private final Map<Long, CompletableFuture<?>> underWay = new ConcurrentHashMap<>();

  public LocalMarkers(Partitions partitions, OffsetsTopic offsets, Environment environment) {
    this.partitions = partitions;
    this.offsets = offsets;
    this.environment = environment;
  }

  /**
   * A producer's writes take turns. A coordinator that has reloaded repeats its markers, and a
   * straggler of its first attempt must not land in the transaction after.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Errors are values.
  public CompletableFuture<Map<PartitionRef, Errors>> write(
      TransactionEnd end, Set<PartitionRef> targets) {
    var written = new CompletableFuture<Map<PartitionRef, Errors>>();
    Runnable start =
        () ->
            writeAll(end, targets)
                .thenAccept(
                    failures -> {
                      underWay.remove(end.producer().id(), written);
                      written.complete(failures);
                    });
    CompletableFuture<?> earlier = underWay.put(end.producer().id(), written);
    if (earlier != null) {
      earlier.thenRun(() -> environment.pool().execute(start));
    } else if (targets.size() > MAX_ON_CALLERS_THREAD) {
      environment.pool().execute(start);
    } else {
      start.run();
    }
    return written;
  }

  private CompletableFuture<Map<PartitionRef, Errors>> writeAll(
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
      return completedFuture(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    }
    CompletableFuture<Errors> committed =
        target.topic().equals(TopicNames.CONSUMER_OFFSETS)
            ? offsets.endTransaction(target.index(), end)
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

  private boolean coordinatorSyncs() {
    Partition any = partitions.get(TopicNames.TRANSACTION_STATE, 0);
    return any != null && any.settings().flushMessages() == 1;
  }
}
