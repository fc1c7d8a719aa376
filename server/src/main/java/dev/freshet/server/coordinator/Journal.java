package dev.freshet.server.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.partition.CoordinatorAppend;
import dev.freshet.server.partition.Producer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a shard's records into batches, appends them, and tells when they are safe. Owned by the
 * shard's executor.
 *
 * <p>One append is under way at a time, since a batch must not reach the log if the one before it
 * failed. Appends do not wait for syncs, so one sync covers many batches.
 */
final class Journal {
  private static final int BATCH_HEADER_BYTES = 61;

  private final CoordinatorLog log;
  private final Executor owner;
  private final Executor ownerViaPool;
  private final Consumer<Errors> onFailure;
  private final Deque<Batch> unwritten = new ArrayDeque<>();
  private CompletableFuture<Errors> lastWrite = completedFuture(Errors.NONE);
  private CompletableFuture<?> lastAppend = completedFuture(null);
  private long writeCount;
  private boolean flushing;

  /**
   * Makes a journal.
   *
   * @param ownerViaPool the owner, for callbacks on threads that must not do the owner's work
   * @param onFailure run by the owner when records that were accepted may be lost
   */
  Journal(CoordinatorLog log, Executor owner, Executor ownerViaPool, Consumer<Errors> onFailure) {
    this.log = log;
    this.owner = owner;
    this.ownerViaPool = ownerViaPool;
    this.onFailure = onFailure;
  }

  /** Grows with every write, and tells whether there was one between two moments. */
  long writeCount() {
    return writeCount;
  }

  /** Completes, on any thread, once the append now under way has reached the log or failed. */
  CompletableFuture<?> lastAppend() {
    return lastAppend;
  }

  /** Completes, on any thread, once all records so far are safe or one of them has failed. */
  CompletableFuture<Errors> lastWrite() {
    startFlush();
    return lastWrite;
  }

  /** Whether one batch can hold the records. */
  boolean hasRoomFor(List<EncodedRecord> records) {
    return new Batch(new Payload.Records(new ArrayList<>(), null))
        .tryAdd(records, null, log.maxBatchBytes());
  }

  /**
   * Queues records for one batch, or returns false if no batch can hold them.
   *
   * @param producer in whose transaction they are, if in any
   */
  boolean add(List<EncodedRecord> records, @Nullable Producer producer) {
    int maxBytes = log.maxBatchBytes();
    Batch open = unwritten.peekLast();
    if (open != null && open.tryAdd(records, producer, maxBytes)) {
      writeCount++;
      return true;
    }
    var batch = new Batch(new Payload.Records(new ArrayList<>(), producer));
    if (!batch.tryAdd(records, producer, maxBytes)) {
      return false;
    }
    enqueue(batch);
    return true;
  }

  void add(Payload.End marker) {
    enqueue(new Batch(marker));
  }

  /** Has what is queued appended. Operations that are already waiting join its last batch. */
  void startFlush() {
    if (!flushing && !unwritten.isEmpty()) {
      flushing = true;
      owner.execute(this::flush);
    }
  }

  private void enqueue(Batch batch) {
    writeCount++;
    unwritten.add(batch);
    lastWrite = batch.safe;
  }

  /** Fails the batches that have not been appended. */
  void abandon(Errors error) {
    for (Batch batch; (batch = unwritten.poll()) != null; ) {
      batch.safe.complete(error);
    }
  }

  private void flush() {
    Batch batch = unwritten.poll();
    if (batch == null) {
      flushing = false;
      return;
    }
    CompletableFuture<CoordinatorAppend> append = log.append(batch.payload);
    lastAppend = append;
    Executor next = append.isDone() ? owner : ownerViaPool;
    var unused =
        append.whenComplete((appended, thrown) -> next.execute(() -> afterAppend(batch, appended)));
  }

  private void afterAppend(Batch batch, @Nullable CoordinatorAppend appended) {
    if (appended != null && appended.error() == Errors.NONE) {
      completeAtHighWatermark(appended.endOffset(), batch.safe);
      flush();
    } else {
      Errors error = forClients(appended == null ? null : appended.error());
      onFailure.accept(error);
      batch.safe.complete(error);
    }
  }

  private void completeAtHighWatermark(long offset, CompletableFuture<Errors> safe) {
    var unused =
        log.awaitHighWatermark(offset)
            .whenComplete(
                (outcome, thrown) -> {
                  Errors error = outcome == Errors.NONE ? outcome : forClients(outcome);
                  if (error != Errors.NONE) {
                    ownerViaPool.execute(() -> onFailure.accept(error));
                  }
                  safe.complete(error);
                });
  }

  /** Both errors make a client look for its coordinator and try again. */
  static Errors forClients(@Nullable Errors logError) {
    return logError == Errors.NOT_LEADER_OR_FOLLOWER || logError == Errors.KAFKA_STORAGE_ERROR
        ? Errors.NOT_COORDINATOR
        : Errors.COORDINATOR_NOT_AVAILABLE;
  }

  private static final class Batch {
    final Payload payload;
    final CompletableFuture<Errors> safe = new CompletableFuture<>();
    long sizeBytes = BATCH_HEADER_BYTES;

    Batch(Payload payload) {
      this.payload = payload;
    }

    boolean tryAdd(List<EncodedRecord> more, @Nullable Producer producer, int maxBytes) {
      if (!(payload instanceof Payload.Records content)
          || !Objects.equals(content.producer(), producer)) {
        return false;
      }
      List<EncodedRecord> records = content.records();
      long grownBytes = sizeBytes;
      int offsetDelta = records.size();
      for (EncodedRecord record : more) {
        grownBytes += record.sizeBytes(offsetDelta++);
      }
      if (grownBytes > maxBytes) {
        return false;
      }
      sizeBytes = grownBytes;
      records.addAll(more);
      return true;
    }
  }
}
