package dev.freshet.server.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.metadata.MetadataRecord.AccessRecord;
import dev.freshet.server.metadata.MetadataRecord.BrokerChanged;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.DeletionForgotten;
import dev.freshet.server.metadata.MetadataRecord.FoldersRemoved;
import dev.freshet.server.metadata.MetadataRecord.LevelSupported;
import dev.freshet.server.metadata.MetadataRecord.NodeRemoved;
import dev.freshet.server.metadata.MetadataRecord.PartitionsAdded;
import dev.freshet.server.metadata.MetadataRecord.PartitionsChanged;
import dev.freshet.server.metadata.MetadataRecord.ProducerIdsReserved;
import dev.freshet.server.metadata.MetadataRecord.TopicCreated;
import dev.freshet.server.metadata.MetadataRecord.TopicDeleted;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/**
 * The bytes of metadata records: for each a type, a version and its fields, big-endian. Strings
 * (UTF-8), lists and maps start with an int32 count. Types and their layouts never change; a new
 * layout takes a new version.
 */
final class RecordCodec {
  private static final int BROKER_REGISTERED = 1;
  private static final int TOPIC_CREATED = 2;
  private static final int PARTITIONS_ADDED = 3;
  private static final int TOPIC_DELETED = 4;
  private static final int DELETION_FORGOTTEN = 5;
  private static final int CONFIGS_SET = 6;
  private static final int PRODUCER_IDS_RESERVED = 7;
  private static final int BROKER_CHANGED = 32;
  private static final int LEVEL_SUPPORTED = 33;
  private static final int NODE_REMOVED = 34;
  private static final int PARTITIONS_CHANGED = 35;
  private static final int FOLDERS_REMOVED = 36;
  private static final int VERSION = 0;

  private RecordCodec() {}

  static byte[] encode(List<MetadataRecord> records) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      for (MetadataRecord record : records) {
        write(out, record);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Reads what {@link #encode} wrote, or says which record comes from a later Freshet. */
  static List<MetadataRecord> decode(ByteBuffer in) throws IOException {
    List<MetadataRecord> records = new ArrayList<>();
    while (in.hasRemaining()) {
      records.add(read(in));
    }
    return records;
  }

  private static void write(DataOutputStream out, MetadataRecord record) throws IOException {
    if (record instanceof BrokerRegistered registered) {
      writeBroker(begin(out, BROKER_REGISTERED), registered.broker());
    } else if (record instanceof BrokerChanged change) {
      ClusterRecordCodec.writeBroker(begin(out, BROKER_CHANGED), change.broker());
    } else if (record instanceof LevelSupported level) {
      begin(out, LEVEL_SUPPORTED).writeInt(level.nodeId());
      out.writeInt(level.supportedLevel());
    } else if (record instanceof NodeRemoved removed) {
      begin(out, NODE_REMOVED).writeInt(removed.nodeId());
    } else if (record instanceof PartitionsChanged change) {
      writeUuid(begin(out, PARTITIONS_CHANGED), change.topicId());
      ClusterRecordCodec.writePartitions(out, change.partitions());
    } else if (record instanceof FoldersRemoved removed) {
      writeUuid(begin(out, FOLDERS_REMOVED), removed.topicId());
      out.writeInt(removed.nodeId());
    } else if (record instanceof TopicCreated created) {
      writeString(begin(out, TOPIC_CREATED), created.topic().name());
      writeUuid(out, created.topic().id());
      writePartitions(out, created.topic().partitions());
      writeConfigs(out, created.topic().configs());
    } else if (record instanceof PartitionsAdded added) {
      writeUuid(begin(out, PARTITIONS_ADDED), added.topicId());
      writePartitions(out, added.partitions());
    } else if (record instanceof TopicDeleted deleted) {
      writeUuid(begin(out, TOPIC_DELETED), deleted.topicId());
    } else if (record instanceof DeletionForgotten forgotten) {
      writeUuid(begin(out, DELETION_FORGOTTEN), forgotten.topicId());
    } else if (record instanceof AccessRecord access) {
      AccessRecordCodec.write(out, access);
    } else if (record instanceof MetadataRecord.ScramRecord scram) {
      ScramTable.write(out, scram);
    } else if (record instanceof ConfigsSet set) {
      writeString(begin(out, CONFIGS_SET), set.resource().type().name());
      writeString(out, set.resource().name());
      writeConfigs(out, set.configs());
    } else {
      begin(out, PRODUCER_IDS_RESERVED).writeLong(((ProducerIdsReserved) record).nextProducerId());
    }
  }

  static DataOutputStream begin(DataOutputStream out, int type) throws IOException {
    out.writeByte(type);
    out.writeByte(VERSION);
    return out;
  }

  private static MetadataRecord read(ByteBuffer in) throws IOException {
    int type = Byte.toUnsignedInt(in.get());
    int version = Byte.toUnsignedInt(in.get());
    if (version != VERSION) {
      throw unknown(type, version);
    }
    return switch (type) {
      case BROKER_REGISTERED -> new BrokerRegistered(readBroker(in));
      case BROKER_CHANGED -> new BrokerChanged(ClusterRecordCodec.readBroker(in));
      case LEVEL_SUPPORTED -> new LevelSupported(in.getInt(), in.getInt());
      case NODE_REMOVED -> new NodeRemoved(in.getInt());
      case PARTITIONS_CHANGED ->
          new PartitionsChanged(readUuid(in), ClusterRecordCodec.readPartitions(in));
      case FOLDERS_REMOVED -> new FoldersRemoved(readUuid(in), in.getInt());
      case TOPIC_CREATED ->
          new TopicCreated(
              new TopicImage(readString(in), readUuid(in), readPartitions(in), readConfigs(in)));
      case PARTITIONS_ADDED -> new PartitionsAdded(readUuid(in), readPartitions(in));
      case TOPIC_DELETED -> new TopicDeleted(readUuid(in));
      case DELETION_FORGOTTEN -> new DeletionForgotten(readUuid(in));
      case AccessRecordCodec.ACL_ADDED,
          AccessRecordCodec.ACL_REMOVED,
          AccessRecordCodec.QUOTAS_SET ->
          AccessRecordCodec.read(type, in);
      case ScramTable.CREDENTIAL_SET, ScramTable.CREDENTIAL_REMOVED, ScramTable.DECOY_KEY_SET ->
          ScramTable.read(type, in);
      case CONFIGS_SET ->
          new ConfigsSet(
              new ConfigResource(ConfigResource.Type.valueOf(readString(in)), readString(in)),
              readConfigs(in));
      case PRODUCER_IDS_RESERVED -> new ProducerIdsReserved(in.getLong());
      default -> throw unknown(type, version);
    };
  }

  private static IOException unknown(int type, int version) {
    return new IOException(
        "a newer Freshet wrote a record of type " + type + ", version " + version);
  }

  static void writeBroker(DataOutputStream out, BrokerImage broker) throws IOException {
    out.writeInt(broker.nodeId());
    out.writeInt(broker.endpoints().size());
    for (var listener : new TreeMap<>(broker.endpoints()).entrySet()) {
      writeString(out, listener.getKey());
      writeString(out, listener.getValue().host());
      out.writeInt(listener.getValue().port());
    }
    String rack = broker.rack();
    out.writeBoolean(rack != null);
    if (rack != null) {
      writeString(out, rack);
    }
    out.writeInt(broker.directories().size());
    for (var directory : new TreeMap<>(broker.directories()).entrySet()) {
      writeUuid(out, directory.getKey());
      writeString(out, directory.getValue());
    }
  }

  static BrokerImage readBroker(ByteBuffer in) {
    int nodeId = in.getInt();
    Map<String, Endpoint> endpoints = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      endpoints.put(readString(in), new Endpoint(readString(in), in.getInt()));
    }
    String rack = in.get() != 0 ? readString(in) : null;
    Map<Uuid, String> directories = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      directories.put(readUuid(in), readString(in));
    }
    return new BrokerImage(nodeId, endpoints, rack, directories);
  }

