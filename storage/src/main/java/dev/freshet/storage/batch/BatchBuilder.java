package dev.freshet.storage.batch;

import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.codec.Compression;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Builds one batch: of a coordinator's records, or of those that survive compaction. */
public final class BatchBuilder {
  private final RecordBatch header;
  private final Codec codec;
  private final BatchBytes bytes;
  private final OutputStream out;
  private final long baseTimestamp;
  private final boolean deleteHorizon;
  private int count;
  private int lastOffsetDelta;
  private long maxTimestamp = RecordBatch.NO_TIMESTAMP;

  /** Starts an uncompressed batch without a producer, whose records carry one timestamp. */
  public BatchBuilder(long timestamp) {
    this(RecordBatch.emptyHeader(), Compression.atDefaultLevel(Codec.NONE), timestamp, false);
  }

  private BatchBuilder(
      RecordBatch header, Compression compression, long baseTimestamp, boolean deleteHorizon) {
    this.header = header;
    this.codec = compression.codec();
    this.baseTimestamp = baseTimestamp;
    this.deleteHorizon = deleteHorizon;
    lastOffsetDelta = header.lastOffsetDelta();
    bytes = new BatchBytes(header, Integer.MAX_VALUE - Long.BYTES);
    try {
      out = compression.compressInto(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a coordinator's batch within a producer's transaction. It has no sequence number. */
  public static BatchBuilder inTransaction(long producerId, short producerEpoch, long timestamp) {
    return inTransaction(producerId, producerEpoch, timestamp, false);
  }

  static BatchBuilder inTransaction(
      long producerId, short producerEpoch, long timestamp, boolean control) {
    RecordBatch header = RecordBatch.emptyHeader();
    header.setTransaction(producerId, producerEpoch, control);
    return new BatchBuilder(header, Compression.atDefaultLevel(Codec.NONE), timestamp, false);
  }

  /**
   * Starts a batch that will replace a stored one, with its offsets, producer and flags.
   *
   * @param deleteHorizonMs when its tombstones may go, if it has any
   */
  public static BatchBuilder replacing(
      RecordBatch original, Codec codec, OptionalLong deleteHorizonMs) {
    return new BatchBuilder(
        original,
        Compression.atDefaultLevel(codec),
        deleteHorizonMs.orElse(original.baseTimestamp()),
        deleteHorizonMs.isPresent());
  }

  /** A batch without records that takes up the offsets from one up to but not including another. */
  public static RecordBatch gap(long firstOffset, long endOffset, int leaderEpoch) {
    BatchBuilder builder = new BatchBuilder(RecordBatch.NO_TIMESTAMP);
    builder.lastOffsetDelta = Math.toIntExact(endOffset - firstOffset - 1);
    RecordBatch batch = builder.build();
    batch.place(firstOffset, leaderEpoch);
    return batch;
  }

  /** Adds a record with the next offset. A null value is a tombstone. */
  public void add(byte @Nullable [] key, byte @Nullable [] value) {
    add(
        new LogRecord(
            header.baseOffset() + count, baseTimestamp, wrap(key), wrap(value), List.of()));
  }

  /** Adds a record, keeping its offset and timestamp. */
  public void add(LogRecord record) {
    int offsetDelta = Math.toIntExact(record.offset() - header.baseOffset());
    long timestampDelta = record.timestamp() - baseTimestamp;
    int sizeBytes = 1 + varintBytes(timestampDelta) + varintBytes(offsetDelta);
    sizeBytes +=
        fieldBytes(record.key())
            + fieldBytes(record.value())
            + varintBytes(record.headers().size());
    for (LogRecord.Header each : record.headers()) {
      sizeBytes += fieldBytes(each.key()) + fieldBytes(each.value());
    }
    try {
      writeVarint(sizeBytes);
      out.write(0);
      writeVarint(timestampDelta);
      writeVarint(offsetDelta);
      writeField(record.key());
      writeField(record.value());
      writeVarint(record.headers().size());
      for (LogRecord.Header each : record.headers()) {
        writeField(each.key());
        writeField(each.value());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    count++;
    lastOffsetDelta = Math.max(lastOffsetDelta, offsetDelta);
    maxTimestamp = Math.max(maxTimestamp, record.timestamp());
  }

  public int recordCount() {
    return count;
  }

  /** The size so far, which is exact if the batch is not compressed. */
  public int sizeBytes() {
    return bytes.sizeBytes();
  }

  public RecordBatch build() {
    try {
      out.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (bytes.overflowed()) {
      throw new IllegalStateException("A batch cannot exceed 2 GiB");
    }
    RecordBatch batch = bytes.asBatch(codec, count);
    batch.setLastOffsetDelta(lastOffsetDelta);
    batch.setBaseTimestamp(baseTimestamp, deleteHorizon);
    batch.setMaxTimestamp(maxTimestamp, header.hasLogAppendTime());
    batch.updateChecksum();
    return batch;
  }

  private void writeField(@Nullable ByteBuffer field) throws IOException {
    writeVarint(field == null ? -1 : field.remaining());
    if (field != null) {
      out.write(field.array(), field.arrayOffset() + field.position(), field.remaining());
    }
  }

  private void writeVarint(long value) throws IOException {
    long rest = zigzag(value);
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out.write((int) (rest & 0x7F) | 0x80);
    }
    out.write((int) rest);
  }

  private static int fieldBytes(@Nullable ByteBuffer field) {
    return field == null ? 1 : varintBytes(field.remaining()) + field.remaining();
  }

  private static int varintBytes(long value) {
    return (Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1) + 6) / 7;
  }

  private static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }

  private static @Nullable ByteBuffer wrap(byte @Nullable [] field) {
    return field == null ? null : ByteBuffer.wrap(field);
  }
}
