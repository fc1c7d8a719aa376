package dev.freshet.compat.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData.DescribableLogDirTopic;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsPartition;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.ProducerState;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What DescribeLogDirs and DescribeProducers say about a partition. */
@SharedBroker
class PartitionReportsTest {
  @AutoClose private final OnePartition log;

  PartitionReportsTest(BrokerProcess broker) {
    log = OnePartition.create(broker);
  }

  static IntStream logDirVersions() {
    return Versions.of(ApiKeys.DESCRIBE_LOG_DIRS);
  }

  @ParameterizedTest
  @MethodSource("logDirVersions")
  void tellsTheFolderAndSizeInEveryVersion(int version, BrokerProcess broker) {
    Batch batch = Batch.of("a", "b");
    log.append(batch);
    var request = new DescribeLogDirsRequestData();
    request
        .topics()
        .add(
            new DescribableLogDirTopic().setTopic(log.topic().name()).setPartitions(List.of(0, 5)));

    DescribeLogDirsResponseData answer = log.client().call(request, version);

    assertThat(answer.results()).hasSize(1);
    var folder = answer.results().get(0);
    assertThat(folder.errorCode()).isZero();
    assertThat(folder.logDir()).isEqualTo(broker.dataDir().toString());
    assertThat(List.of(folder.totalBytes(), folder.usableBytes()))
        .allMatch(bytes -> version < 4 ? bytes == -1 : bytes > 0);
    assertThat(folder.topics())
        .extracting(topic -> topic.name())
        .containsExactly(log.topic().name());
    assertThat(folder.topics().get(0).partitions())
        .containsExactly(new DescribeLogDirsPartition().setPartitionSize(batch.bytes().length));
  }

  @Test
  void nullTopicsMeansAllAndAnEmptyListNone() {
    assertThat(topicsInFolders(new DescribeLogDirsRequestData().setTopics(null)))
        .contains(log.topic().name());
    assertThat(topicsInFolders(new DescribeLogDirsRequestData())).isEmpty();
  }

  @Test
  void tellsEachIdempotentProducersLastWrite() {
    long lastTimestamp = System.currentTimeMillis() - 60_000;
    long producerId = log.client().newProducerId();
    log.append(Batch.of("not idempotent"));
    log.append(
        Batch.of()
            .add(lastTimestamp - 1, null, "a")
            .add(lastTimestamp, null, "b")
            .producer(producerId, 3, 0));
    var request = new DescribeProducersRequestData();
    request
        .topics()
        .add(new TopicRequest().setName(log.topic().name()).setPartitionIndexes(List.of(0, 5)));

    DescribeProducersResponseData answer = log.client().call(request, 0);

    var expected =
        new ProducerState()
            .setProducerId(producerId)
            .setProducerEpoch(3)
            .setLastSequence(1)
            .setLastTimestamp(lastTimestamp)
            .setCoordinatorEpoch(-1);
    assertThat(answer.topics().get(0).partitions())
        .extracting(found -> Errors.forCode(found.errorCode()), found -> found.activeProducers())
        .containsExactly(
            tuple(Errors.NONE, List.of(expected)),
            tuple(Errors.UNKNOWN_TOPIC_OR_PARTITION, List.of()));
  }

  private List<String> topicsInFolders(DescribeLogDirsRequestData request) {
    DescribeLogDirsResponseData answer = log.client().call(request, 4);
    return answer.results().stream()
        .flatMap(folder -> folder.topics().stream())
        .map(topic -> topic.name())
        .toList();
  }
}
