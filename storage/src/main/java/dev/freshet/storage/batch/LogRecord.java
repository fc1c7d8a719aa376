package dev.freshet.storage.batch;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record, copied out of its batch. A null value is a tombstone. */
public record LogRecord(
    long offset,
    long timestamp,
    @Nullable ByteBuffer key,
    @Nullable ByteBuffer value,
    List<Header> headers) {

  /** A header, whose key is UTF-8 by convention only. */
  public record Header(ByteBuffer key, @Nullable ByteBuffer value) {}
}
