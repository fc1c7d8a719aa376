package dev.freshet.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as it lies in a partition. Its arrays are the caller's own; {@code equals} does not look
 * into them.
 *
 * @param valueBytes null for a tombstone
 * @param headers in their order; names can repeat
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredRecord(
    String topic,
    int partition,
    long offset,
    Instant timestamp,
    byte @Nullable [] keyBytes,
    byte @Nullable [] valueBytes,
    List<Header> headers) {

  /** One header of a record. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Header(String name, byte @Nullable [] valueBytes) {
    /** The value as UTF-8 text. */
    public @Nullable String value() {
      return text(valueBytes);
    }

    @Override
    public String toString() {
      return name + "=" + value();
    }
  }

  /** The key as UTF-8 text. */
  public @Nullable String key() {
    return text(keyBytes);
  }

  /** The value as UTF-8 text. */
  public @Nullable String value() {
    return text(valueBytes);
  }

  @Override
  public String toString() {
    return topic + "-" + partition + "@" + offset + " " + key() + "=" + value();
  }

  private static @Nullable String text(byte @Nullable [] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
