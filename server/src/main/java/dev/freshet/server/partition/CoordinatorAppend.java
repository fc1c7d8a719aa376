package dev.freshet.server.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;

/**
 * The outcome of appending a batch that a coordinator built: its own records, or a marker.
 *
 * @param endOffset without an error, the offset after the batch
 */
public record CoordinatorAppend(Errors error, long endOffset) {
  /** The caller may be an event loop, so an append that might block goes to the pool. */
  public static CompletableFuture<CoordinatorAppend> start(
      Partition partition, RecordBatch batch, Origin origin, Executor pool) {
    if (!partition.hasEnoughReplicas()) {
      return completedFuture(new CoordinatorAppend(Errors.NOT_ENOUGH_REPLICAS, -1));
    }
    try {
      AppendResult result = partition.tryWrite(batch, origin, batch.maxTimestamp());
      if (result != null) {
        partition.commit(Runnable::run);
        return completedFuture(of(result));
      }
    } catch (IOException e) {
      return completedFuture(new CoordinatorAppend(partition.storageError(), -1));
    }
    var appended = new CompletableFuture<CoordinatorAppend>();
    pool.execute(() -> appended.complete(blocking(partition, batch, origin)));
    return appended;
  }

  /** Why the batch's producer would be refused if it were appended now, or NONE. */
  public static Errors refusal(Partition partition, RecordBatch batch, Origin origin) {
    AppendResult refusal = partition.log().producers().check(batch, origin, false);
    return refusal == null ? Errors.NONE : of(refusal).error();
  }

  private static CoordinatorAppend blocking(Partition partition, RecordBatch batch, Origin origin) {
    try {
      return of(partition.append(batch, origin));
    } catch (IOException e) {
      return new CoordinatorAppend(partition.storageError(), -1);
    }
  }

  private static CoordinatorAppend of(AppendResult result) {
    if (result instanceof AppendResult.Stored stored) {
      return new CoordinatorAppend(Errors.NONE, stored.lastOffset() + 1);
    } else if (result instanceof AppendResult.StaleEpoch) {
      return new CoordinatorAppend(Errors.INVALID_PRODUCER_EPOCH, -1);
    } else if (result instanceof AppendResult.StaleCoordinator) {
      return new CoordinatorAppend(Errors.TRANSACTION_COORDINATOR_FENCED, -1);
    }
    return new CoordinatorAppend(Errors.RECORD_LIST_TOO_LARGE, -1);
  }
}
