package dev.freshet.server.group.record;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpochDeleted;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberHolds;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpochDeleted;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;

/** Writes the records of consumer groups as Kafka 4.4 does. Each value has one version, 0. */
final class ConsumerRecordWriter {
  static final int GROUP_EPOCH_TYPE = 3;
  static final int MEMBER_METADATA_TYPE = 5;
  static final int TARGET_EPOCH_TYPE = 6;
  static final int MEMBER_TARGET_TYPE = 7;
  static final int MEMBER_HOLDINGS_TYPE = 8;
  static final int VERSION = 0;

  /** No struct has more than one tagged field. */
  static final int ONLY_TAG = 0;

  static final int NO_TAGS = 0;

  private ConsumerRecordWriter() {}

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

  private static FieldWriter key(int type, ConsumerGroupRecord record) {
    return new FieldWriter().int16(type).string(record.groupId());
  }

  static byte[] epoch(int epoch, long tagged) {
    var out = new FieldWriter().int16(VERSION).int32(epoch);
    return (tagged == 0 ? out.unsignedVarint(NO_TAGS) : tag(out, new FieldWriter().int64(tagged)))
        .toArray();
  }

  private static byte[] metadata(MemberMetadata member) {
    var out = new FieldWriter().int16(VERSION);
    out.compactString(member.instanceId()).compactString(member.rackId());
    out.compactString(member.clientId()).compactString(member.clientHost());
    out.compactLength(member.topicNames().size());
    new TreeSet<>(member.topicNames()).forEach(out::compactString);
    out.compactString(member.regex()).int32(member.rebalanceTimeoutMs());
    out.compactString(member.assignor());
    MemberMetadata.Classic classic = member.classic();
    if (classic == null) {
      return out.unsignedVarint(NO_TAGS).toArray();
    }
    int present = 1;
    var field = new FieldWriter().unsignedVarint(present).int32(classic.sessionTimeoutMs());
    field.compactLength(classic.protocols().size());
    classic
        .protocols()
        .forEach(
            (name, bytes) ->
                field
                    .compactString(name)
                    .compactLength(bytes.length)
                    .raw(bytes)
                    .unsignedVarint(NO_TAGS));
    return tag(out, field.unsignedVarint(NO_TAGS)).toArray();
  }

  static byte[] target(Set<PartitionId> target) {
    Map<Uuid, List<Integer>> topics = PartitionId.byTopic(target);
    var out = new FieldWriter().int16(VERSION).compactLength(topics.size());
    topics.forEach((id, indexes) -> topic(out, id, indexes).unsignedVarint(NO_TAGS));
    return out.unsignedVarint(NO_TAGS).toArray();
  }

  private static byte[] holdings(Holdings holdings) {
    var out =
        new FieldWriter().int16(VERSION).int32(holdings.epoch()).int32(holdings.previousEpoch());
    out.int8(holdings.progress().storedAs);
    held(out, holdings.assigned());
    held(out, holdings.revoking());
    return out.unsignedVarint(NO_TAGS).toArray();
  }

  private static void held(FieldWriter out, Map<PartitionId, Integer> held) {
    Map<Uuid, List<Integer>> topics = PartitionId.byTopic(held.keySet());
    out.compactLength(topics.size());
    topics.forEach(
        (id, indexes) -> {
          var epochs = new FieldWriter().compactLength(indexes.size());
          indexes.forEach(
              index -> epochs.int32(requireNonNull(held.get(new PartitionId(id, index)))));
          tag(topic(out, id, indexes), epochs);
        });
  }

  private static FieldWriter topic(FieldWriter out, Uuid id, List<Integer> indexes) {
    out.int64(id.getMostSignificantBits()).int64(id.getLeastSignificantBits());
    out.compactLength(indexes.size());
    indexes.forEach(out::int32);
    return out;
  }

  /** Ends a struct with its tagged field. */
  private static FieldWriter tag(FieldWriter out, FieldWriter field) {
    byte[] bytes = field.toArray();
    return out.unsignedVarint(1).unsignedVarint(ONLY_TAG).unsignedVarint(bytes.length).raw(bytes);
  }
}
