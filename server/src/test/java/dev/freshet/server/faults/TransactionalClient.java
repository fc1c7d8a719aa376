package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.client.BrokerConnection;
import dev.freshet.server.runtime.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Runs numbered transactions, each with a record in two topics and an offset. It never retries. */
final class TransactionalClient {
  static final List<String> TOPICS = List.of("orders", "payments");
  static final int TIMEOUT_MS = 2000;

  private static final String ID = "writer";
  private static final String GROUP = "readers";

  /** An answer had an error. */
  static final class Refused extends Exception {
    private static final long serialVersionUID = 1;
  }

  private final BrokerConnection connection;
  private final boolean v2;
  private final Runnable whileWaiting;
  private long producerId;
  private short epoch;
  private int sequence;

  TransactionalClient(BrokerConnection connection, boolean v2, Runnable whileWaiting) {
    this.connection = connection;
    this.v2 = v2;
    this.whileWaiting = whileWaiting;
  }

  void createInternalTopics() {
    for (byte keyType = 0; keyType <= 1; keyType++) {
      var request = new FindCoordinatorRequestData().setKeyType(keyType).setKey(ID);
      assertThat(call(request, 3, new FindCoordinatorResponseData()).errorCode()).isZero();
    }
  }

  void init() throws Refused {
    var request =
        new InitProducerIdRequestData().setTransactionalId(ID).setTransactionTimeoutMs(TIMEOUT_MS);
    var answer = call(request, 5, new InitProducerIdResponseData());
    require(answer.errorCode());
    producerId = answer.producerId();
    epoch = answer.producerEpoch();
  }

  void write(int number) throws Refused {
    if (!v2) {
      addAll();
    }
    var request = new ProduceRequestData().setTransactionalId(ID).setAcks((short) -1);
    for (String topic : TOPICS) {
      var record = new SimpleRecord(ManualClock.START_WALL_MS, new byte[] {(byte) number});
      var data =
          new PartitionProduceData()
              .setRecords(
                  MemoryRecords.withTransactionalRecords(
                      Compression.NONE, producerId, epoch, sequence, record));
      request
          .topicData()
          .add(new TopicProduceData().setName(topic).setPartitionData(List.of(data)));
    }
    for (var topic : call(request, v2 ? 12 : 11, new ProduceResponseData()).responses()) {
      require(topic.partitionResponses().get(0).errorCode());
    }
    sequence = v2 ? 0 : sequence + 1;

    var offsets = new TxnOffsetCommitRequestTopic().setName(TOPICS.get(0));
    offsets.partitions().add(new TxnOffsetCommitRequestPartition().setCommittedOffset(number));
    var commit = new TxnOffsetCommitRequestData().setTransactionalId(ID).setGroupId(GROUP);
    commit.setProducerId(producerId).setProducerEpoch(epoch).setTopics(List.of(offsets));
    require(
        call(commit, v2 ? 5 : 4, new TxnOffsetCommitResponseData())
            .topics()
            .get(0)
            .partitions()
            .get(0)
            .errorCode());
  }

  void end(boolean commit) throws Refused {
    var request = new EndTxnRequestData().setTransactionalId(ID).setCommitted(commit);
    request.setProducerId(producerId).setProducerEpoch(epoch);
    var answer = call(request, v2 ? 5 : 4, new EndTxnResponseData());
    require(answer.errorCode());
    epoch = v2 ? answer.producerEpoch() : epoch;
  }

  /** Whether the coordinator has nothing left to do. */
  boolean isSettled() {
    var request =
        new ListTransactionsRequestData()
            .setStateFilters(List.of("Ongoing", "PrepareCommit", "PrepareAbort"));
    var answer = call(request, 0, new ListTransactionsResponseData());
    return answer.errorCode() == 0 && answer.transactionStates().isEmpty();
  }

  /** The numbers that read_committed shows in a topic, which must have no open transaction. */
  List<Integer> committedIn(String topic) {
    assertThat(isStable(topic)).as("the last stable offset of %s is at its end", topic).isTrue();
    PartitionData answer = fetch(topic);
    List<Integer> numbers = new ArrayList<>();
    for (var batch : ((MemoryRecords) answer.records()).batches()) {
      boolean aborted =
          answer.abortedTransactions().stream()
              .anyMatch(abort -> abort.firstOffset() == batch.baseOffset());
      if (!batch.isControlBatch() && !aborted) {
        batch.forEach(record -> numbers.add((int) record.value().get()));
      }
    }
    return numbers;
  }

  boolean isStable(String topic) {
    PartitionData answer = fetch(topic);
    return answer.errorCode() == 0 && answer.lastStableOffset() == answer.highWatermark();
  }

  boolean hasLoadedOffsets() {
    return fetchOffset().errorCode() == 0;
  }

  long stableOffset() {
    var answer = fetchOffset().topics().get(0).partitions().get(0);
    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
    return answer.committedOffset();
  }

  private PartitionData fetch(String topic) {
    var wanted = new FetchRequestData.FetchTopic().setTopic(topic);
    wanted.partitions().add(new FetchRequestData.FetchPartition().setPartitionMaxBytes(1 << 20));
    var request = new FetchRequestData().setIsolationLevel((byte) 1).setTopics(List.of(wanted));
    return call(request, 12, new FetchResponseData()).responses().get(0).partitions().get(0);
  }

  private OffsetFetchResponseData fetchOffset() {
    var wanted =
        new OffsetFetchRequestTopic().setName(TOPICS.get(0)).setPartitionIndexes(List.of(0));
    var request =
        new OffsetFetchRequestData()
            .setGroupId(GROUP)
            .setRequireStable(true)
            .setTopics(List.of(wanted));
    return call(request, 7, new OffsetFetchResponseData());
  }

  private void addAll() throws Refused {
    var request = new AddPartitionsToTxnRequestData().setV3AndBelowTransactionalId(ID);
    request.setV3AndBelowProducerId(producerId).setV3AndBelowProducerEpoch(epoch);
    for (String topic : TOPICS) {
      request
          .v3AndBelowTopics()
          .add(new AddPartitionsToTxnTopic().setName(topic).setPartitions(List.of(0)));
    }
    for (var topic :
        call(request, 3, new AddPartitionsToTxnResponseData()).resultsByTopicV3AndBelow()) {
      require(topic.resultsByPartition().find(0).partitionErrorCode());
    }
    var offsets = new AddOffsetsToTxnRequestData().setTransactionalId(ID).setGroupId(GROUP);
    offsets.setProducerId(producerId).setProducerEpoch(epoch);
    require(call(offsets, 4, new AddOffsetsToTxnResponseData()).errorCode());
  }

  private <T extends ApiMessage> T call(ApiMessage request, int version, T response) {
    CompletableFuture<T> answer = connection.send(request, version, response);
    for (long waitedMs = 0; waitedMs < Client.PATIENCE.toMillis(); waitedMs += 5) {
      try {
        return answer.get(5, TimeUnit.MILLISECONDS);
      } catch (TimeoutException notYet) {
        whileWaiting.run();
      } catch (ExecutionException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    throw new IllegalStateException("No answer to " + request);
  }

  private static void require(short errorCode) throws Refused {
    if (errorCode != 0) {
      throw new Refused();
    }
  }
}
