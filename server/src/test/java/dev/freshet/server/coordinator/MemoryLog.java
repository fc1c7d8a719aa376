package dev.freshet.server.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.partition.CoordinatorAppend;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** A topic of one partition, in memory, whose writes and syncs a test can hold up or fail. */
public class MemoryLog implements CoordinatorLog, CoordinatorTopic {
  public final List<Payload> batches = new ArrayList<>();
  public int maxBatchBytes = 1024 * 1024;
  public int replays;
  public boolean failReplays;

  /** Runs inside each append, as the time that a slow write takes. */
  public Runnable duringAppend = () -> {};

  private final Queue<Runnable> heldAppends = new ArrayDeque<>();
  private final List<CompletableFuture<Errors>> awaitingSync = new ArrayList<>();
  private boolean holdingAppends;
  private boolean holdingSyncs;
  private int syncedBatches;
  private Errors nextAppendError = Errors.NONE;

  public void holdSyncs() {
    holdingSyncs = true;
  }

  /** Ends the sync that was held, with an outcome for all who waited for it. */
  public void finishSync(Errors outcome) {
    holdingSyncs = false;
    if (outcome == Errors.NONE) {
      syncedBatches = batches.size();
    } else {
      loseUnsynced();
    }
    var waiting = List.copyOf(awaitingSync);
    awaitingSync.clear();
    waiting.forEach(future -> future.complete(outcome));
  }

  public void holdAppends() {
    holdingAppends = true;
  }

  public void releaseAppends() {
    holdingAppends = false;
    while (!heldAppends.isEmpty()) {
      heldAppends.remove().run();
    }
  }

  public void failNextAppend(Errors error) {
    nextAppendError = error;
  }

  public List<EncodedRecord> records() {
    return batches.stream().flatMap(batch -> recordsIn(batch).stream()).toList();
  }

  public static List<EncodedRecord> recordsIn(Payload batch) {
    return batch instanceof Payload.Records content ? content.records() : List.of();
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public boolean moves() {
    return false;
  }

  @Override
  public boolean isOver() {
    return false;
  }

  @Override
  public boolean hasEnoughReplicas() {
    return true;
  }

  @Override
  public CompletableFuture<Errors> confirmLeadership() {
    return completedFuture(Errors.NONE);
  }

  @Override
  public int partitionCount() {
    return 1;
  }

  @Override
  public CoordinatorLog log(int partition) {
    return this;
  }

  @Override
  public int maxBatchBytes() {
    return maxBatchBytes;
  }

  @Override
  public int leaderEpoch() {
    return replays;
  }

  @Override
  public Errors refusal(Payload payload) {
    return Errors.NONE;
  }

  /** Here an offset counts batches. */
  @Override
  public long replay(Visitor visitor) throws IOException {
    replays++;
    if (failReplays) {
      throw new IOException("The test fails this replay");
    }
    for (Payload batch : batches) {
      if (batch instanceof Payload.Records content) {
        for (EncodedRecord record : content.records()) {
          visitor.visit(
              ByteBuffer.wrap(record.key()),
              record.value() == null ? null : ByteBuffer.wrap(record.value()),
              content.producer());
        }
      } else if (batch instanceof Payload.End marker) {
        visitor.visitMarker(marker.end().producer().id(), marker.end().marker().commit());
      }
    }
    return batches.size();
  }

  @Override
  public CompletableFuture<CoordinatorAppend> append(Payload payload) {
    var result = new CompletableFuture<CoordinatorAppend>();
    heldAppends.add(() -> result.complete(appendNow(payload)));
    if (!holdingAppends) {
      releaseAppends();
    }
    return result;
  }

  @Override
  public CompletableFuture<Errors> awaitHighWatermark(long offset) {
    if (offset <= syncedBatches) {
      return completedFuture(Errors.NONE);
    }
    var result = new CompletableFuture<Errors>();
    awaitingSync.add(result);
    return result;
  }

  private CoordinatorAppend appendNow(Payload payload) {
    duringAppend.run();
    Errors error = nextAppendError;
    nextAppendError = Errors.NONE;
    if (error == Errors.NONE) {
      batches.add(payload);
      syncedBatches = holdingSyncs ? syncedBatches : batches.size();
    }
    return new CoordinatorAppend(error, batches.size());
  }

  private void loseUnsynced() {
    batches.subList(syncedBatches, batches.size()).clear();
  }
}
