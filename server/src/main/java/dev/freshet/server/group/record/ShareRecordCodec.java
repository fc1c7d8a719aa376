package dev.freshet.server.group.record;

import static dev.freshet.server.group.record.AssignmentCodec.newValue;
import static dev.freshet.server.group.record.AssignmentCodec.open;
import static dev.freshet.server.group.record.AssignmentCodec.readPartitions;
import static dev.freshet.server.group.record.AssignmentCodec.readTaggedLong;
import static dev.freshet.server.group.record.AssignmentCodec.writePartitions;
import static dev.freshet.server.group.record.GroupRecordCodec.readString;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.StructReader;
import dev.freshet.server.coordinator.StructWriter;
import dev.freshet.server.group.record.ShareGroupRecord.Assigned;
import dev.freshet.server.group.record.ShareGroupRecord.Profile;
import dev.freshet.server.group.record.ShareGroupRecord.ShareEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTargetEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTopics;
import dev.freshet.server.group.record.ShareGroupRecord.SharerAssigned;
import dev.freshet.server.group.record.ShareGroupRecord.SharerDescribed;
import dev.freshet.server.group.record.ShareGroupRecord.SharerTargeted;
import dev.freshet.server.group.record.ShareGroupRecord.TopicStates;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Writes and reads the records of share groups as Kafka 4.4 does. */
final class ShareRecordCodec {
  private static final int PROFILE_TYPE = 10;
  private static final int EPOCH_TYPE = 11;
  private static final int TARGET_EPOCH_TYPE = 12;
  private static final int TARGET_TYPE = 13;
  private static final int ASSIGNED_TYPE = 14;
  private static final int TOPICS_TYPE = 15;

  /** The only state of a member, since it never has to give a partition up. */
  private static final int STABLE = 0;

  private ShareRecordCodec() {}

  static EncodedRecord encode(ShareGroupRecord record) {
    if (record instanceof ShareEpoch group) {
      return encoded(
          key(EPOCH_TYPE, record), group.value(), epoch -> groupEpoch(epoch, group.topicsHash()));
    } else if (record instanceof ShareTargetEpoch target) {
      return encoded(
          key(TARGET_EPOCH_TYPE, record),
          target.value(),
          epoch -> AssignmentCodec.epoch(epoch, target.timestampMs()));
    } else if (record instanceof SharerDescribed member) {
      return encoded(
          key(PROFILE_TYPE, record).string(member.memberId()),
          member.value(),
          ShareRecordCodec::profile);
    } else if (record instanceof SharerTargeted member) {
      return encoded(
          key(TARGET_TYPE, record).string(member.memberId()),
          member.value(),
          AssignmentCodec::target);
    } else if (record instanceof SharerAssigned member) {
      return encoded(
          key(ASSIGNED_TYPE, record).string(member.memberId()),
          member.value(),
          ShareRecordCodec::assigned);
    }
    return encoded(
        key(TOPICS_TYPE, record), ((ShareTopics) record).value(), ShareRecordCodec::topics);
  }

  private static <V> EncodedRecord encoded(
      FieldWriter key, @Nullable V value, Function<V, byte[]> writer) {
    return new EncodedRecord(key.toArray(), value == null ? null : writer.apply(value));
  }

  private static FieldWriter key(int type, ShareGroupRecord record) {
    return new FieldWriter().int16(type).string(record.groupId());
  }

  /** Takes a key whose type, one of a share group's, has been read. */
  static ShareGroupRecord decode(int type, Readable key, @Nullable ByteBuffer value) {
    String groupId = readString(key);
    StructReader in = value == null ? null : open(value);
    return switch (type) {
      case EPOCH_TYPE ->
          in == null
              ? new ShareEpoch(groupId, null, 0)
              : new ShareEpoch(groupId, in.fields.readInt(), in.fields.readLong());
      case TARGET_EPOCH_TYPE ->
          in == null
              ? new ShareTargetEpoch(groupId, null, 0)
              : new ShareTargetEpoch(groupId, in.fields.readInt(), readTaggedLong(in));
      case PROFILE_TYPE ->
          new SharerDescribed(groupId, readString(key), in == null ? null : readProfile(in));
      case TARGET_TYPE ->
          new SharerTargeted(
              groupId, readString(key), in == null ? null : readPartitions(in, 0).keySet());
      case ASSIGNED_TYPE ->
          new SharerAssigned(groupId, readString(key), in == null ? null : readAssigned(in));
      default -> new ShareTopics(groupId, in == null ? null : readTopics(in));
    };
  }

