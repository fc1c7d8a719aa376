package dev.freshet.server.api.records;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Producer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One Produce request on its way, in three stages. Each write is appended, on the event loop if
 * that is quick and otherwise on the I/O pool; one that opens a transaction first waits for its
 * coordinator. Then all are committed together. Then the request is answered. The event loop owns
 * what is not atomic, until the thread that appends last takes over.
 */
final class Production {
  /** How many bytes of records, once decompressed, an event loop checks for one request. */
  private static final int LOOP_ALLOWANCE_BYTES = 2 * 1024 * 1024;

  private final Call call;
  private final boolean acknowledged;
  private final boolean awaitsFollowers;
  private final int timeoutMs;
  private final ProduceResponseData response;
  private final ProduceTools tools;
  private final List<PartitionWrite> writes = new ArrayList<>(1);
  private final CompletableFuture<ProduceResponseData> answer = new CompletableFuture<>();

  // Both count the request itself as well, until the stage has been begun for all its writes.
  private final AtomicInteger unappended = new AtomicInteger(1);
  private final AtomicInteger uncommitted = new AtomicInteger(1);

  private @Nullable Partition firstPartition;
  private @Nullable Set<Partition> otherPartitions;
  private long allowanceBytes = LOOP_ALLOWANCE_BYTES;

  /** Heavy validations run one after another, so that a request occupies one thread at most. */
  private @Nullable CompletableFuture<Void> heavyWork;

  /** The writes that wait for {@link #verifyTogether}, so that their coordinator syncs once. */
  private @Nullable Map<Producer, List<PartitionWrite>> unverified;

  private volatile @Nullable Throwable failure;

  Production(
      Call call, short acks, int timeoutMs, ProduceResponseData response, ProduceTools tools) {
    this.call = call;
    acknowledged = acks != 0;
    awaitsFollowers = acks == -1;
    this.timeoutMs = timeoutMs;
    this.response = response;
    this.tools = tools;
  }

  /**
   * Whether a partition is new to the request. Two writes to one could be appended in either order.
   */
  boolean claim(Partition partition) {
    if (firstPartition == null) {
      firstPartition = partition;
      return true;
    }
    if (otherPartitions == null) {
      otherPartitions = new HashSet<>();
    }
    return partition != firstPartition && otherPartitions.add(partition);
  }

  void add(PartitionWrite write) {
    writes.add(write);
    unappended.incrementAndGet();
    long nowMs = tools.clock().wallMs();
    long checkedBytes = write.tryValidate(allowanceBytes, nowMs);
    if (checkedBytes < 0) {
      allowanceBytes = 0;
      CompletableFuture<Void> earlier = heavyWork == null ? completedFuture(null) : heavyWork;
      heavyWork = earlier.thenRunAsync(() -> appendOnPool(write), tools.ioPool());
    } else {
      allowanceBytes -= checkedBytes;
      appendOnLoop(write, nowMs);
    }
  }

  /** Follows the last {@link #add}. */
  CompletableFuture<ProduceResponseData> finish() {
    if (!acknowledged) {
      call.dropAnswer();
    }
    verifyTogether();
    appendedOne(call.loop());
    return answer;
  }

  private void appendOnLoop(PartitionWrite write, long nowMs) {
    try {
      if (!write.tryAppend(nowMs)) {
        tools.ioPool().execute(() -> appendOnPool(write));
        return;
      }
      if (write.needsVerification()) {
        if (unverified == null) {
          unverified = new HashMap<>();
        }
        unverified.computeIfAbsent(write.producer(), producer -> new ArrayList<>()).add(write);
        return;
      }
    } catch (RuntimeException | LinkageError e) {
      failure = e; // The request cannot end yet: other writes may still be reading its frame.
    }
    appendedOne(call.loop());
  }

  private void appendOnPool(PartitionWrite write) {
    try {
      write.validateAndAppend();
      if (write.needsVerification()) {
        verify(List.of(write));
        return;
      }
    } catch (RuntimeException | LinkageError e) {
      failure = e;
    }
    appendedOne(Runnable::run);
  }

  private void verifyTogether() {
    Map<Producer, List<PartitionWrite>> waiting = unverified;
    if (waiting != null) {
      unverified = null;
      waiting.values().forEach(this::verify);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Neither a verdict nor an append throws.
  private void verify(List<PartitionWrite> ofOneProducer) {
    Runnable tryAgain =
        () -> {
          long nowMs = tools.clock().wallMs();
          ofOneProducer.forEach(write -> appendOnLoop(write, nowMs));
          verifyTogether();
        };
    PartitionWrite.verify(ofOneProducer).thenRunAsync(tryAgain, call.loop());
  }

  /** No commit starts before the last append, so that the syncs run side by side. */
  private void appendedOne(Executor syncStarter) {
    if (unappended.decrementAndGet() > 0) {
      return;
    }
    for (PartitionWrite write : writes) {
      if (write.isAppended()) {
        commit(write, syncStarter);
      }
    }
    if (acknowledged) {
      call.tookEffect(); // With acks=0 the outcome comes at once, and may end the connection.
    }
    committedOne();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The outcome is a value; it cannot fail.
  private void commit(PartitionWrite write, Executor syncStarter) {
    if (writes.size() > 1) {
      // As on Kafka, a waiting consumer gets the records of one request in one answer.
      write.partition().holdWakeUpsUntil(answer);
    }
    try {
      write.partition().commit(syncStarter);
    } catch (RuntimeException e) {
      failure = e;
      return;
    }
    if (acknowledged) {
      uncommitted.incrementAndGet();
      write
          .acknowledgement(awaitsFollowers, timeoutMs)
          .thenAccept(
              outcome -> {
                write.settle(outcome);
                committedOne();
              });
    }
  }

  private void committedOne() {
    if (uncommitted.decrementAndGet() > 0) {
      return;
    }
    Throwable cause = failure == null && !acknowledged ? unreportedError() : failure;
    if (cause == null) {
      answer.complete(response);
    } else {
      answer.completeExceptionally(cause);
    }
  }

  /** With acks=0, a closed connection is all that can make a client look at its metadata again. */
  private @Nullable RefusedRequestException unreportedError() {
    for (TopicProduceResponse topic : response.responses()) {
      for (PartitionProduceResponse partition : topic.partitionResponses()) {
        if (partition.errorCode() != Errors.NONE.code()) {
          return new RefusedRequestException(
              "a Produce with acks=0 failed with " + Errors.forCode(partition.errorCode()));
        }
      }
    }
    return null;
  }
}
