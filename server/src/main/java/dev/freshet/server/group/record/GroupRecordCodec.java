package dev.freshet.server.group.record;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.RecordCodec;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupDeleted;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupSettled;
import dev.freshet.server.group.record.GroupRecord.OffsetCommitted;
import dev.freshet.server.group.record.GroupRecord.OffsetDeleted;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Writes group records in the versions that Kafka 4.4 writes, and reads those back. */
public final class GroupRecordCodec implements RecordCodec<GroupRecord> {
  private static final int OFFSET_TYPE = 1;
  private static final int OFFSET_VERSION = 4;
  private static final int CLASSIC_GROUP_TYPE = 2;
  private static final int CLASSIC_GROUP_VERSION = 3;
  private static final int TOPIC_ID_TAG = 0;
  private static final int HEAP_BYTES_PER_ITEM = 120;

  /**
   * Freshet's own tag, which other readers skip. For a commit with its own retention Kafka falls
   * back to version 1, which has no topic id, so the offset could outlive its topic.
   */
  private static final int EXPIRE_TIMESTAMP_TAG = 10_000;

  /** Whether a record, or an answer, has room for a text. */
  public static boolean canStore(String text) {
    return FieldWriter.hasRoomFor(text);
  }

  @Override
  public int heapBytes(GroupRecord record, int storedBytes) {
    return RecordCodec.super.heapBytes(record, storedBytes)
        + HEAP_BYTES_PER_ITEM * RecordItems.in(record);
  }

  /** A group's other records are for members, which were weighed when they joined. */
  @Override
  public Demand demandOfNew(GroupRecord record) {
    return record instanceof OffsetCommitted ? Demand.GROWTH : Demand.UPKEEP;
  }

  @Override
  public EncodedRecord encode(GroupRecord record) {
    if (record instanceof OffsetCommitted commit) {
      return new EncodedRecord(
          offsetKey(commit.groupId(), commit.topic(), commit.partition()),
          offsetValue(commit.offset()));
    } else if (record instanceof OffsetDeleted deleted) {
      return new EncodedRecord(
          offsetKey(deleted.groupId(), deleted.topic(), deleted.partition()), null);
    } else if (record instanceof ConsumerGroupRecord ofConsumers) {
      return ConsumerRecordCodec.encode(ofConsumers);
    } else if (record instanceof ShareGroupRecord ofShares) {
      return ShareRecordCodec.encode(ofShares);
    } else if (record instanceof StreamsGroupRecord ofStreams) {
      return StreamsRecordCodec.encode(ofStreams);
    } else if (record instanceof ClassicGroupSettled group) {
      return new EncodedRecord(groupKey(group.groupId()), groupValue(group));
    } else {
      return new EncodedRecord(groupKey(((ClassicGroupDeleted) record).groupId()), null);
    }
  }

  @Override
  public @Nullable GroupRecord decode(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
    var key = new ByteBufferAccessor(keyBytes);
    short type = key.readShort();
    return switch (type) {
      case OFFSET_TYPE -> {
        String groupId = readString(key);
        String topic = readString(key);
        int partition = key.readInt();
        yield value == null
            ? new OffsetDeleted(groupId, topic, partition)
            : new OffsetCommitted(groupId, topic, partition, readOffset(value));
      }
      case CLASSIC_GROUP_TYPE -> {
        String groupId = readString(key);
        yield value == null ? new ClassicGroupDeleted(groupId) : readGroup(groupId, value);
      }
      case 10, 11, 12, 13, 14, 15 -> ShareRecordCodec.decode(type, key, value);
      case 17, 19, 20, 21, 22, 23 -> StreamsRecordCodec.decode(type, key, value);
      default -> ConsumerRecordCodec.decode(type, key, value);
    };
  }

  private static byte[] offsetKey(String groupId, String topic, int partition) {
    return new FieldWriter()
        .int16(OFFSET_TYPE)
        .string(groupId)
        .string(topic)
        .int32(partition)
        .toArray();
  }

