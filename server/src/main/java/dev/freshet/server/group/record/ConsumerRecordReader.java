package dev.freshet.server.group.record;

import static dev.freshet.server.group.record.ConsumerRecordWriter.GROUP_EPOCH_TYPE;
import static dev.freshet.server.group.record.ConsumerRecordWriter.MEMBER_HOLDINGS_TYPE;
import static dev.freshet.server.group.record.ConsumerRecordWriter.MEMBER_METADATA_TYPE;
import static dev.freshet.server.group.record.ConsumerRecordWriter.MEMBER_TARGET_TYPE;
import static dev.freshet.server.group.record.ConsumerRecordWriter.ONLY_TAG;
import static dev.freshet.server.group.record.ConsumerRecordWriter.TARGET_EPOCH_TYPE;
import static dev.freshet.server.group.record.ConsumerRecordWriter.VERSION;
import static dev.freshet.server.group.record.GroupRecordCodec.open;
import static dev.freshet.server.group.record.GroupRecordCodec.readString;

import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpochDeleted;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberHolds;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpochDeleted;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Reads what {@link ConsumerRecordWriter} writes. */
final class ConsumerRecordReader {
  private ConsumerRecordReader() {}

  /** Takes a key whose type has been read, and returns null if that is none of a consumer group. */
  static @Nullable ConsumerGroupRecord decode(int type, Readable key, @Nullable ByteBuffer value) {
    return switch (type) {
      case GROUP_EPOCH_TYPE ->
          value == null
              ? new GroupEpochDeleted(readString(key))
              : groupEpoch(readString(key), open(value, VERSION));
      case TARGET_EPOCH_TYPE ->
          value == null
              ? new TargetEpochDeleted(readString(key))
              : targetEpoch(readString(key), open(value, VERSION));
      case MEMBER_METADATA_TYPE ->
          new MemberDescribed(
              readString(key),
              readString(key),
              value == null ? null : metadata(open(value, VERSION)));
      case MEMBER_TARGET_TYPE ->
          new MemberTargeted(
              readString(key),
              readString(key),
              value == null ? null : partitions(open(value, VERSION), 0).keySet());
      case MEMBER_HOLDINGS_TYPE ->
          new MemberHolds(
              readString(key),
              readString(key),
              value == null ? null : holdings(open(value, VERSION)));
      default -> null;
    };
  }

  private static GroupEpoch groupEpoch(String groupId, Readable in) {
    return new GroupEpoch(groupId, in.readInt(), taggedLong(in));
  }

  private static TargetEpoch targetEpoch(String groupId, Readable in) {
    return new TargetEpoch(groupId, in.readInt(), taggedLong(in));
  }

  private static MemberMetadata metadata(Readable in) {
    return new MemberMetadata(
        nullableText(in),
        nullableText(in),
        text(in),
        text(in),
        texts(in),
        text(in),
        in.readInt(),
        nullableText(in),
        classic(taggedField(in)));
  }

  private static MemberMetadata.@Nullable Classic classic(@Nullable Readable in) {
    if (in == null || in.readUnsignedVarint() == 0) {
      return null;
    }
    int sessionTimeoutMs = in.readInt();
    Map<String, byte[]> protocols = new LinkedHashMap<>();
    for (int count = length(in); count > 0; count--) {
      protocols.put(text(in), in.readArray(length(in)));
      taggedField(in);
    }
    return new MemberMetadata.Classic(sessionTimeoutMs, protocols);
  }

  private static Holdings holdings(Readable in) {
    int epoch = in.readInt();
    return new Holdings(
        epoch,
        in.readInt(),
        Holdings.Progress.storedAs(in.readByte()),
        partitions(in, epoch),
        partitions(in, epoch));
  }

  /** Reads partitions, each with its own epoch if the record has those. */
  static Map<PartitionId, Integer> partitions(Readable in, int otherwiseEpoch) {
    Map<PartitionId, Integer> partitions = new HashMap<>();
    for (int topics = length(in); topics > 0; topics--) {
      Uuid topicId = in.readUuid();
      int[] indexes = ints(in);
      Readable tagged = taggedField(in);
      int[] epochs = tagged == null ? new int[0] : ints(tagged);
      for (int i = 0; i < indexes.length; i++) {
        partitions.put(
            new PartitionId(topicId, indexes[i]), i < epochs.length ? epochs[i] : otherwiseEpoch);
      }
    }
    return partitions;
  }

  static long taggedLong(Readable in) {
    Readable field = taggedField(in);
    return field == null ? 0 : field.readLong();
  }

  /** Reads to the end of a struct, and returns its tagged field if that is there. */
  static @Nullable Readable taggedField(Readable in) {
    Readable field = null;
    for (int count = in.readUnsignedVarint(); count > 0; count--) {
      int tag = in.readUnsignedVarint();
      ByteBuffer bytes = in.readByteBuffer(in.readUnsignedVarint());
      if (tag == ONLY_TAG) {
        field = new ByteBufferAccessor(bytes);
      }
    }
    return field;
  }

  static int[] ints(Readable in) {
    var values = new int[Math.max(length(in), 0)];
    Arrays.setAll(values, i -> in.readInt());
    return values;
  }

  static Set<String> texts(Readable in) {
    Set<String> texts = new HashSet<>();
    for (int count = length(in); count > 0; count--) {
      texts.add(text(in));
    }
    return texts;
  }

  static String text(Readable in) {
    return Objects.requireNonNullElse(nullableText(in), "");
  }

  static @Nullable String nullableText(Readable in) {
    int length = length(in);
    return length < 0 ? null : in.readString(length);
  }

  static int length(Readable in) {
    return in.readUnsignedVarint() - 1;
  }
}
