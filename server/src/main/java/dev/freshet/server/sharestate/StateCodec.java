package dev.freshet.server.sharestate;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.RecordCodec;
import dev.freshet.server.coordinator.StructReader;
import dev.freshet.server.coordinator.StructWriter;
import dev.freshet.server.sharestate.StateRecord.Deleted;
import dev.freshet.server.sharestate.StateRecord.Snapshot;
import dev.freshet.server.sharestate.StateRecord.Update;
import java.nio.ByteBuffer;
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
        .uuid(key.topicId())
        .int32(key.partition())
        .toArray();
  }

  private static byte[] finish(FieldWriter out, List<StateBatch> batches, int completeCount) {
    var value = new StructWriter(out);
    value.structs(
        batches,
        (struct, batch) ->
            struct
                .fields
                .int64(batch.firstOffset())
                .int64(batch.lastOffset())
                .int8(batch.state().code())
                .int16(batch.deliveryCount()));
    if (completeCount != -1) {
      value.tagged(COUNT_TAG).fields.int32(completeCount);
    }
    return value.toArray();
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
    var struct = new StructReader(new ByteBufferAccessor(value));
    return type == SNAPSHOT_TYPE ? snapshot(key, struct) : update(key, struct);
  }

  private static Snapshot snapshot(SharePartitionKey key, StructReader in) {
    int snapshotEpoch = in.fields.readInt();
    int stateEpoch = in.fields.readInt();
    int leaderEpoch = in.fields.readInt();
    long startOffset = in.fields.readLong();
    long createdMs = in.fields.readLong();
    long writtenMs = in.fields.readLong();
    List<StateBatch> batches = in.structs(struct -> batch(struct.fields));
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

  private static Update update(SharePartitionKey key, StructReader in) {
    int snapshotEpoch = in.fields.readInt();
    int leaderEpoch = in.fields.readInt();
    long startOffset = in.fields.readLong();
    List<StateBatch> batches = in.structs(struct -> batch(struct.fields));
    return new Update(key, snapshotEpoch, leaderEpoch, startOffset, taggedCount(in), batches);
  }

  private static StateBatch batch(Readable in) {
    return new StateBatch(
        in.readLong(),
        in.readLong(),
        requireNonNull(DeliveryState.forCode(in.readByte()), "unknown delivery state"),
        in.readShort());
  }

  private static int taggedCount(StructReader in) {
    return in.tagged(COUNT_TAG, field -> field.fields.readInt(), -1);
  }
}
