package dev.freshet.server.client;

import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.codec.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/**
 * Writes to one topic as an idempotent producer, so that its retries store nothing twice. One batch
 * is under way at a time. One thread owns it.
 */
public final class RecordSender {
  /** Where a batch's header has the producer's id, its epoch and the first sequence number. */
  private static final int PRODUCER_POSITION = 43;

  /** At least what a record, or a header, takes beyond its keys and values. */
  private static final int FRAMING_BYTES = 24;

  private final ClusterClient client;
  private final String topic;
  private final Tuning tuning;
  private final InitProducerIdResponseData producer;
  private final List<Pending> partitions = new ArrayList<>();
  private @Nullable ClusterLayout layout;

  /** Records without a key go here until a batch leaves. */
  private int sticky;

  /** {@code acks} is 1, or -1 for all replicas in sync. */
  public record Tuning(short acks, Codec codec, int batchBytes) {}

  private static final class Pending {
    final List<LogRecord> records = new ArrayList<>();
    long sizeBytes;
    int nextSequence;
  }

  /** Waits for the topic, which the broker may create for the purpose. */
  public RecordSender(ClusterClient client, String topic, Tuning tuning, RandomGenerator random)
      throws RequestFailure {
    this.client = client;
    this.topic = topic;
    this.tuning = tuning;
    int count = client.retrying(this::layout).partitions().size();
    for (int index = 0; index < count; index++) {
      partitions.add(new Pending());
    }
    sticky = random.nextInt(count);
    producer = client.retrying(() -> newProducer(client));
  }

  private static InitProducerIdResponseData newProducer(ClusterClient client)
      throws RequestFailure {
    var request = new InitProducerIdRequestData().setTransactionalId(null);
    var response = client.askAny(request, 4, new InitProducerIdResponseData());
    RequestFailure.check(response.errorCode(), null);
    return response;
  }

  private ClusterLayout layout() throws RequestFailure {
    if (layout == null) {
      ClusterLayout fresh = client.layout(List.of(topic), true);
      RequestFailure.checkFor("Topic " + topic, fresh.topics().get(0).errorCode());
      layout = fresh;
    }
    return layout;
  }

  /** Adds a record to its partition's batch, and first sends that if it is full. */
  public void add(LogRecord record) throws RequestFailure {
    long sizeBytes = sizeOf(record.key(), record.value());
    for (LogRecord.Header header : record.headers()) {
      sizeBytes += sizeOf(header.key(), header.value());
    }
    ByteBuffer key = record.key();
    int index = key == null ? sticky : KeyHash.partitionOf(key, partitions.size());
    Pending pending = partitions.get(index);
    if (!pending.records.isEmpty() && pending.sizeBytes + sizeBytes > tuning.batchBytes()) {
      send(index);
      add(record);
    } else {
      pending.records.add(record);
      pending.sizeBytes += sizeBytes;
    }
  }

  private static long sizeOf(@Nullable ByteBuffer key, @Nullable ByteBuffer value) {
    return (long) FRAMING_BYTES
        + (key == null ? 0 : key.remaining())
        + (value == null ? 0 : value.remaining());
  }

  /** Returns once all that was added is acknowledged. */
  public void flush() throws RequestFailure {
    for (int index = 0; index < partitions.size(); index++) {
      if (!partitions.get(index).records.isEmpty()) {
        send(index);
      }
    }
  }

  private void send(int index) throws RequestFailure {
    Pending pending = partitions.get(index);
    var records = MemoryRecords.readableRecords(batchOf(pending).bytes());
    var data = new PartitionProduceData().setIndex(index).setRecords(records);
    var request =
        new ProduceRequestData().setAcks(tuning.acks()).setTimeoutMs(client.brokerTimeoutMs());
    request.topicData().add(new TopicProduceData().setName(topic).setPartitionData(List.of(data)));
    client.retrying(() -> sendOnce(new NamedPartition(topic, index), request));
    pending.nextSequence = (pending.nextSequence + pending.records.size()) & Integer.MAX_VALUE;
    pending.records.clear();
    pending.sizeBytes = 0;
    if (index == sticky) {
      sticky = (sticky + 1) % partitions.size();
    }
  }

  private long sendOnce(NamedPartition partition, ProduceRequestData request)
      throws RequestFailure {
    try {
      BrokerAddress leader = layout().leaderOf(partition);
      if (leader == null) {
        throw new RequestFailure(Errors.LEADER_NOT_AVAILABLE, partition + " has no leader.");
      }
      var response = client.ask(leader, request, 9, new ProduceResponseData());
      var result = response.responses().iterator().next().partitionResponses().get(0);
      RequestFailure.check(result.errorCode(), result.errorMessage());
      return result.baseOffset();
    } catch (RequestFailure e) {
      layout = null;
      throw e;
    }
  }

  private RecordBatch batchOf(Pending pending) {
    RecordBatch header = new BatchBuilder(pending.records.get(0).timestamp()).build();
    header
        .bytes()
        .position(PRODUCER_POSITION)
        .putLong(producer.producerId())
        .putShort(producer.producerEpoch())
        .putInt(pending.nextSequence);
    var batch = BatchBuilder.replacing(header, tuning.codec(), OptionalLong.empty());
    for (LogRecord each : pending.records) {
      batch.add(
          new LogRecord(
              batch.recordCount(), each.timestamp(), each.key(), each.value(), each.headers()));
    }
    return batch.build();
  }
}
