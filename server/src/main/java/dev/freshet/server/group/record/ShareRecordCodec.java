package dev.freshet.server.group.record;

import static dev.freshet.server.group.record.ConsumerRecordReader.ints;
import static dev.freshet.server.group.record.ConsumerRecordReader.length;
import static dev.freshet.server.group.record.ConsumerRecordReader.nullableText;
import static dev.freshet.server.group.record.ConsumerRecordReader.partitions;
import static dev.freshet.server.group.record.ConsumerRecordReader.taggedField;
import static dev.freshet.server.group.record.ConsumerRecordReader.taggedLong;
import static dev.freshet.server.group.record.ConsumerRecordReader.text;
import static dev.freshet.server.group.record.ConsumerRecordReader.texts;
import static dev.freshet.server.group.record.ConsumerRecordWriter.NO_TAGS;
import static dev.freshet.server.group.record.ConsumerRecordWriter.VERSION;
import static dev.freshet.server.group.record.GroupRecordCodec.open;
import static dev.freshet.server.group.record.GroupRecordCodec.readString;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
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
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Writes and reads the records of share groups as Kafka 4.4 does. Each value has version 0. */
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
          key(EPOCH_TYPE, record),
          group.value(),
          epoch -> end(value().int32(epoch).int64(group.topicsHash())));
    } else if (record instanceof ShareTargetEpoch target) {
      return encoded(
          key(TARGET_EPOCH_TYPE, record),
          target.value(),
          epoch -> ConsumerRecordWriter.epoch(epoch, target.timestampMs()));
    } else if (record instanceof SharerDescribed member) {
      return encoded(
          key(PROFILE_TYPE, record).string(member.memberId()),
          member.value(),
          ShareRecordCodec::profile);
    } else if (record instanceof SharerTargeted member) {
      return encoded(
          key(TARGET_TYPE, record).string(member.memberId()),
          member.value(),
          ConsumerRecordWriter::target);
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

  private static FieldWriter value() {
    return new FieldWriter().int16(VERSION);
  }

  private static byte[] end(FieldWriter out) {
    return out.unsignedVarint(NO_TAGS).toArray();
  }

  private static byte[] profile(Profile profile) {
    FieldWriter out = value().compactString(profile.rackId());
    out.compactString(profile.clientId()).compactString(profile.clientHost());
    out.compactLength(profile.topicNames().size());
    new TreeSet<>(profile.topicNames()).forEach(out::compactString);
    return end(out);
  }

  private static byte[] assigned(Assigned assigned) {
    Map<Uuid, List<Integer>> topics = PartitionId.byTopic(assigned.partitions());
    FieldWriter out = value().int32(assigned.epoch()).int32(assigned.previousEpoch());
    out.int8(STABLE).compactLength(topics.size());
    topics.forEach((id, indexes) -> indexes(uuid(out, id), indexes).unsignedVarint(NO_TAGS));
    return end(out);
  }

  private static byte[] topics(Map<Uuid, TopicStates> topics) {
    FieldWriter out = value();
    section(out, topics, TopicStates::initializing);
    section(out, topics, TopicStates::initialized);
    Map<Uuid, TopicStates> deleting = new TreeMap<>(topics);
    deleting.values().removeIf(topic -> !topic.deleting());
    out.compactLength(deleting.size());
    deleting.forEach(
        (id, topic) -> uuid(out, id).compactString(topic.name()).unsignedVarint(NO_TAGS));
    return end(out);
  }

  private static void section(
      FieldWriter out, Map<Uuid, TopicStates> topics, Function<TopicStates, Set<Integer>> kind) {
    Map<Uuid, TopicStates> listed = new TreeMap<>(topics);
    listed.values().removeIf(topic -> kind.apply(topic).isEmpty());
    out.compactLength(listed.size());
    listed.forEach(
        (id, topic) ->
            indexes(uuid(out, id).compactString(topic.name()), new TreeSet<>(kind.apply(topic)))
                .unsignedVarint(NO_TAGS));
  }

  private static FieldWriter uuid(FieldWriter out, Uuid id) {
    return out.int64(id.getMostSignificantBits()).int64(id.getLeastSignificantBits());
  }

  private static FieldWriter indexes(FieldWriter out, Collection<Integer> indexes) {
    out.compactLength(indexes.size());
    indexes.forEach(out::int32);
    return out;
  }

  /** Takes a key whose type, one of a share group's, has been read. */
  static ShareGroupRecord decode(int type, Readable key, @Nullable ByteBuffer value) {
    String groupId = readString(key);
    Readable in = value == null ? null : open(value, VERSION);
    return switch (type) {
      case EPOCH_TYPE ->
          in == null
              ? new ShareEpoch(groupId, null, 0)
              : new ShareEpoch(groupId, in.readInt(), in.readLong());
      case TARGET_EPOCH_TYPE ->
          in == null
              ? new ShareTargetEpoch(groupId, null, 0)
              : new ShareTargetEpoch(groupId, in.readInt(), taggedLong(in));
      case PROFILE_TYPE ->
          new SharerDescribed(
              groupId,
              readString(key),
              in == null ? null : new Profile(nullableText(in), text(in), text(in), texts(in)));
      case TARGET_TYPE ->
          new SharerTargeted(
              groupId, readString(key), in == null ? null : partitions(in, 0).keySet());
      case ASSIGNED_TYPE ->
          new SharerAssigned(groupId, readString(key), in == null ? null : readAssigned(in));
      default -> new ShareTopics(groupId, in == null ? null : readTopics(in));
    };
  }

  private static Assigned readAssigned(Readable in) {
    int epoch = in.readInt();
    int previousEpoch = in.readInt();
    in.readByte();
    return new Assigned(epoch, previousEpoch, partitions(in, 0).keySet());
  }

  private static Map<Uuid, TopicStates> readTopics(Readable in) {
    Map<Uuid, TopicStates> topics = new HashMap<>();
    for (int count = length(in); count > 0; count--) {
      topics.put(in.readUuid(), new TopicStates(text(in), readIndexes(in), Set.of(), false));
    }
    for (int count = length(in); count > 0; count--) {
      topics.merge(
          in.readUuid(),
          new TopicStates(text(in), Set.of(), readIndexes(in), false),
          (asked, done) ->
              new TopicStates(done.name(), asked.initializing(), done.initialized(), false));
    }
    for (int count = length(in); count > 0; count--) {
      topics.put(in.readUuid(), new TopicStates(text(in), Set.of(), Set.of(), true));
      taggedField(in);
    }
    return topics;
  }

  /** They are the last field of their struct. */
  private static Set<Integer> readIndexes(Readable in) {
    Set<Integer> indexes = Arrays.stream(ints(in)).boxed().collect(Collectors.toSet());
    taggedField(in);
    return indexes;
  }
}
