package dev.freshet.server.sharestate;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.RecordCodec;
import dev.freshet.server.sharestate.StateRecord.Deleted;
import dev.freshet.server.sharestate.StateRecord.Snapshot;
import dev.freshet.server.sharestate.StateRecord.Update;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Kafka's ShareSnapshot and ShareUpdate, each of which has one version, 0. */
final class StateCodec implements RecordCodec<StateRecord> {
  private static final int SNAPSHOT_TYPE = 0;
  private static final int UPDATE_TYPE = 1;
  private static final int VERSION = 0;
  private static final int COUNT_TAG = 0;
  private static final int NO_TAGS = 0;

  /**
   * Only a new share partition adds to the state, so lack of memory stops none that exists. The
   * size includes what a leader holds of one.
   */
  @Override
  public int heapBytes(StateRecord record, int storedBytes) {
    return record instanceof Snapshot ? 1500 + 2 * record.key().groupId().length() : 0;
  }

  @Override
  public EncodedRecord encode(StateRecord record) {
    var out = new FieldWriter().int16(VERSION);
    if (record instanceof Snapshot all) {
      out.int32(all.snapshotEpoch()).int32(all.stateEpoch()).int32(all.leaderEpoch());
      out.int64(all.startOffset()).int64(all.createdMs()).int64(all.writtenMs());
      return new EncodedRecord(
          key(SNAPSHOT_TYPE, all.key()), finish(out, all.batches(), all.deliveryCompleteCount()));
    } else if (record instanceof Update update) {
      out.int32(update.snapshotEpoch()).int32(update.leaderEpoch()).int64(update.startOffset());
      return new EncodedRecord(
          key(UPDATE_TYPE, update.key()),
          finish(out, update.batches(), update.deliveryCompleteCount()));
    }
    return new EncodedRecord(key(SNAPSHOT_TYPE, record.key()), null);
  }

  private static byte[] key(int type, SharePartitionKey key) {
    return new FieldWriter()
        .int16(type)
        .string(key.groupId())
        .int64(key.topicId().getMostSignificantBits())
        .int64(key.topicId().getLeastSignificantBits())
        .int32(key.partition())
        .toArray();
  }

  private static byte[] finish(FieldWriter out, List<StateBatch> batches, int completeCount) {
    out.compactLength(batches.size());
    for (StateBatch batch : batches) {
      out.int64(batch.firstOffset()).int64(batch.lastOffset());
      out.int8(batch.state().code()).int16(batch.deliveryCount()).unsignedVarint(NO_TAGS);
    }
    if (completeCount == -1) {
      return out.unsignedVarint(NO_TAGS).toArray();
    }
    out.unsignedVarint(1).unsignedVarint(COUNT_TAG).unsignedVarint(Integer.BYTES);
    return out.int32(completeCount).toArray();
  }

  @Override
  public @Nullable StateRecord decode(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
    Readable in = new ByteBufferAccessor(keyBytes);
    int type = in.readShort();
    if (type != SNAPSHOT_TYPE && (type != UPDATE_TYPE || value == null)) {
      return null;
    }
    var key = new SharePartitionKey(in.readString(in.readShort()), in.readUuid(), in.readInt());
    if (value == null) {
      return new Deleted(key);
    }
    int version = value.getShort();
    if (version != VERSION) {
      throw new IllegalStateException("A share state record has the unknown version " + version);
    }
    Readable fields = new ByteBufferAccessor(value);
    return type == SNAPSHOT_TYPE ? snapshot(key, fields) : update(key, fields);
  }

  private static Snapshot snapshot(SharePartitionKey key, Readable in) {
    int snapshotEpoch = in.readInt();
    int stateEpoch = in.readInt();
    int leaderEpoch = in.readInt();
    long startOffset = in.readLong();
    long createdMs = in.readLong();
    long writtenMs = in.readLong();
    List<StateBatch> batches = batches(in);
    int count = taggedCount(in);
    return new Snapshot(
        key,
        snapshotEpoch,
        stateEpoch,
        leaderEpoch,
        startOffset,
        count,
        createdMs,
        writtenMs,
        batches);
  }

  private static Update update(SharePartitionKey key, Readable in) {
    int snapshotEpoch = in.readInt();
    int leaderEpoch = in.readInt();
    long startOffset = in.readLong();
    List<StateBatch> batches = batches(in);
    return new Update(key, snapshotEpoch, leaderEpoch, startOffset, taggedCount(in), batches);
  }

  private static List<StateBatch> batches(Readable in) {
    List<StateBatch> batches = new ArrayList<>();
    for (int left = in.readUnsignedVarint() - 1; left > 0; left--) {
      batches.add(
          new StateBatch(
              in.readLong(),
              in.readLong(),
              requireNonNull(DeliveryState.forCode(in.readByte()), "unknown delivery state"),
              in.readShort()));
      taggedCount(in);
    }
    return batches;
  }

  /** Reads to the end of a struct. */
  private static int taggedCount(Readable in) {
    int count = -1;
    for (int left = in.readUnsignedVarint(); left > 0; left--) {
      boolean isCount = in.readUnsignedVarint() == COUNT_TAG;
      ByteBuffer field = in.readByteBuffer(in.readUnsignedVarint());
      count = isCount ? field.getInt() : count;
    }
    return count;
  }
}
