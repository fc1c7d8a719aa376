package dev.freshet.compat.transactions;

import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * A transactional producer, request by request. It repeats only what a broker asks it to repeat.
 */
public final class RawProducer implements AutoCloseable {
  private static final Set<Errors> PASSING =
      Set.of(
          Errors.CONCURRENT_TRANSACTIONS,
          Errors.COORDINATOR_LOAD_IN_PROGRESS,
          Errors.COORDINATOR_NOT_AVAILABLE,
          Errors.NOT_COORDINATOR,
          Errors.NOT_ENOUGH_REPLICAS);

  public final String id;
  public long producerId = -1;
  public short epoch = -1;
  int timeoutMs = 600_000;
  RawClient client;

  private final BrokerProcess broker;
  private final Protocol protocol;
  private final Map<TopicPartition, Integer> sequences = new HashMap<>();

  public RawProducer(BrokerProcess broker, Protocol protocol) {
    this(broker, protocol, Names.unique("txn"));
  }

  private RawProducer(BrokerProcess broker, Protocol protocol, String id) {
    this.broker = broker;
    this.protocol = protocol;
    this.id = id;
    client = broker.connect();
    findCoordinator(1, id);
  }

  /** Another instance with the same transactional id, and for now the same epoch. */
  RawProducer twin() {
    var twin = new RawProducer(broker, protocol, id);
    twin.become(producerId, epoch);
    return twin;
  }

  void reconnect() {
    client.close();
    client = broker.connect();
  }

  public RawProducer start() {
    become(-1, (short) -1);
    assertThat(init(5)).isEqualTo(NONE);
    return this;
  }

  /** Asks for an epoch, naming the present one if there is one. */
  Errors init(int version) {
    var request =
        new InitProducerIdRequestData()
            .setTransactionalId(id)
            .setTransactionTimeoutMs(timeoutMs)
            .setProducerId(producerId)
            .setProducerEpoch(epoch);
    return settled(
        () -> {
          InitProducerIdResponseData answer = client.call(request, version);
          if (answer.errorCode() == 0) {
            become(answer.producerId(), answer.producerEpoch());
          }
          return answer.errorCode();
        });
  }

  /** Writes a record as the protocol prescribes. */
  public void send(Topic topic, int partition, String key, String value) {
    if (protocol == Protocol.OLD) {
      assertThat(add(3, topic, partition)).isEqualTo(NONE);
    }
    assertThat(produce(protocol.produceVersion, topic, partition, key, value)).isEqualTo(NONE);
  }

  public void send(Topic topic, String value) {
    send(topic, 0, null, value);
  }

  Errors produce(int version, Topic topic, String value) {
    return produce(version, topic, 0, null, value);
  }

  private Errors produce(int version, Topic topic, int partition, String key, String value) {
    int sequence = sequences.getOrDefault(topic.partition(partition), 0);
    Batch batch =
        Batch.of()
            .add(System.currentTimeMillis(), key, value)
            .producer(producerId, epoch, sequence)
            .damageHeader(header -> header.putShort(Batch.ATTRIBUTES_AT, (short) 0x10));
    var request = Requests.produce(topic, partition, batch.bytes()).setTransactionalId(id);
    Errors error = settled(() -> client.produce(request, version).errorCode());
    sequences.put(topic.partition(partition), error == NONE ? sequence + 1 : sequence);
    return error;
  }

  void skipSequence(Topic topic) {
    sequences.merge(topic.partition(0), 1, Integer::sum);
  }

  /** Adds partitions, and returns the answer for the first. */
  Errors add(int version, Topic topic, Integer... partitions) {
    var request = new AddPartitionsToTxnRequestData();
    if (version >= 4) {
      request.transactions().add(claim(topic, partitions));
    } else {
      request.setV3AndBelowTransactionalId(id).setV3AndBelowProducerId(producerId);
      request
          .setV3AndBelowProducerEpoch(epoch)
          .setV3AndBelowTopics(claim(topic, partitions).topics());
    }
    return settled(
        () -> {
          AddPartitionsToTxnResponseData answer = client.call(request, version);
          var topics =
              version >= 4
                  ? answer.resultsByTransaction().find(id).topicResults()
                  : answer.resultsByTopicV3AndBelow();
          return topics
              .find(topic.name())
              .resultsByPartition()
              .find(partitions[0])
              .partitionErrorCode();
        });
  }

