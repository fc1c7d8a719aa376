package dev.freshet.server.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionSettings;
import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** A partition of this broker, as a coordinator's log. */
final class PartitionLog implements CoordinatorLog {
  private final Partition partition;
  private final Environment environment;

  PartitionLog(Partition partition, Environment environment) {
    this.partition = partition;
    this.environment = environment;
  }

  @Override
  public int maxBatchBytes() {
    PartitionSettings settings = partition.settings();
    return Math.min(settings.rules().maxBatchBytes(), settings.log().segmentBytes());
  }

  @Override
  public long replay(Visitor visitor) throws IOException {
    return partition.replay(
        (batch, record) -> visitor.visit(requireNonNull(record.key()), record.value()));
  }

  /** The caller may be an event loop, so an append that might block goes to the pool. */
  @Override
  public CompletableFuture<Appended> append(List<EncodedRecord> records) {
    long nowMs = environment.clock().wallMs();
    var builder = new BatchBuilder(nowMs);
    for (EncodedRecord record : records) {
      builder.add(record.key(), record.value());
    }
    RecordBatch batch = builder.build();
    try {
      AppendResult result = partition.tryAppend(batch, Origin.COORDINATOR, nowMs, Runnable::run);
      if (result != null) {
        return completedFuture(outcome(result));
      }
    } catch (IOException e) {
      return completedFuture(new Appended(partition.storageError(), -1));
    }
    var appended = new CompletableFuture<Appended>();
    environment.pool().execute(() -> appended.complete(appendBlocking(batch)));
    return appended;
  }

  @Override
  public CompletableFuture<Errors> awaitHighWatermark(long offset) {
    return partition.awaitHighWatermark(offset);
  }

  private Appended appendBlocking(RecordBatch batch) {
    try {
      return outcome(partition.append(batch, Origin.COORDINATOR));
    } catch (IOException e) {
      return new Appended(partition.storageError(), -1);
    }
  }

  /** With no producer, a batch is refused only if {@code segment.bytes} was lowered just now. */
  private static Appended outcome(AppendResult result) {
    return result instanceof AppendResult.Stored stored
        ? new Appended(Errors.NONE, stored.lastOffset() + 1)
        : new Appended(Errors.RECORD_LIST_TOO_LARGE, -1);
  }
}
