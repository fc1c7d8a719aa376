package dev.freshet.compat.records;

import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_LOCAL_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_PENDING_UPLOAD_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIERED_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Versions;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@SharedBroker
class ListOffsetsTest {
  @AutoClose private final OnePartition log;

  ListOffsetsTest(BrokerProcess broker) {
    log = OnePartition.create(broker, Map.of("retention.ms", "-1", "index.interval.bytes", "200"));
  }

  static IntStream versions() {
    return Versions.of(ApiKeys.LIST_OFFSETS);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void answersEveryKindThatAVersionKnows(int version) {
    log.append(at(100, 300, 200));
    int epoch = version < 4 ? -1 : 0;

    assertThat(list(Requests.EARLIEST, version)).isEqualTo(found(0, -1, epoch));
    assertThat(list(Requests.LATEST, version)).isEqualTo(found(3, -1, epoch));
    assertThat(list(150, version)).isEqualTo(found(1, 300, epoch));
    assertThat(list(301, version)).isEqualTo(found(-1, -1, -1));
    var unsupported = failed(Errors.UNSUPPORTED_VERSION);
    assertThat(list(MAX_TIMESTAMP, version))
        .isEqualTo(version < 7 ? unsupported : found(1, 300, epoch));
    assertThat(list(EARLIEST_LOCAL_TIMESTAMP, version))
        .isEqualTo(version < 8 ? unsupported : found(0, -1, epoch));
    assertThat(list(LATEST_TIERED_TIMESTAMP, version))
        .isEqualTo(version < 9 ? unsupported : found(-1, -1, -1));
    assertThat(list(EARLIEST_PENDING_UPLOAD_TIMESTAMP, version))
        .isEqualTo(version < 11 ? unsupported : found(-1, -1, -1));
    assertThat(list(-7, version)).isEqualTo(unsupported);
  }

  @Test
  void anEmptyPartitionHasEndsButNoMatches() {
    assertThat(log.offsetFor(Requests.EARLIEST)).isEqualTo(found(0, -1, 0));
    assertThat(log.offsetFor(Requests.LATEST)).isEqualTo(found(0, -1, 0));
    assertThat(log.offsetFor(0)).isEqualTo(found(-1, -1, -1));
    assertThat(log.offsetFor(MAX_TIMESTAMP)).isEqualTo(found(-1, -1, -1));
  }

  @ParameterizedTest
  @EnumSource
  void findsTheLowestOffsetAtOrAfterATimeWithTimesInAnyOrder(CompressionType codec) {
    var random = new Random(codec.id);
    long[] times = LongStream.range(0, 200).map(i -> 3 * i + random.nextInt(100)).toArray();
    for (int i = 0; i < times.length; i += 5) {
      log.append(at(Arrays.copyOfRange(times, i, i + 5)).codec(codec));
    }

    for (long time = 0; time < 720; time += 7) {
      long wanted = time;
      var expected =
          IntStream.range(0, times.length)
              .filter(offset -> times[offset] >= wanted)
              .mapToObj(offset -> found(offset, times[offset], 0))
              .findFirst()
              .orElse(found(-1, -1, -1));
      assertThat(log.offsetFor(time)).as("time %d", time).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "ZSTD"})
  void theMaxTimestampIsTheEarliestRecordThatHasIt(CompressionType codec) {
    log.append(at(100, 200).codec(codec));
    log.append(at(300, 900, 900, 400).codec(codec));
    log.append(at(900, 500).codec(codec));

    assertThat(log.offsetFor(MAX_TIMESTAMP)).isEqualTo(found(3, 900, 0));
  }

  @Test
  void deletedRecordsAreNotFound() {
    log.append(at(100, 200, 300, 400));

    log.client().deleteRecords(log.topic(), 0, 2);

    assertThat(log.offsetFor(Requests.EARLIEST).offset()).isEqualTo(2);
    assertThat(log.offsetFor(EARLIEST_LOCAL_TIMESTAMP).offset()).isEqualTo(2);
    assertThat(log.offsetFor(100)).isEqualTo(found(2, 300, 0));
  }

  @Test
  @Differs("max-timestamp")
  void theMaxTimestampIsThatOfTheRecordsThatRemain() {
    log.append(at(100, 900, 500, 300));

    log.client().deleteRecords(log.topic(), 0, 2);

    assertThat(log.offsetFor(MAX_TIMESTAMP)).isEqualTo(found(2, 500, 0));
  }

  @Test
  void readCommittedEndsAtTheSameOffsetWithNoTransactions() {
    log.append(at(100, 200));

    var request = request(Requests.LATEST).setIsolationLevel((byte) 1);

    assertThat(log.client().listOffsets(request, 7).offset()).isEqualTo(2);
  }

  @Test
  void refusesUnknownTopicsAndPartitions() {
    var unknown = failed(Errors.UNKNOWN_TOPIC_OR_PARTITION);

    assertThat(log.client().listOffsets(Requests.listOffsets(Names.unique("unknown"), 0, 0), 7))
        .isEqualTo(unknown);
    assertThat(log.client().listOffsets(Requests.listOffsets(log.topic().name(), 1, 0), 7))
        .isEqualTo(unknown.setPartitionIndex(1));
  }

  @Test
  void refusesAPartitionThatIsAskedForTwice() {
    var request = request(Requests.LATEST);
    request
        .topics()
        .get(0)
        .partitions()
        .addAll(request(Requests.EARLIEST).topics().get(0).partitions());

    ListOffsetsResponseData answer = log.client().call(request, 7);

    assertThat(answer.topics().get(0).partitions()).containsOnly(failed(Errors.INVALID_REQUEST));
  }

  private ListOffsetsPartitionResponse list(long timestamp, int version) {
    return log.client().listOffsets(request(timestamp), version);
  }

  private ListOffsetsRequestData request(long timestamp) {
    return Requests.listOffsets(log.topic().name(), 0, timestamp);
  }

  private static Batch at(long... timestamps) {
    Batch batch = Batch.of();
    LongStream.of(timestamps).forEach(timestamp -> batch.add(timestamp, null, "at " + timestamp));
    return batch;
  }

  private static ListOffsetsPartitionResponse found(long offset, long timestamp, int leaderEpoch) {
    return new ListOffsetsPartitionResponse()
        .setOffset(offset)
        .setTimestamp(timestamp)
        .setLeaderEpoch(leaderEpoch);
  }

  private static ListOffsetsPartitionResponse failed(Errors error) {
    return found(-1, -1, -1).setErrorCode(error.code());
  }
}
