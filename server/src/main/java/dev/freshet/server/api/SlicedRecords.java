package dev.freshet.server.api;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.segment.LogSlice;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;
import org.jspecify.annotations.Nullable;

/**
 * Records in an answer that are sent straight from their segment file. The slice has one owner at a
 * time: this object until the connection takes it.
 */
public final class SlicedRecords implements BaseRecords, AutoCloseable {
  private final int sizeBytes;
  private @Nullable LogSlice slice;

  public SlicedRecords(LogSlice slice) {
    this.slice = slice;
    sizeBytes = slice.sizeBytes();
  }

  @Override
  public int sizeInBytes() {
    return sizeBytes;
  }

  /** Passes the slice, and the duty to close it, to the caller. */
  public LogSlice take() {
    LogSlice taken = requireNonNull(slice);
    slice = null;
    return taken;
  }

  @Override
  public void close() {
    if (slice != null) {
      take().close();
    }
  }

  @Override
  public RecordsSend<SlicedRecords> toSend() {
    throw new UnsupportedOperationException("Only Kafka's own network layer sends this way");
  }
}
