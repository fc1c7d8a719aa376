package dev.freshet.server.group.record;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.StructReader;
import dev.freshet.server.coordinator.StructWriter;
import dev.freshet.server.group.record.Holdings.Progress;
import dev.freshet.server.group.record.StreamsGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.Kind;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberHolds;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.StreamsGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.Tombstone;
import dev.freshet.server.group.record.StreamsGroupRecord.TopologyStored;
import dev.freshet.server.group.record.StreamsMember.Endpoint;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the records of streams groups as Kafka 4.4 does. Each value has one version, 0.
 */
final class StreamsRecordCodec {
  private static final int VERSION = 0;
  private static final int READY_TOPOLOGY_EPOCH_TAG = 0;
  private static final int CONFIGS_TAG = 1;
  private static final int TIMESTAMP_TAG = 0;
  private static final int ACTIVE_SINCE_TAG = 0;

  private StreamsRecordCodec() {}

  static EncodedRecord encode(StreamsGroupRecord record) {
    var out = new StructWriter(new FieldWriter().int16(VERSION));
    if (record instanceof Tombstone gone) {
      return new EncodedRecord(key(gone.kind(), record, gone.memberId()), null);
    } else if (record instanceof GroupEpoch group) {
      return new EncodedRecord(key(Kind.GROUP_EPOCH, record, ""), write(out, group));
    } else if (record instanceof TargetEpoch target) {
      out.fields.int32(target.epoch());
      if (target.timestampMs() != 0) {
        out.tagged(TIMESTAMP_TAG).fields.int64(target.timestampMs());
      }
      return new EncodedRecord(key(Kind.TARGET_EPOCH, record, ""), out.toArray());
    } else if (record instanceof TopologyStored stored) {
      TopologyCodec.write(out, stored.topology());
      return new EncodedRecord(key(Kind.TOPOLOGY, record, ""), out.toArray());
    } else if (record instanceof MemberDescribed member) {
      return new EncodedRecord(
          key(Kind.MEMBER, record, member.memberId()), write(out, member.metadata()));
    } else if (record instanceof MemberTargeted member) {
      write(out, member.target(), Map.of());
      return new EncodedRecord(key(Kind.MEMBER_TARGET, record, member.memberId()), out.toArray());
    }
    var member = (MemberHolds) record;
    return new EncodedRecord(
        key(Kind.MEMBER_HOLDINGS, record, member.memberId()), write(out, member.holdings()));
  }

  /** Takes a key whose type has been read, and returns null if that is none of a streams group. */
  static @Nullable StreamsGroupRecord decode(int type, Readable key, @Nullable ByteBuffer value) {
    Kind kind = Stream.of(Kind.values()).filter(each -> each.type == type).findAny().orElse(null);
    if (kind == null) {
      return null;
    }
    String groupId = GroupRecordCodec.readString(key);
    String memberId = kind.isOfMember() ? GroupRecordCodec.readString(key) : "";
    if (value == null) {
      return new Tombstone(kind, groupId, memberId);
    }
    var in = new StructReader(GroupRecordCodec.open(value, VERSION));
    return switch (kind) {
      case GROUP_EPOCH -> readGroupEpoch(groupId, in);
      case TARGET_EPOCH ->
          new TargetEpoch(
              groupId,
              in.fields.readInt(),
              in.tagged(TIMESTAMP_TAG, field -> field.fields.readLong(), 0L));
      case TOPOLOGY -> new TopologyStored(groupId, TopologyCodec.read(in));
      case MEMBER -> new MemberDescribed(groupId, memberId, readMember(in));
      case MEMBER_TARGET ->
          new MemberTargeted(groupId, memberId, readTasks(in, 0, new HashMap<>()));
      case MEMBER_HOLDINGS -> new MemberHolds(groupId, memberId, readHoldings(in));
    };
  }

  private static byte[] key(Kind kind, StreamsGroupRecord record, String memberId) {
    FieldWriter key = new FieldWriter().int16(kind.type).string(record.groupId());
    return (kind.isOfMember() ? key.string(memberId) : key).toArray();
  }

  private static byte[] write(StructWriter out, GroupEpoch group) {
    out.fields.int32(group.epoch()).int64(group.topicsHash());
    if (group.readyTopologyEpoch() != -1) {
      out.tagged(READY_TOPOLOGY_EPOCH_TAG).fields.int32(group.readyTopologyEpoch());
    }
    out.tagged(CONFIGS_TAG).pairs(group.configs());
    return out.toArray();
  }