  private static byte[] offsetValue(CommittedOffset offset) {
    boolean expires = offset.expireTimestampMs() != CommittedOffset.NO_EXPIRY;
    var out = new FieldWriter().int16(OFFSET_VERSION);
    out.int64(offset.offset()).int32(offset.leaderEpoch()).compactString(offset.metadata());
    out.int64(offset.commitTimestampMs());
    out.unsignedVarint(expires ? 2 : 1);
    out.unsignedVarint(TOPIC_ID_TAG).unsignedVarint(2 * Long.BYTES);
    out.uuid(offset.topicId());
    if (expires) {
      out.unsignedVarint(EXPIRE_TIMESTAMP_TAG).unsignedVarint(Long.BYTES);
      out.int64(offset.expireTimestampMs());
    }
    return out.toArray();
  }

  private static CommittedOffset readOffset(ByteBuffer value) {
    Readable in = open(value, OFFSET_VERSION);
    long offset = in.readLong();
    int leaderEpoch = in.readInt();
    String metadata = in.readString(in.readUnsignedVarint() - 1);
    long commitTimestampMs = in.readLong();
    Uuid topicId = Uuid.ZERO_UUID;
    long expireTimestampMs = CommittedOffset.NO_EXPIRY;
    for (int tags = in.readUnsignedVarint(); tags > 0; tags--) {
      int tag = in.readUnsignedVarint();
      int sizeBytes = in.readUnsignedVarint();
      switch (tag) {
        case TOPIC_ID_TAG -> topicId = in.readUuid();
        case EXPIRE_TIMESTAMP_TAG -> expireTimestampMs = in.readLong();
        default -> in.readArray(sizeBytes);
      }
    }
    return new CommittedOffset(
        topicId, offset, leaderEpoch, metadata, commitTimestampMs, expireTimestampMs);
  }

  private static byte[] groupKey(String groupId) {
    return new FieldWriter().int16(CLASSIC_GROUP_TYPE).string(groupId).toArray();
  }

  private static byte[] groupValue(ClassicGroupSettled group) {
    var out = new FieldWriter().int16(CLASSIC_GROUP_VERSION);
    out.string(group.protocolType()).int32(group.generation()).string(group.protocolName());
    out.string(group.leaderId()).int64(group.stateTimestampMs()).int32(group.members().size());
    for (StoredMember member : group.members()) {
      out.string(member.id()).string(member.instanceId());
      out.string(member.clientId()).string(member.clientHost());
      out.int32(member.rebalanceTimeoutMs()).int32(member.sessionTimeoutMs());
      out.bytes(member.metadata()).bytes(member.assignment());
    }
    return out.toArray();
  }

  private static ClassicGroupSettled readGroup(String groupId, ByteBuffer value) {
    Readable in = open(value, CLASSIC_GROUP_VERSION);
    return new ClassicGroupSettled(
        groupId,
        readString(in),
        in.readInt(),
        readNullableString(in),
        readNullableString(in),
        in.readLong(),
        readMembers(in));
  }

  private static List<StoredMember> readMembers(Readable in) {
    List<StoredMember> members = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      members.add(
          new StoredMember(
              readString(in),
              readNullableString(in),
              readString(in),
              readString(in),
              in.readInt(),
              in.readInt(),
              in.readArray(in.readInt()),
              in.readArray(in.readInt())));
    }
    return members;
  }

  static Readable open(ByteBuffer value, int expectedVersion) {
    short version = value.getShort();
    if (version != expectedVersion) {
      throw new IllegalArgumentException(
          "A group record has version " + version + " where " + expectedVersion + " is expected");
    }
    return new ByteBufferAccessor(value);
  }

  static String readString(Readable in) {
    return in.readString(in.readShort());
  }

  private static @Nullable String readNullableString(Readable in) {
    short length = in.readShort();
    return length < 0 ? null : in.readString(length);
  }
}
