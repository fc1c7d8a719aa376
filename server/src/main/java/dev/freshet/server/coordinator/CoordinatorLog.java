package dev.freshet.server.coordinator;

import dev.freshet.server.partition.CoordinatorAppend;
import dev.freshet.server.partition.Producer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Shard} needs of its partition, during one leader epoch. Futures carry errors as
 * values.
 */
public interface CoordinatorLog {
  /** The topic's {@code max.message.bytes}. */
  int maxBatchBytes();

  int leaderEpoch();

  /** Whether that epoch has ended. No append succeeds afterwards. */
  boolean isOver();

  /** Whether so many replicas are in sync that a write can be committed. */
  boolean hasEnoughReplicas();

  /** NONE if no later epoch had committed anything at the time of the call. */
  CompletableFuture<Errors> confirmLeadership();

  /**
   * Shows every record in order, blocking meanwhile.
   *
   * @return the offset after the last record
   */
  long replay(Visitor visitor) throws IOException;

  /** Appends one batch. */
  CompletableFuture<CoordinatorAppend> append(Payload payload);

  /** NONE, unless the log has seen a later epoch of the payload's producer or coordinator. */
  Errors refusal(Payload payload);

  /** Completes once all records below the offset are safe, or never will be. */
  CompletableFuture<Errors> awaitHighWatermark(long offset);

  /** Receives records. The buffers are valid only during the call. */
  interface Visitor {
    /** The producer is the one in whose transaction the record is, if in any. */
    void visit(ByteBuffer key, @Nullable ByteBuffer value, @Nullable Producer producer);

    void visitMarker(long producerId, boolean commit);
  }
}
