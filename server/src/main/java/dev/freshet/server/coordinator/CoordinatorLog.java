package dev.freshet.server.coordinator;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What a {@link Shard} needs of its partition. Futures carry errors as values. */
public interface CoordinatorLog {
  /** The topic's {@code max.message.bytes}. */
  int maxBatchBytes();

  /**
   * Shows every record in order, blocking meanwhile.
   *
   * @return the offset after the last record
   */
  long replay(Visitor visitor) throws IOException;

  /** Appends the records as one batch. */
  CompletableFuture<Appended> append(List<EncodedRecord> records);

  /** Completes once all records below the offset are safe, or never will be. */
  CompletableFuture<Errors> awaitHighWatermark(long offset);

  /** Receives records. The buffers are valid only during the call. */
  @FunctionalInterface
  interface Visitor {
    void visit(ByteBuffer key, @Nullable ByteBuffer value);
  }

  /** The outcome of an append; without an error, the offset after the batch. */
  record Appended(Errors error, long endOffset) {}
}