  private static byte[] groupEpoch(int epoch, long topicsHash) {
    StructWriter out = newValue();
    out.fields.int32(epoch).int64(topicsHash);
    return out.toArray();
  }

  private static byte[] profile(Profile profile) {
    StructWriter out = newValue();
    out.fields.compactString(profile.rackId());
    out.fields.compactString(profile.clientId()).compactString(profile.clientHost());
    out.array(new TreeSet<>(profile.topicNames()), FieldWriter::compactString);
    return out.toArray();
  }

  private static Profile readProfile(StructReader in) {
    return new Profile(
        in.nullableText(), in.text(), in.text(), new HashSet<>(in.array(StructReader::text)));
  }

  private static byte[] assigned(Assigned assigned) {
    StructWriter out = newValue();
    out.fields.int32(assigned.epoch()).int32(assigned.previousEpoch()).int8(STABLE);
    writePartitions(out, assigned.partitions(), Map.of());
    return out.toArray();
  }

  private static Assigned readAssigned(StructReader in) {
    int epoch = in.fields.readInt();
    int previousEpoch = in.fields.readInt();
    var unusedState = in.fields.readByte();
    return new Assigned(epoch, previousEpoch, readPartitions(in, 0).keySet());
  }

  private static byte[] topics(Map<Uuid, TopicStates> topics) {
    StructWriter out = newValue();
    var sorted = new TreeMap<>(topics).entrySet();
    writeListed(out, sorted, TopicStates::initializing);
    writeListed(out, sorted, TopicStates::initialized);
    out.structs(
        sorted.stream().filter(topic -> topic.getValue().deleting()).toList(),
        (struct, topic) ->
            struct.fields.uuid(topic.getKey()).compactString(topic.getValue().name()));
    return out.toArray();
  }

  private static void writeListed(
      StructWriter out,
      Set<Map.Entry<Uuid, TopicStates>> topics,
      Function<TopicStates, Set<Integer>> kind) {
    out.structs(
        topics.stream().filter(topic -> !kind.apply(topic.getValue()).isEmpty()).toList(),
        (struct, topic) -> {
          struct.fields.uuid(topic.getKey()).compactString(topic.getValue().name());
          struct.array(new TreeSet<>(kind.apply(topic.getValue())), FieldWriter::int32);
        });
  }

  private static Map<Uuid, TopicStates> readTopics(StructReader in) {
    record Listed(Uuid id, String name, Set<Integer> indexes) {}
    Function<StructReader, Listed> listed =
        struct -> new Listed(struct.fields.readUuid(), struct.text(), new HashSet<>(struct.ints()));
    Map<Uuid, TopicStates> topics = new HashMap<>();
    for (Listed asked : in.structs(listed)) {
      topics.put(asked.id(), new TopicStates(asked.name(), asked.indexes(), Set.of(), false));
    }
    for (Listed done : in.structs(listed)) {
      TopicStates asked = topics.get(done.id());
      Set<Integer> initializing = asked == null ? Set.of() : asked.initializing();
      topics.put(done.id(), new TopicStates(done.name(), initializing, done.indexes(), false));
    }
    for (var deleting : in.structs(struct -> Map.entry(struct.fields.readUuid(), struct.text()))) {
      topics.put(deleting.getKey(), new TopicStates(deleting.getValue(), Set.of(), Set.of(), true));
    }
    return topics;
  }
}
