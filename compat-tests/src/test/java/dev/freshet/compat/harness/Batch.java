package dev.freshet.compat.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.common.utils.internals.ByteUtils;

/**
 * Builds the bytes of one record batch. It is valid unless told otherwise, and its checksum covers
 * whatever damage was asked for, so that a broker has to look further to find it.
 */
public final class Batch {
  public static final int HEADER_BYTES = 61;
  public static final int LENGTH_AT = 8;
  public static final int MAGIC_AT = 16;
  public static final int CRC_AT = 17;
  public static final int ATTRIBUTES_AT = 21;
  public static final int LAST_OFFSET_DELTA_AT = 23;
  public static final int MAX_TIMESTAMP_AT = 35;
  public static final int COUNT_AT = 57;

  private record Entry(long timestamp, String key, String value) {}

  private final List<Entry> entries = new ArrayList<>();
  private CompressionType codec = CompressionType.NONE;
  private UnaryOperator<byte[]> compressor = UnaryOperator.identity();
  private UnaryOperator<byte[]> recordsDamage = UnaryOperator.identity();
  private Consumer<ByteBuffer> headerDamage = header -> {};
  private int[] offsetDeltas;
  private long producerId = -1;
  private int producerEpoch = -1;
  private int baseSequence = -1;

  private Batch() {}

  /** A batch of these values, with null keys and the current time. */
  public static Batch of(String... values) {
    var batch = new Batch();
    long now = System.currentTimeMillis();
    for (String value : values) {
      batch.add(now, null, value);
    }
    return batch;
  }

  /** Adds a record. Its key and value may be null. */
  public Batch add(long timestamp, String key, String value) {
    entries.add(new Entry(timestamp, key, value));
    return this;
  }

  /** Compresses the records as the Java producer does. */
  public Batch codec(CompressionType codec) {
    return codec(codec, records -> compress(codec, records));
  }

  /** Names a codec in the header, and leaves it to the caller to make the compressed bytes. */
  public Batch codec(CompressionType codec, UnaryOperator<byte[]> compressor) {
    this.codec = codec;
    this.compressor = compressor;
    return this;
  }

  public Batch producer(long id, int epoch, int baseSequence) {
    this.producerId = id;
    this.producerEpoch = epoch;
    this.baseSequence = baseSequence;
    return this;
  }

  /** Numbers the records with these instead of 0, 1, 2. The header is not changed to match. */
  public Batch offsetDeltas(int... deltas) {
    this.offsetDeltas = deltas.clone();
    return this;
  }

  /** Changes the encoded records before they are compressed. */
  public Batch damageRecords(UnaryOperator<byte[]> damage) {
    this.recordsDamage = damage;
    return this;
  }

  /** Changes the finished batch before its checksum is taken. */
  public Batch damageHeader(Consumer<ByteBuffer> damage) {
    this.headerDamage = damage;
    return this;
  }

  public byte[] bytes() {
    long baseTimestamp = entries.isEmpty() ? -1 : entries.get(0).timestamp();
    byte[] payload = compressor.apply(recordsDamage.apply(encodeRecords(baseTimestamp)));
    var batch = ByteBuffer.allocate(HEADER_BYTES + payload.length);
    batch.putLong(0).putInt(batch.capacity() - 12).putInt(-1).put((byte) 2).putInt(0);
    batch.putShort(codec.id).putInt(entries.size() - 1);
    batch.putLong(baseTimestamp);
    batch.putLong(entries.stream().mapToLong(Entry::timestamp).max().orElse(-1));
    batch.putLong(producerId).putShort((short) producerEpoch).putInt(baseSequence);
    batch.putInt(entries.size()).put(payload);
    headerDamage.accept(batch);
    var crc = new CRC32C();
    crc.update(batch.array(), ATTRIBUTES_AT, batch.capacity() - ATTRIBUTES_AT);
    return batch.putInt(CRC_AT, (int) crc.getValue()).array();
  }

  /** Compresses bytes as the Java producer does. */
  public static byte[] compress(CompressionType codec, byte[] bytes) {
    var sink = new ByteBufferOutputStream(1024);
    try (var out = Compression.of(codec).build().wrapForOutput(sink, (byte) 2)) {
      out.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return written(sink.buffer());
  }

  private byte[] encodeRecords(long baseTimestamp) {
    var all = new ByteArrayOutputStream();
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      var record = new ByteArrayOutputStream();
      record.write(0); // attributes
      record.writeBytes(varint(entry.timestamp() - baseTimestamp));
      record.writeBytes(varint(offsetDeltas == null ? i : offsetDeltas[i]));
      writeText(record, entry.key());
      writeText(record, entry.value());
      record.write(0); // headers
      all.writeBytes(varint(record.size()));
      all.writeBytes(record.toByteArray());
    }
    return all.toByteArray();
  }

  private static void writeText(ByteArrayOutputStream out, String text) {
    byte[] bytes = text == null ? new byte[0] : text.getBytes(UTF_8);
    out.writeBytes(varint(text == null ? -1 : bytes.length));
    out.writeBytes(bytes);
  }

  /** A number in the zigzag encoding of records' fields. */
  public static byte[] varint(long value) {
    var buffer = ByteBuffer.allocate(10);
    ByteUtils.writeVarlong(value, buffer);
    return written(buffer);
  }

  private static byte[] written(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.position()];
    buffer.get(0, bytes);
    return bytes;
  }
}