  private static GroupEpoch readGroupEpoch(String groupId, StructReader in) {
    return new GroupEpoch(
        groupId,
        in.fields.readInt(),
        in.fields.readLong(),
        in.tagged(READY_TOPOLOGY_EPOCH_TAG, field -> field.fields.readInt(), -1),
        in.tagged(CONFIGS_TAG, StructReader::pairs, Map.of()));
  }

  private static byte[] write(StructWriter out, StreamsMember member) {
    out.fields.compactString(member.instanceId()).compactString(member.rackId());
    out.fields.compactString(member.clientId()).compactString(member.clientHost());
    out.fields.int32(member.rebalanceTimeoutMs()).int32(member.topologyEpoch());
    out.fields.compactString(member.processId());
    out.nullableStruct(
        member.endpoint(),
        (struct, endpoint) -> struct.fields.compactString(endpoint.host()).int16(endpoint.port()));
    out.pairs(member.tags());
    return out.toArray();
  }

  private static StreamsMember readMember(StructReader in) {
    return new StreamsMember(
        in.nullableText(),
        in.nullableText(),
        in.text(),
        in.text(),
        in.fields.readInt(),
        in.fields.readInt(),
        in.text(),
        in.nullableStruct(struct -> new Endpoint(struct.text(), struct.fields.readUnsignedShort())),
        in.pairs());
  }

  /** The states are those of a consumer group's member, but counted from 1. */
  private static byte[] write(StructWriter out, TaskHoldings holdings) {
    out.fields
        .int32(holdings.epoch())
        .int32(holdings.previousEpoch())
        .int8(holdings.progress().storedAs + 1);
    write(out, holdings.assigned(), holdings.activeSince());
    write(out, holdings.revoking(), holdings.activeSince());
    return out.toArray();
  }

  private static TaskHoldings readHoldings(StructReader in) {
    int epoch = in.fields.readInt();
    Map<TaskId, Integer> since = new HashMap<>();
    return new TaskHoldings(
        epoch,
        in.fields.readInt(),
        Progress.storedAs(in.fields.readByte() - 1),
        readTasks(in, epoch, since),
        readTasks(in, epoch, since),
        since);
  }

  /** A third list is for warm-up tasks, of which none are ever assigned. */
  private static void write(StructWriter out, Tasks tasks, Map<TaskId, Integer> activeSince) {
    write(out, tasks.active(), activeSince);
    write(out, tasks.standby(), Map.of());
    write(out, Set.of(), Map.of());
  }

  private static Tasks readTasks(
      StructReader in, int otherwiseEpoch, Map<TaskId, Integer> activeSince) {
    Map<TaskId, Integer> active = readList(in, otherwiseEpoch);
    activeSince.putAll(active);
    Set<TaskId> standby = new HashSet<>(readList(in, otherwiseEpoch).keySet());
    standby.addAll(readList(in, otherwiseEpoch).keySet());
    return new Tasks(active.keySet(), standby);
  }

  private static void write(StructWriter out, Set<TaskId> tasks, Map<TaskId, Integer> since) {
    out.structs(
        TaskId.bySubtopology(tasks).entrySet(),
        (struct, entry) -> {
          struct.fields.compactString(entry.getKey());
          struct.array(entry.getValue(), FieldWriter::int32);
          if (!since.isEmpty()) {
            struct
                .tagged(ACTIVE_SINCE_TAG)
                .array(
                    entry.getValue(),
                    (field, partition) ->
                        field.int32(since.getOrDefault(new TaskId(entry.getKey(), partition), 0)));
          }
        });
  }

  /** Reads tasks, each with its own epoch if the record has those. */
  private static Map<TaskId, Integer> readList(StructReader in, int otherwiseEpoch) {
    record Entry(String subtopology, List<Integer> partitions, List<Integer> epochs) {}
    Map<TaskId, Integer> tasks = new HashMap<>();
    for (Entry entry :
        in.structs(
            struct ->
                new Entry(
                    struct.text(),
                    struct.ints(),
                    struct.tagged(ACTIVE_SINCE_TAG, StructReader::ints, List.of())))) {
      for (int i = 0; i < entry.partitions().size(); i++) {
        tasks.put(
            new TaskId(entry.subtopology(), entry.partitions().get(i)),
            i < entry.epochs().size() ? entry.epochs().get(i) : otherwiseEpoch);
      }
    }
    return tasks;
  }
}
