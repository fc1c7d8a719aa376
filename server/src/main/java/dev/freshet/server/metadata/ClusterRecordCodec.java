package dev.freshet.server.metadata;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The fields of the records that only a cluster writes, in the manner of {@link RecordCodec}. */
public final class ClusterRecordCodec {
  private ClusterRecordCodec() {}

  public static void writeBroker(DataOutputStream out, BrokerImage broker) throws IOException {
    RecordCodec.writeBroker(out, broker);
    out.writeLong(broker.epoch());
    RecordCodec.writeString(out, broker.state().name());
    RecordCodec.writeString(out, broker.traits().interBrokerListener());
    out.writeInt(broker.traits().minInSyncReplicas());
    out.writeLong(broker.traits().flushMessages());
    out.writeBoolean(broker.traits().syncedLess());
  }

  public static BrokerImage readBroker(ByteBuffer in) {
    BrokerImage plain = RecordCodec.readBroker(in);
    return new BrokerImage(
        plain.nodeId(),
        plain.endpoints(),
        plain.rack(),
        plain.directories(),
        in.getLong(),
        BrokerImage.State.valueOf(RecordCodec.readString(in)),
        new BrokerImage.Traits(
            RecordCodec.readString(in), in.getInt(), in.getLong(), in.get() != 0));
  }

  static void writePartitions(DataOutputStream out, Map<Integer, PartitionImage> partitions)
      throws IOException {
    out.writeInt(partitions.size());
    for (var each : new TreeMap<>(partitions).entrySet()) {
      PartitionImage partition = each.getValue();
      out.writeInt(each.getKey());
      RecordCodec.writeNodeIds(out, partition.replicas());
      RecordCodec.writeNodeIds(out, partition.isr());
      out.writeInt(partition.leader());
      out.writeInt(partition.leaderEpoch());
      out.writeInt(partition.partitionEpoch());
      RecordCodec.writeNodeIds(out, partition.adding());
      RecordCodec.writeNodeIds(out, partition.removing());
      RecordCodec.writeNodeIds(out, partition.eligible());
      RecordCodec.writeNodeIds(out, partition.lastKnownEligible());
      RecordCodec.writeNodeIds(out, partition.failed());
    }
  }

  static Map<Integer, PartitionImage> readPartitions(ByteBuffer in) {
    Map<Integer, PartitionImage> partitions = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      partitions.put(
          in.getInt(),
          new PartitionImage(
              RecordCodec.readNodeIds(in),
              RecordCodec.readNodeIds(in),
              in.getInt(),
              in.getInt(),
              in.getInt(),
              RecordCodec.readNodeIds(in),
              RecordCodec.readNodeIds(in),
              RecordCodec.readNodeIds(in),
              RecordCodec.readNodeIds(in),
              RecordCodec.readNodeIds(in)));
    }
    return partitions;
  }
}
