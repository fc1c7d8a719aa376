package dev.freshet.server.meter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.ApiMessage;
import org.junit.jupiter.api.Test;

class ApiMeterTest {
  private static Map<Short, Long> errorsIn(ApiMessage answer) {
    var meter = new ApiMeter();
    meter.countErrorsIn(answer);
    Map<Short, Long> counts = new HashMap<>();
    meter.errors().forEach((code, count) -> counts.put(code, count.sum()));
    return counts;
  }

  @Test
  void findsErrorsInNestedLists() {
    var partitions =
        IntStream.of(3, 0, 3)
            .mapToObj(code -> new OffsetCommitResponsePartition().setErrorCode((short) code))
            .toList();
    var answer =
        new OffsetCommitResponseData()
            .setTopics(List.of(new OffsetCommitResponseTopic().setPartitions(partitions)));

    assertThat(errorsIn(answer)).isEqualTo(Map.of((short) 3, 2L));
  }

  @Test
  void findsErrorsInKeyedLists() {
    var answer = new CreateTopicsResponseData();
    answer.topics().add(new CreatableTopicResult().setName("a").setErrorCode((short) 36));

    assertThat(errorsIn(answer)).isEqualTo(Map.of((short) 36, 1L));
  }

  @Test
  void everyAnswerHasAPlaceForErrorsAndNoneByDefault() {
    for (ApiMessageType api : ApiMessageType.values()) {
      if (api.highestSupportedVersion(true) >= 0) {
        ErrorFields fields = ErrorFields.of(api.newResponse().getClass());
        assertThat(fields.codes().size() + fields.lists().size()).as(api.name).isPositive();
        assertThat(errorsIn(api.newResponse())).as(api.name).isEmpty();
      }
    }
  }

  @Test
  void aDurationFallsInTheFirstBucketThatHoldsIt() {
    var latencies = new Latencies();
    LongStream.of(100_000, 100_001, 60_000_000_000L).forEach(latencies::add);

    assertThat(latencies.counts()).startsWith(1, 1, 0).endsWith(0, 1);
    assertThat(Latencies.boundsSeconds()).startsWith(0.0001).endsWith(Double.POSITIVE_INFINITY);
  }
}
