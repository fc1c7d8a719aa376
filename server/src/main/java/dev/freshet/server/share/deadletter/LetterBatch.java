package dev.freshet.server.share.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.share.DeadLetter;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.log.LogReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts as many dead letters as fit into one batch, in order. One thread uses it, once. */
final class LetterBatch {
  /** Only a single letter makes a batch much larger than this. */
  private static final int FULL_BYTES = 512 * 1024;

  /** More than the lengths and deltas in a letter take. */
  private static final int FRAMING_BYTES = 64;

  private final SharePartitionKey key;
  private final String sourceTopic;
  private final List<DeadLetter> letters;
  private final int maxBytes;
  private final long timestamp;
  private final BatchBuilder builder;
  private boolean full;

  LetterBatch(
      SharePartitionKey key,
      String sourceTopic,
      List<DeadLetter> letters,
      int maxBytes,
      long timestamp) {
    this.key = key;
    this.sourceTopic = sourceTopic;
    this.letters = letters;
    this.maxBytes = maxBytes;
    this.timestamp = timestamp;
    builder = new BatchBuilder(timestamp);
  }

  /** Adds letters with the keys and values of their records, blocking. */
  void copyFrom(LogReader source, Decompressors decompressors) throws IOException {
    source.walk(
        nextOffset(),
        letters.get(letters.size() - 1).offset() + 1,
        (header, cursor) -> {
          if (nextOffset() <= header.lastOffset()) {
            try (RecordReader records = decompressors.open(cursor.batch())) {
              LogRecord record;
              while (nextOffset() <= header.lastOffset() && (record = records.read()) != null) {
                while (nextOffset() <= record.offset()) {
                  add(nextOffset() == record.offset() ? record : null);
                }
              }
            }
          }
          return nextOffset() != Long.MAX_VALUE;
        });
  }

  /** Letters that were not copied, or whose records are gone, have only their headers. */
  RecordBatch build() {
    while (nextOffset() != Long.MAX_VALUE) {
      add(null);
    }
    return builder.build();
  }

  private long nextOffset() {
    int index = builder.recordCount();
    return full || index == letters.size() ? Long.MAX_VALUE : letters.get(index).offset();
  }

  private void add(@Nullable LogRecord original) {
    int index = builder.recordCount();
    List<LogRecord.Header> headers = headersOf(letters.get(index));
    ByteBuffer recordKey = original == null ? null : original.key();
    ByteBuffer value = original == null ? null : original.value();
    long sizeBytes = FRAMING_BYTES + sizeOf(recordKey) + sizeOf(value);
    for (LogRecord.Header header : headers) {
      sizeBytes += sizeOf(header.key()) + sizeOf(header.value());
    }
    boolean fits = builder.sizeBytes() + sizeBytes <= maxBytes;
    if (fits || index == 0) {
      builder.add(
          new LogRecord(index, timestamp, fits ? recordKey : null, fits ? value : null, headers));
    }
    full = !fits || builder.sizeBytes() >= FULL_BYTES;
  }

  private List<LogRecord.Header> headersOf(DeadLetter letter) {
    String cause =
        letter.rejected() ? "A consumer rejected it." : "It reached the limit of deliveries.";
    return List.of(
        header("topic", sourceTopic),
        header("partition", key.partition()),
        header("offset", letter.offset()),
        header("group", key.groupId()),
        header("delivery.count", letter.deliveryCount()),
        header("message", cause));
  }

  private static LogRecord.Header header(String name, Object value) {
    return new LogRecord.Header(
        UTF_8.encode("__dlq.errors." + name), UTF_8.encode(value.toString()));
  }

  private static long sizeOf(@Nullable ByteBuffer field) {
    return field == null ? 0 : field.remaining();
  }
}
