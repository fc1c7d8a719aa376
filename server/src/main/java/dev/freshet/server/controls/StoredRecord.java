package dev.freshet.server.controls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as it lies in a partition. Its arrays are copies.
 *
 * @param timestamp in milliseconds since the epoch
 * @param value null for a tombstone
 */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record StoredRecord(
    String topic,
    int partition,
    long offset,
    long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<Header> headers,
    Status status) {

  /** What became of a record's transaction. One that was written outside any is committed. */
  public enum Status {
    COMMITTED,
    ABORTED,
    OPEN
  }

  /** One header. Names can repeat. */
  @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
  public record Header(String name, byte @Nullable [] value) {
    public @Nullable String valueText() {
      return text(value);
    }
  }

  /** The key, read as UTF-8. */
  public @Nullable String keyText() {
    return text(key);
  }

  /** The value, read as UTF-8. */
  public @Nullable String valueText() {
    return text(value);
  }

  @Override
  public String toString() {
    return "%s-%d@%d %s=%s (%s)"
        .formatted(topic, partition, offset, keyText(), valueText(), status);
  }

  private static @Nullable String text(byte @Nullable [] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
