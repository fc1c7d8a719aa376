package dev.freshet.server.controls;

import org.jspecify.annotations.Nullable;

/**
 * Which records of a topic to read. Start from {@link #of}.
 *
 * @param partition null for all
 * @param fromOffset in each partition
 * @param committedOnly whether to read as a {@code read_committed} consumer does
 * @param maxBytes reading stops with the record that reaches this size of keys, values and headers
 */
public record RecordQuery(
    String topic,
    @Nullable Integer partition,
    long fromOffset,
    boolean committedOnly,
    int maxRecords,
    long maxBytes) {

  /**
   * Checks the numbers.
   *
   * @throws ControlException if one is out of range
   */
  public RecordQuery {
    if ((partition != null && partition < 0) || fromOffset < 0) {
      throw ControlException.invalid("A partition or an offset cannot be negative.");
    }
    if (maxRecords < 1 || maxBytes < 1) {
      throw ControlException.invalid("A limit must be at least 1.");
    }
  }

  /** Every committed record of a topic. */
  public static RecordQuery of(String topic) {
    return new RecordQuery(topic, null, 0, true, Integer.MAX_VALUE, Long.MAX_VALUE);
  }

  public RecordQuery partition(int index) {
    return new RecordQuery(topic, index, fromOffset, committedOnly, maxRecords, maxBytes);
  }

  public RecordQuery from(long offset) {
    return new RecordQuery(topic, partition, offset, committedOnly, maxRecords, maxBytes);
  }

  /** Also the records of aborted and open transactions. */
  public RecordQuery includingUncommitted() {
    return new RecordQuery(topic, partition, fromOffset, false, maxRecords, maxBytes);
  }

  public RecordQuery limit(int records) {
    return new RecordQuery(topic, partition, fromOffset, committedOnly, records, maxBytes);
  }
}
