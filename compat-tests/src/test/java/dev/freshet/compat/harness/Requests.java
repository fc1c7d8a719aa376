package dev.freshet.compat.harness;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Ordinary record requests that suit every version, for a test to adjust and send. */
public final class Requests {
  public static final long LATEST = -1;
  public static final long EARLIEST = -2;

  private Requests() {}

  /** An acks=all write to one partition. */
  public static ProduceRequestData produce(Topic topic, int partition, byte[] records) {
    var data =
        new PartitionProduceData()
            .setIndex(partition)
            .setRecords(MemoryRecords.readableRecords(ByteBuffer.wrap(records)));
    var entry = new TopicProduceData().setName(topic.name()).setTopicId(topic.id());
    entry.partitionData().add(data);
    var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(60_000);
    request.topicData().add(entry);
    return request;
  }

  /** A read of the given partitions that does not wait. */
  public static FetchRequestData fetch(Topic topic, FetchPartition... partitions) {
    var entry = new FetchTopic().setTopic(topic.name()).setTopicId(topic.id());
    entry.partitions().addAll(List.of(partitions));
    var request = new FetchRequestData().setMinBytes(1);
    request.topics().add(entry);
    return request;
  }

  /** Up to 1 MiB of a partition, from an offset on. */
  public static FetchPartition readFrom(int partition, long offset) {
    return new FetchPartition()
        .setPartition(partition)
        .setFetchOffset(offset)
        .setPartitionMaxBytes(1 << 20);
  }

  public static ListOffsetsRequestData listOffsets(String topic, int partition, long timestamp) {
    var entry = new ListOffsetsTopic().setName(topic);
    entry
        .partitions()
        .add(new ListOffsetsPartition().setPartitionIndex(partition).setTimestamp(timestamp));
    var request = new ListOffsetsRequestData().setReplicaId(-1).setTimeoutMs(60_000);
    request.topics().add(entry);
    return request;
  }

  public static DeleteRecordsRequestData deleteRecords(Topic topic, int partition, long offset) {
    var entry = new DeleteRecordsTopic().setName(topic.name());
    entry
        .partitions()
        .add(new DeleteRecordsPartition().setPartitionIndex(partition).setOffset(offset));
    var request = new DeleteRecordsRequestData().setTimeoutMs(60_000);
    request.topics().add(entry);
    return request;
  }
}
