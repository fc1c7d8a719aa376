package dev.freshet.server.group.record;

import static dev.freshet.server.group.record.AssignmentCodec.ONLY_TAG;
import static dev.freshet.server.group.record.AssignmentCodec.epoch;
import static dev.freshet.server.group.record.AssignmentCodec.newValue;
import static dev.freshet.server.group.record.AssignmentCodec.open;
import static dev.freshet.server.group.record.AssignmentCodec.readPartitions;
import static dev.freshet.server.group.record.AssignmentCodec.readTaggedLong;
import static dev.freshet.server.group.record.AssignmentCodec.target;
import static dev.freshet.server.group.record.AssignmentCodec.writePartitions;
import static dev.freshet.server.group.record.GroupRecordCodec.readString;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.StructReader;
import dev.freshet.server.coordinator.StructWriter;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpochDeleted;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberHolds;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpochDeleted;
import dev.freshet.server.group.record.MemberMetadata.Classic;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Writes and reads the records of consumer groups as Kafka 4.4 does. */
final class ConsumerRecordCodec {
  private static final int GROUP_EPOCH_TYPE = 3;
  private static final int MEMBER_METADATA_TYPE = 5;
  private static final int TARGET_EPOCH_TYPE = 6;
  private static final int MEMBER_TARGET_TYPE = 7;
  private static final int MEMBER_HOLDINGS_TYPE = 8;

  private ConsumerRecordCodec() {}

  static EncodedRecord encode(ConsumerGroupRecord record) {
    if (record instanceof GroupEpoch group) {
      return new EncodedRecord(
          key(GROUP_EPOCH_TYPE, record).toArray(), epoch(group.epoch(), group.topicsHash()));
    } else if (record instanceof GroupEpochDeleted) {
      return new EncodedRecord(key(GROUP_EPOCH_TYPE, record).toArray(), null);
    } else if (record instanceof TargetEpoch target) {
      return new EncodedRecord(
          key(TARGET_EPOCH_TYPE, record).toArray(), epoch(target.epoch(), target.timestampMs()));
    } else if (record instanceof TargetEpochDeleted) {
      return new EncodedRecord(key(TARGET_EPOCH_TYPE, record).toArray(), null);
    } else if (record instanceof MemberDescribed member) {
      return new EncodedRecord(
          key(MEMBER_METADATA_TYPE, record).string(member.memberId()).toArray(),
          member.metadata() == null ? null : metadata(member.metadata()));
    } else if (record instanceof MemberTargeted member) {
      return new EncodedRecord(
          key(MEMBER_TARGET_TYPE, record).string(member.memberId()).toArray(),
          member.target() == null ? null : target(member.target()));
    }
    var member = (MemberHolds) record;
    return new EncodedRecord(
        key(MEMBER_HOLDINGS_TYPE, record).string(member.memberId()).toArray(),
        member.holdings() == null ? null : holdings(member.holdings()));
  }

  /** Takes a key whose type has been read, and returns null if that is none of a consumer group. */
  static @Nullable ConsumerGroupRecord decode(int type, Readable key, @Nullable ByteBuffer value) {
    return switch (type) {
      case GROUP_EPOCH_TYPE ->
          value == null
              ? new GroupEpochDeleted(readString(key))
              : readGroupEpoch(readString(key), open(value));
      case TARGET_EPOCH_TYPE ->
          value == null
              ? new TargetEpochDeleted(readString(key))
              : readTargetEpoch(readString(key), open(value));
      case MEMBER_METADATA_TYPE ->
          new MemberDescribed(
              readString(key), readString(key), value == null ? null : readMetadata(open(value)));
      case MEMBER_TARGET_TYPE ->
          new MemberTargeted(
              readString(key),
              readString(key),
              value == null ? null : readPartitions(open(value), 0).keySet());
      case MEMBER_HOLDINGS_TYPE ->
          new MemberHolds(
              readString(key), readString(key), value == null ? null : readHoldings(open(value)));
      default -> null;
    };
  }

  private static FieldWriter key(int type, ConsumerGroupRecord record) {
    return new FieldWriter().int16(type).string(record.groupId());
  }

  private static GroupEpoch readGroupEpoch(String groupId, StructReader in) {
    return new GroupEpoch(groupId, in.fields.readInt(), readTaggedLong(in));
  }

  private static TargetEpoch readTargetEpoch(String groupId, StructReader in) {
    return new TargetEpoch(groupId, in.fields.readInt(), readTaggedLong(in));
  }

  private static byte[] metadata(MemberMetadata member) {
    StructWriter out = newValue();
    out.fields.compactString(member.instanceId()).compactString(member.rackId());
    out.fields.compactString(member.clientId()).compactString(member.clientHost());
    out.array(new TreeSet<>(member.topicNames()), FieldWriter::compactString);
    out.fields.compactString(member.regex()).int32(member.rebalanceTimeoutMs());
    out.fields.compactString(member.assignor());
    if (member.classic() != null) {
      out.tagged(ONLY_TAG).nullableStruct(member.classic(), ConsumerRecordCodec::writeClassic);
    }
    return out.toArray();
  }

  private static MemberMetadata readMetadata(StructReader in) {
    return new MemberMetadata(
        in.nullableText(),
        in.nullableText(),
        in.text(),
        in.text(),
        new HashSet<>(in.array(StructReader::text)),
        in.text(),
        in.fields.readInt(),
        in.nullableText(),
        in.tagged(ONLY_TAG, ConsumerRecordCodec::readTaggedClassic, Optional.<Classic>empty())
            .orElse(null));
  }

  private static void writeClassic(StructWriter out, Classic classic) {
    out.fields.int32(classic.sessionTimeoutMs());
    out.structs(
        classic.protocols().entrySet(),
        (struct, protocol) ->
            struct
                .fields
                .compactString(protocol.getKey())
                .compactLength(protocol.getValue().length)
                .raw(protocol.getValue()));
  }

  /** In a tagged field, a null struct is a 0 and not the usual -1. */
  private static Optional<Classic> readTaggedClassic(StructReader in) {
    if (in.fields.readUnsignedVarint() == 0) {
      return Optional.empty();
    }
    int sessionTimeoutMs = in.fields.readInt();
    Map<String, byte[]> protocols = new LinkedHashMap<>();
    in.structs(
            struct ->
                Map.entry(
                    struct.text(), struct.fields.readArray(struct.fields.readUnsignedVarint() - 1)))
        .forEach(protocol -> protocols.put(protocol.getKey(), protocol.getValue()));
    return Optional.of(new Classic(sessionTimeoutMs, protocols));
  }

  private static byte[] holdings(Holdings holdings) {
    StructWriter out = newValue();
    out.fields.int32(holdings.epoch()).int32(holdings.previousEpoch());
    out.fields.int8(holdings.progress().storedAs);
    writePartitions(out, holdings.assigned().keySet(), holdings.assigned());
    writePartitions(out, holdings.revoking().keySet(), holdings.revoking());
    return out.toArray();
  }

  private static Holdings readHoldings(StructReader in) {
    int epoch = in.fields.readInt();
    return new Holdings(
        epoch,
        in.fields.readInt(),
        Holdings.Progress.storedAs(in.fields.readByte()),
        readPartitions(in, epoch),
        readPartitions(in, epoch));
  }
}
