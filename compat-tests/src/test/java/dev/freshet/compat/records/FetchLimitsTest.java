package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.batches;
import static dev.freshet.compat.harness.Answers.partitions;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Partition 0 is empty; partitions 1 and 2 hold ten batches of one size. */
@SharedBroker
class FetchLimitsTest {
  private static final Batch BATCH = Batch.of("x".repeat(1_000));
  private static final int BATCH_BYTES = BATCH.bytes().length;

  private final Topic topic;
  @AutoClose private final RawClient client;

  FetchLimitsTest(BrokerProcess broker) {
    topic = broker.createTopic(3);
    client = broker.connect();
    for (int i = 0; i < 20; i++) {
      client.produce(topic, 1 + i % 2, BATCH);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 500})
  void theFirstBatchWithDataComesWholeOverEitherLimit(int limitBytes) {
    assertThat(batchCounts(fetch(limitBytes, 1 << 20))).containsExactly(0, 1, 0);
    assertThat(batchCounts(fetch(1 << 20, limitBytes))).containsExactly(0, 1, 0);
  }

  @Test
  void eachPartitionKeepsToItsLimit() {
    int limitBytes = 3 * BATCH_BYTES + 100;

    FetchResponseData answer = fetch(1 << 20, limitBytes);

    assertThat(batchCounts(answer)).containsExactly(0, 3, 3);
    assertThat(partitions(answer))
        .allMatch(partition -> partition.records().sizeInBytes() <= limitBytes);
  }

  @Test
  void theAnswerKeepsToItsLimitAndFillsInRequestOrder() {
    int limitBytes = 12 * BATCH_BYTES + 100;

    FetchResponseData answer =
        client.call(
            Requests.fetch(topic, readFrom(2, 0), readFrom(1, 0)).setMaxBytes(limitBytes), 12);

    assertThat(partitions(answer)).extracting(PartitionData::partitionIndex).containsExactly(2, 1);
    assertThat(batchCounts(answer)).containsExactly(10, 2);
    assertThat(
            partitions(answer).stream()
                .mapToInt(partition -> partition.records().sizeInBytes())
                .sum())
        .isLessThanOrEqualTo(limitBytes);
  }

  @Test
  void aBatchThatFitsExactlyIsReturned() {
    assertThat(batchCounts(fetch(4 * BATCH_BYTES, 2 * BATCH_BYTES))).containsExactly(0, 2, 2);
  }

  @Test
  void aPartitionThatGotNoRoomStillTellsItsOffsets() {
    assertThat(partitions(fetch(1, 1)))
        .extracting(Answers::error, PartitionData::highWatermark)
        .containsExactly(tuple(Errors.NONE, 0L), tuple(Errors.NONE, 10L), tuple(Errors.NONE, 10L));
  }

  @Test
  void noPartitionOfASessionStarves() {
    var full =
        Requests.fetch(topic, readFrom(1, 0), readFrom(2, 0)).setMaxBytes(1).setSessionEpoch(0);
    int sessionId = client.<FetchResponseData>call(full, 12).sessionId();
    var served = new ArrayList<Integer>();

    for (int epoch = 1; epoch <= 4; epoch++) {
      var next =
          new FetchRequestData().setMaxBytes(1).setSessionId(sessionId).setSessionEpoch(epoch);
      partitions(client.call(next, 12)).stream()
          .filter(partition -> !batches(partition).isEmpty())
          .forEach(partition -> served.add(partition.partitionIndex()));
    }

    assertThat(served).containsExactlyInAnyOrder(1, 1, 2, 2);
  }

  private FetchResponseData fetch(int maxBytes, int partitionMaxBytes) {
    FetchPartition[] all =
        IntStream.range(0, 3)
            .mapToObj(index -> readFrom(index, 0).setPartitionMaxBytes(partitionMaxBytes))
            .toArray(FetchPartition[]::new);
    return client.call(Requests.fetch(topic, all).setMaxBytes(maxBytes), 12);
  }

  private static List<Integer> batchCounts(FetchResponseData answer) {
    return partitions(answer).stream().map(partition -> batches(partition).size()).toList();
  }
}
