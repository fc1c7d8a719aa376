package dev.freshet.storage.batch;

import dev.freshet.storage.codec.Codec;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A view over the bytes of one batch, or of its header alone. Setters write through to the bytes;
 * those of fields that the checksum covers must be followed by {@link #updateChecksum}.
 */
public final class RecordBatch {
  public static final int HEADER_BYTES = 61;
  public static final long NO_TIMESTAMP = -1;
  static final byte CURRENT_MAGIC = 2;

  private static final int BASE_OFFSET = 0;
  private static final int LENGTH = 8;
  private static final int LEADER_EPOCH = 12;
  static final int MAGIC = 16;
  private static final int CRC = 17;
  private static final int ATTRIBUTES = 21;
  private static final int LAST_OFFSET_DELTA = 23;
  private static final int BASE_TIMESTAMP = 27;
  private static final int MAX_TIMESTAMP = 35;
  private static final int PRODUCER_ID = 43;
  private static final int PRODUCER_EPOCH = 51;
  private static final int BASE_SEQUENCE = 53;
  private static final int RECORD_COUNT = 57;

  /** The checksum covers the batch from this position on. */
  public static final int CHECKSUM_START = ATTRIBUTES;

  private static final int CODEC_BITS = 0x07;
  private static final int LOG_APPEND_TIME = 0x08;
  private static final int TRANSACTIONAL = 0x10;
  private static final int CONTROL = 0x20;
  private static final int DELETE_HORIZON = 0x40;

  private final ByteBuffer bytes;

  /** Views what remains of a buffer, which is at least a header. */
  public RecordBatch(ByteBuffer buffer) {
    bytes = buffer.slice();
  }

  /** Views the batch at a position of a buffer that holds all of it. */
  public static RecordBatch at(ByteBuffer batches, int position) {
    return new RecordBatch(
        batches.slice(position, LEADER_EPOCH + batches.getInt(position + LENGTH)));
  }

  /** The header of a batch without records or a producer. */
  static RecordBatch emptyHeader() {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    header.putInt(LEADER_EPOCH, -1).put(MAGIC, CURRENT_MAGIC);
    header.putLong(PRODUCER_ID, -1).putShort(PRODUCER_EPOCH, (short) -1).putInt(BASE_SEQUENCE, -1);
    return new RecordBatch(header);
  }

  /** The viewed bytes, with a position of their own. */
  public ByteBuffer bytes() {
    return bytes.duplicate();
  }

  ByteBuffer records() {
    return bytes.slice(HEADER_BYTES, bytes.limit() - HEADER_BYTES);
  }

  /** The size of the whole batch as its header states it. */
  public int sizeBytes() {
    return LEADER_EPOCH + bytes.getInt(LENGTH);
  }

  /** Whether these bytes could be a header at all; only the checksum says that they are. */
  public boolean isPlausible() {
    return bytes.get(MAGIC) == CURRENT_MAGIC
        && sizeBytes() >= HEADER_BYTES
        && lastOffsetDelta() >= 0;
  }

  public long baseOffset() {
    return bytes.getLong(BASE_OFFSET);
  }

  public int lastOffsetDelta() {
    return bytes.getInt(LAST_OFFSET_DELTA);
  }

  public long lastOffset() {
    return baseOffset() + lastOffsetDelta();
  }

  public int leaderEpoch() {
    return bytes.getInt(LEADER_EPOCH);
  }

  /** Null if the attributes name no codec that exists. */
  public @Nullable Codec codec() {
    return Codec.withId(attributes() & CODEC_BITS);
  }

  public boolean hasLogAppendTime() {
    return (attributes() & LOG_APPEND_TIME) != 0;
  }

  public boolean isTransactional() {
    return (attributes() & TRANSACTIONAL) != 0;
  }

  public boolean isControl() {
    return (attributes() & CONTROL) != 0;
  }

  /** Whether the base timestamp holds the time at which the batch's tombstones may go. */
  public boolean hasDeleteHorizon() {
    return (attributes() & DELETE_HORIZON) != 0;
  }

  public long baseTimestamp() {
    return bytes.getLong(BASE_TIMESTAMP);
  }

  public long maxTimestamp() {
    return bytes.getLong(MAX_TIMESTAMP);
  }

  public boolean hasProducer() {
    return producerId() >= 0;
  }

  public long producerId() {
    return bytes.getLong(PRODUCER_ID);
  }

  public short producerEpoch() {
    return bytes.getShort(PRODUCER_EPOCH);
  }

  public int baseSequence() {
    return bytes.getInt(BASE_SEQUENCE);
  }

  /** Sequences wrap from the largest int to zero. */
  public int lastSequence() {
    return (baseSequence() + lastOffsetDelta()) & Integer.MAX_VALUE;
  }

  public int recordCount() {
    return bytes.getInt(RECORD_COUNT);
  }

  public int statedChecksum() {
    return bytes.getInt(CRC);
  }

  public boolean hasValidChecksum() {
    return statedChecksum() == checksum();
  }

  /** Gives the batch its place in a log. The checksum covers neither field. */
  public void place(long baseOffset, int leaderEpoch) {
    bytes.putLong(BASE_OFFSET, baseOffset).putInt(LEADER_EPOCH, leaderEpoch);
  }

  void setMaxTimestamp(long timestamp, boolean logAppendTime) {
    bytes.putLong(MAX_TIMESTAMP, timestamp);
    setAttributes(LOG_APPEND_TIME, logAppendTime ? LOG_APPEND_TIME : 0);
  }

  void setBaseTimestamp(long timestamp, boolean deleteHorizon) {
    bytes.putLong(BASE_TIMESTAMP, timestamp);
    setAttributes(DELETE_HORIZON, deleteHorizon ? DELETE_HORIZON : 0);
  }

  void setTransaction(long producerId, short producerEpoch, boolean control) {
    bytes.putLong(PRODUCER_ID, producerId).putShort(PRODUCER_EPOCH, producerEpoch);
    setAttributes(TRANSACTIONAL | CONTROL, TRANSACTIONAL | (control ? CONTROL : 0));
  }

  void setLastOffsetDelta(int delta) {
    bytes.putInt(LAST_OFFSET_DELTA, delta);
  }

  /** Makes the header describe the bytes that follow it in this view. */
  void setRecords(Codec codec, int count) {
    bytes.putInt(LENGTH, bytes.limit() - LEADER_EPOCH).putInt(RECORD_COUNT, count);
    setAttributes(CODEC_BITS, codec.id());
  }

  void updateChecksum() {
    bytes.putInt(CRC, checksum());
  }

  private int checksum() {
    CRC32C crc = new CRC32C();
    crc.update(bytes.slice(CHECKSUM_START, bytes.limit() - CHECKSUM_START));
    return (int) crc.getValue();
  }

  private int attributes() {
    return bytes.getShort(ATTRIBUTES);
  }

  private void setAttributes(int mask, int bits) {
    bytes.putShort(ATTRIBUTES, (short) ((attributes() & ~mask) | bits));
  }
}
