package dev.freshet.server.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** A topic of one partition, in memory, whose writes and syncs a test can hold up or fail. */
public final class MemoryLog implements CoordinatorLog, CoordinatorTopic {
  public final List<List<EncodedRecord>> batches = new ArrayList<>();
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
    return batches.stream().flatMap(List::stream).toList();
  }

  @Override
  public String name() {
    return "memory";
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

  /** Here an offset counts batches. */
  @Override
  public long replay(Visitor visitor) throws IOException {
    replays++;
    if (failReplays) {
      throw new IOException("The test fails this replay");
    }
    for (EncodedRecord record : records()) {
      visitor.visit(
          ByteBuffer.wrap(record.key()),
          record.value() == null ? null : ByteBuffer.wrap(record.value()));
    }
    return batches.size();
  }

  @Override
  public CompletableFuture<Appended> append(List<EncodedRecord> records) {
    var result = new CompletableFuture<Appended>();
    heldAppends.add(() -> result.complete(appendNow(records)));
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

  private Appended appendNow(List<EncodedRecord> records) {
    duringAppend.run();
    Errors error = nextAppendError;
    nextAppendError = Errors.NONE;
    if (error == Errors.NONE) {
      batches.add(List.copyOf(records));
      syncedBatches = holdingSyncs ? syncedBatches : batches.size();
    }
    return new Appended(error, batches.size());
  }

  private void loseUnsynced() {
    batches.subList(syncedBatches, batches.size()).clear();
  }
}
