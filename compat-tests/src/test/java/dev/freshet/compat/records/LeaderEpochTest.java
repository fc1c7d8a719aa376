package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.batches;
import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.partitions;
import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Offsets 0-2 are written in epoch 0, and offsets 3-4 in the epoch that a restart begins. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LeaderEpochTest {
  private static final int ANY = -1;

  @AutoClose private final BrokerProcess broker = BrokerProcess.create();
  @AutoClose private OnePartition log;
  private int current;

  @BeforeAll
  void writeInTwoEpochs() {
    log = OnePartition.create(broker.start(), Map.of("retention.ms", "-1"));
    log.append(Batch.of().add(100, null, "a").add(100, null, "b").add(100, null, "c"));
    broker.stop();
    log = log.reconnect(broker.start());
    log.append(Batch.of().add(200, null, "d").add(200, null, "e"));
    current = log.client().leaderEpoch(log.topic(), 0);
    assertThat(current).isPositive();
  }

  static IntStream versions() {
    return Versions.of(ApiKeys.OFFSET_FOR_LEADER_EPOCH);
  }

  @Test
  void batchesCarryTheEpochThatTheyWereWrittenIn() {
    assertThat(batches(log.fetch(0)))
        .extracting(RecordBatch::partitionLeaderEpoch)
        .containsExactly(0, current);
  }

  @Test
  void listedOffsetsCarryTheirEpoch() {
    assertThat(LongStream.of(Requests.EARLIEST, 100, 200, Requests.LATEST).mapToObj(log::offsetFor))
        .extracting(ListOffsetsPartitionResponse::leaderEpoch)
        .containsExactly(0, 0, current, current);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void tellsWhereAnEpochEndsInEveryVersion(int version) {
    assertThat(endOf(0, 0, ANY, version)).isEqualTo(end(0, 3));
    assertThat(endOf(0, current - 1, current, version)).isEqualTo(end(0, 3));
    assertThat(endOf(0, current, current, version)).isEqualTo(end(current, 5));
    assertThat(endOf(0, current + 1, ANY, version)).isEqualTo(end(-1, -1));
    assertThat(endOf(0, -1, ANY, version)).isEqualTo(end(-1, -1));
    assertThat(endOf(1, 0, ANY, version))
        .isEqualTo(
            end(-1, -1).setPartition(1).setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code()));
  }

  @ParameterizedTest
  @CsvSource({"-1, FENCED_LEADER_EPOCH", "0, NONE", "1, UNKNOWN_LEADER_EPOCH"})
  void aClientMustKnowTheCurrentEpoch(int ahead, Errors expected) {
    int believed = current + ahead;
    var fetch = Requests.fetch(log.topic(), readFrom(0, 0).setCurrentLeaderEpoch(believed));
    var list = Requests.listOffsets(log.topic().name(), 0, Requests.LATEST);
    list.topics().get(0).partitions().get(0).setCurrentLeaderEpoch(believed);

    assertThat(error(log.client().fetch(fetch, 9))).isEqualTo(expected);
    assertThat(error(log.client().listOffsets(list, 4))).isEqualTo(expected);
    assertThat(Errors.forCode(endOf(0, 0, believed, 4).errorCode())).isEqualTo(expected);
  }

  @Test
  void aFencedFetchIsToldTheLeader() {
    FetchResponseData answer =
        log.client().call(Requests.fetch(log.topic(), readFrom(0, 0).setCurrentLeaderEpoch(0)), 16);

    var leader = partitions(answer).get(0).currentLeader();
    assertThat(leader.leaderId()).isEqualTo(BrokerProcess.NODE_ID);
    assertThat(leader.leaderEpoch()).isEqualTo(current);
    assertThat(answer.nodeEndpoints().find(BrokerProcess.NODE_ID).port()).isEqualTo(broker.port());
  }

  @ParameterizedTest
  @ValueSource(longs = {4, 5, 99})
  void aFetchPastTheEndOfItsLastEpochIsToldAtOnceWhereItDiverged(long offset) {
    PartitionData answer = fetchAfterEpoch(0, offset);

    assertThat(error(answer)).isEqualTo(Errors.NONE);
    assertThat(answer.divergingEpoch().epoch()).isZero();
    assertThat(answer.divergingEpoch().endOffset()).isEqualTo(3);
    assertThat(values(answer)).isEmpty();
  }

  @Test
  void aFetchThatAgreesWithTheLogIsServed() {
    PartitionData answer = fetchAfterEpoch(0, 3);

    assertThat(answer.divergingEpoch().epoch()).isEqualTo(-1);
    assertThat(values(answer)).containsExactly("d", "e");
  }

  @Test
  void aFetchAfterAFutureEpochIsOutOfRange() {
    assertThat(error(fetchAfterEpoch(current + 1, 3))).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
  }

  private PartitionData fetchAfterEpoch(int lastFetchedEpoch, long offset) {
    var request =
        Requests.fetch(log.topic(), readFrom(0, offset).setLastFetchedEpoch(lastFetchedEpoch));
    return log.client().fetch(request.setMaxWaitMs(Integer.MAX_VALUE), 12);
  }

  private EpochEndOffset endOf(int partition, int epoch, int believedCurrent, int version) {
    var wanted =
        new OffsetForLeaderPartition()
            .setPartition(partition)
            .setLeaderEpoch(epoch)
            .setCurrentLeaderEpoch(believedCurrent);
    var request = new OffsetForLeaderEpochRequestData().setReplicaId(-1);
    request
        .topics()
        .add(
            new OffsetForLeaderTopic().setTopic(log.topic().name()).setPartitions(List.of(wanted)));
    OffsetForLeaderEpochResponseData answer = log.client().call(request, version);
    return answer.topics().find(log.topic().name()).partitions().get(0);
  }

  private static EpochEndOffset end(int epoch, long offset) {
    return new EpochEndOffset().setLeaderEpoch(epoch).setEndOffset(offset);
  }
}
