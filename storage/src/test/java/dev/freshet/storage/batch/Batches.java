package dev.freshet.storage.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.storage.codec.Codec;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Batches as Kafka's own client builds them. */
public final class Batches {
  private Batches() {}

  public static SimpleRecord record(long timestamp, String key, String value) {
    return new SimpleRecord(timestamp, bytes(key), bytes(value));
  }

  /** An uncompressed batch of one record, without a producer. */
  public static RecordBatch of(long timestamp, String key, String value) {
    return of(Codec.NONE, record(timestamp, key, value));
  }

  public static RecordBatch of(Codec codec, SimpleRecord... records) {
    return new RecordBatch(MemoryRecords.withRecords(compression(codec), records).buffer());
  }

  public static RecordBatch of(
      Codec codec, long producerId, int epoch, int sequence, SimpleRecord... records) {
    return new RecordBatch(
        MemoryRecords.withIdempotentRecords(
                compression(codec), producerId, (short) epoch, sequence, records)
            .buffer());
  }

  public static RecordBatch transactional(
      Codec codec, long producerId, int epoch, int sequence, SimpleRecord... records) {
    return new RecordBatch(
        MemoryRecords.withTransactionalRecords(
                compression(codec), producerId, (short) epoch, sequence, records)
            .buffer());
  }

  private static Compression compression(Codec codec) {
    return Compression.of(codec.name().toLowerCase(Locale.ROOT)).build();
  }

  public static String text(ByteBuffer field) {
    return field == null ? null : UTF_8.decode(field.duplicate()).toString();
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
