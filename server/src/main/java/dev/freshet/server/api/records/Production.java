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
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One Produce request on its way. Each write happens on the event loop if that is quick, and
 * otherwise on the I/O pool. The request takes effect when all are appended, and is answered when
 * all are committed. A write that opens a transaction waits in between for its coordinator. The
 * event loop owns what is not atomic.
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
  private final CompletableFuture<ProduceResponseData> answer = new CompletableFuture<>();

  // Both count the request itself as well, until all its writes have been begun.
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

  void write(PartitionWrite write) {
    unappended.incrementAndGet();
    long nowMs = tools.clock().wallMs();
    long checkedBytes = write.tryValidate(allowanceBytes, nowMs);
    if (checkedBytes < 0) {
      allowanceBytes = 0;
      CompletableFuture<Void> earlier = heavyWork == null ? completedFuture(null) : heavyWork;
      heavyWork = earlier.thenRunAsync(() -> guard(() -> appendBlocking(write)), tools.ioPool());
    } else {
      allowanceBytes -= checkedBytes;
      guard(() -> appendOnLoop(write, nowMs));
    }
  }

  /** Follows the last {@link #write}. */
  CompletableFuture<ProduceResponseData> finish() {
    if (!acknowledged) {
      call.dropAnswer();
    }
    verifyTogether();
    appendedOne();
    return answer;
  }

  private void appendOnLoop(PartitionWrite write, long nowMs) {
    if (!write.tryAppend(nowMs, call.loop())) {
      tools.ioPool().execute(() -> guard(() -> appendBlocking(write)));
    } else if (write.needsVerification()) {
      if (unverified == null) {
        unverified = new HashMap<>();
      }
      unverified.computeIfAbsent(write.producer(), producer -> new ArrayList<>()).add(write);
    } else {
      afterAppend(write);
    }
  }

  private void appendBlocking(PartitionWrite write) {
    write.validateAndAppend();
    if (write.needsVerification()) {
      verify(List.of(write));
    } else {
      afterAppend(write);
    }
  }

  private void verifyTogether() {
    Map<Producer, List<PartitionWrite>> waiting = unverified;
    if (waiting != null) {
      unverified = null;
      waiting.values().forEach(this::verify);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A verdict cannot fail, and the rest is guarded.
  private void verify(List<PartitionWrite> writes) {
    Runnable tryAgain =
        () -> {
          long nowMs = tools.clock().wallMs();
          writes.forEach(write -> guard(() -> appendOnLoop(write, nowMs)));
          verifyTogether();
        };
    PartitionWrite.verify(writes).thenRunAsync(tryAgain, call.loop());
  }

  private void afterAppend(PartitionWrite write) {
    awaitCommit(write);
    appendedOne();
  }

  /**
   * Runs a step of one write. If it throws, that write is over, but others may still be reading the
   * request.
   */
  private void guard(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | LinkageError e) {
      failure = e;
      appendedOne();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The outcome is a value; it cannot fail.
  private void awaitCommit(PartitionWrite write) {
    if (acknowledged && write.isAwaitingCommit()) {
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

  private void appendedOne() {
    if (unappended.decrementAndGet() == 0) {
      if (acknowledged) {
        call.tookEffect(); // With acks=0 the outcome comes at once, and may end the connection.
      }
      committedOne();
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