  AddPartitionsToTxnTransaction claim(Topic topic, Integer... partitions) {
    var claim =
        new AddPartitionsToTxnTransaction().setTransactionalId(id).setProducerId(producerId);
    claim
        .topics()
        .add(
            new AddPartitionsToTxnTopic().setName(topic.name()).setPartitions(List.of(partitions)));
    return claim.setProducerEpoch(epoch);
  }

  /** Commits an offset of partition 0 as the protocol prescribes. */
  public void sendOffset(String group, Topic topic, long offset) {
    if (protocol == Protocol.OLD) {
      assertThat(addOffsets(4, group)).isEqualTo(NONE);
    }
    assertThat(commitOffsets(protocol.offsetsVersion, offsets(group, topic, offset)))
        .isEqualTo(NONE);
  }

  Errors addOffsets(int version, String group) {
    var request = new AddOffsetsToTxnRequestData().setTransactionalId(id).setGroupId(group);
    request.setProducerId(producerId).setProducerEpoch(epoch);
    return settled(() -> client.<AddOffsetsToTxnResponseData>call(request, version).errorCode());
  }

  TxnOffsetCommitRequestData offsets(String group, Topic topic, long offset) {
    var asked = new TxnOffsetCommitRequestTopic().setName(topic.name()).setTopicId(topic.id());
    asked.partitions().add(new TxnOffsetCommitRequestPartition().setCommittedOffset(offset));
    var request = new TxnOffsetCommitRequestData().setTransactionalId(id).setGroupId(group);
    return request.setProducerId(producerId).setProducerEpoch(epoch).setTopics(List.of(asked));
  }

  Errors commitOffsets(int version, TxnOffsetCommitRequestData request) {
    findCoordinator(0, request.groupId());
    return settled(
        () ->
            client
                .<TxnOffsetCommitResponseData>call(request, version)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
  }

  /** Commits, and waits until the markers are written. */
  public void commit() {
    assertThat(end(true)).isEqualTo(NONE);
    awaitState("CompleteCommit");
  }

  public void abort() {
    assertThat(end(false)).isEqualTo(NONE);
    awaitState("CompleteAbort");
  }

  Errors end(boolean commit) {
    return end(protocol.endVersion, commit);
  }

  Errors end(int version, boolean commit) {
    var request = new EndTxnRequestData().setTransactionalId(id).setCommitted(commit);
    request.setProducerId(producerId).setProducerEpoch(epoch);
    return settled(
        () -> {
          EndTxnResponseData answer = client.call(request, version);
          if (answer.errorCode() == 0 && version >= 5) {
            become(answer.producerId(), answer.producerEpoch());
          }
          return answer.errorCode();
        });
  }

  TransactionState describe() {
    var request = new DescribeTransactionsRequestData().setTransactionalIds(List.of(id));
    return client.<DescribeTransactionsResponseData>call(request, 0).transactionStates().get(0);
  }

  void awaitState(String state) {
    Eventually.holds(() -> assertThat(describe().transactionState()).isEqualTo(state));
  }

  private void become(long newId, short newEpoch) {
    producerId = newId;
    epoch = newEpoch;
    sequences.clear();
  }

  private void findCoordinator(int keyType, String key) {
    var request = new FindCoordinatorRequestData().setKeyType((byte) keyType).setKey(key);
    assertThat(settled(() -> client.<FindCoordinatorResponseData>call(request, 3).errorCode()))
        .isEqualTo(NONE);
  }

  /** The first answer that does not ask for another try. */
  static Errors settled(Supplier<Short> request) {
    var error = new AtomicReference<>(Errors.forCode(request.get()));
    if (PASSING.contains(error.get())) {
      Eventually.holds(
          () ->
              assertThat(error.updateAndGet(last -> Errors.forCode(request.get())))
                  .isNotIn(PASSING));
    }
    return error.get();
  }

  @Override
  public void close() {
    client.close();
  }
}