  private static void writePartitions(DataOutputStream out, List<PartitionImage> partitions)
      throws IOException {
    out.writeInt(partitions.size());
    for (PartitionImage partition : partitions) {
      writeNodeIds(out, partition.replicas());
      writeNodeIds(out, partition.isr());
      out.writeInt(partition.leader());
      out.writeInt(partition.leaderEpoch());
      out.writeInt(partition.partitionEpoch());
    }
  }

  private static List<PartitionImage> readPartitions(ByteBuffer in) {
    List<PartitionImage> partitions = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      partitions.add(
          new PartitionImage(
              readNodeIds(in), readNodeIds(in), in.getInt(), in.getInt(), in.getInt()));
    }
    return partitions;
  }

  static void writeNodeIds(DataOutputStream out, List<Integer> ids) throws IOException {
    out.writeInt(ids.size());
    for (int id : ids) {
      out.writeInt(id);
    }
  }

  static List<Integer> readNodeIds(ByteBuffer in) {
    List<Integer> ids = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      ids.add(in.getInt());
    }
    return ids;
  }

  private static void writeConfigs(DataOutputStream out, Map<String, String> configs)
      throws IOException {
    out.writeInt(configs.size());
    for (var config : new TreeMap<>(configs).entrySet()) {
      writeString(out, config.getKey());
      writeString(out, config.getValue());
    }
  }

  private static Map<String, String> readConfigs(ByteBuffer in) {
    Map<String, String> configs = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      configs.put(readString(in), readString(in));
    }
    return configs;
  }

  private static void writeUuid(DataOutputStream out, Uuid id) throws IOException {
    out.writeLong(id.getMostSignificantBits());
    out.writeLong(id.getLeastSignificantBits());
  }

  private static Uuid readUuid(ByteBuffer in) {
    return new Uuid(in.getLong(), in.getLong());
  }

  static void writeString(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static String readString(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return new String(bytes, UTF_8);
  }
}
