package dev.freshet.server.group.record;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.StructReader;
import dev.freshet.server.coordinator.StructWriter;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** Writes and reads the values that consumer groups and share groups store alike. */
final class AssignmentCodec {
  /** Every value of either kind of group has this one version. */
  private static final int VERSION = 0;

  /** No struct of theirs has more than one tagged field. */
  static final int ONLY_TAG = 0;

  private AssignmentCodec() {}

  static StructWriter newValue() {
    return new StructWriter(new FieldWriter().int16(VERSION));
  }

  static StructReader open(ByteBuffer value) {
    return new StructReader(GroupRecordCodec.open(value, VERSION));
  }

  /** An epoch, with a hash or a timestamp that is left out if it is 0. */
  static byte[] epoch(int epoch, long tagged) {
    StructWriter out = newValue();
    out.fields.int32(epoch);
    if (tagged != 0) {
      out.tagged(ONLY_TAG).fields.int64(tagged);
    }
    return out.toArray();
  }

  static long readTaggedLong(StructReader in) {
    return in.tagged(ONLY_TAG, field -> field.fields.readLong(), 0L);
  }

  static byte[] target(Set<PartitionId> target) {
    StructWriter out = newValue();
    writePartitions(out, target, Map.of());
    return out.toArray();
  }

  /** Takes an epoch for each partition, or for none. */
  static void writePartitions(
      StructWriter out, Set<PartitionId> partitions, Map<PartitionId, Integer> epochs) {
    out.structs(
        PartitionId.byTopic(partitions).entrySet(),
        (struct, topic) -> {
          struct.fields.uuid(topic.getKey());
          struct.array(topic.getValue(), FieldWriter::int32);
          if (!epochs.isEmpty()) {
            struct
                .tagged(ONLY_TAG)
                .array(
                    topic.getValue(),
                    (field, index) ->
                        field.int32(
                            requireNonNull(epochs.get(new PartitionId(topic.getKey(), index)))));
          }
        });
  }

  /** Reads partitions, each with its own epoch if the record has those. */
  static Map<PartitionId, Integer> readPartitions(StructReader in, int otherwiseEpoch) {
    record Topic(Uuid id, List<Integer> indexes, List<Integer> epochs) {}
    Map<PartitionId, Integer> partitions = new HashMap<>();
    for (Topic topic :
        in.structs(
            struct ->
                new Topic(
                    struct.fields.readUuid(),
                    struct.ints(),
                    struct.tagged(ONLY_TAG, StructReader::ints, List.of())))) {
      for (int i = 0; i < topic.indexes().size(); i++) {
        partitions.put(
            new PartitionId(topic.id(), topic.indexes().get(i)),
            i < topic.epochs().size() ? topic.epochs().get(i) : otherwiseEpoch);
      }
    }
    return partitions;
  }
}
