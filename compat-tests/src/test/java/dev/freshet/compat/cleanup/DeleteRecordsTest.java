package dev.freshet.compat.cleanup;

import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.harness.Versions;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@SharedBroker
class DeleteRecordsTest {
  @AutoClose private final OnePartition log;

  DeleteRecordsTest(BrokerProcess broker) {
    log = OnePartition.create(broker);
    log.append(Batch.of("a", "b", "c"));
  }

  static IntStream versions() {
    return Versions.of(ApiKeys.DELETE_RECORDS);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void movesTheStartForwardOnlyInEveryVersion(int version) {
    assertThat(delete(log.topic(), 2, version)).isEqualTo(startsAt(2));
    assertThat(delete(log.topic(), 1, version)).isEqualTo(startsAt(2));
    assertThat(log.offsetFor(Requests.EARLIEST).offset()).isEqualTo(2);
  }

  @Test
  void minusOneDeletesAllAndNumberingGoesOn() {
    assertThat(delete(log.topic(), -1, 2)).isEqualTo(startsAt(3));
    assertThat(error(log.fetch(3))).isEqualTo(Errors.NONE);
    assertThat(log.append(Batch.of("d"))).isEqualTo(3);
  }

  @Test
  void refusesWhatCannotBeDeleted(BrokerProcess broker) {
    Topic compacted = broker.createTopic(1, Map.of("cleanup.policy", "compact"));
    var unknown = new Topic(Names.unique("unknown"), Uuid.ZERO_UUID);

    assertThat(delete(log.topic(), 4, 2)).isEqualTo(failed(Errors.OFFSET_OUT_OF_RANGE));
    assertThat(delete(log.topic(), -2, 2)).isEqualTo(failed(Errors.OFFSET_OUT_OF_RANGE));
    assertThat(delete(compacted, 0, 2)).isEqualTo(failed(Errors.POLICY_VIOLATION));
    assertThat(delete(unknown, 0, 2)).isEqualTo(failed(Errors.UNKNOWN_TOPIC_OR_PARTITION));
    assertThat(log.allValues()).containsExactly("a", "b", "c");
  }

  @Test
  void segmentsWhollyBelowTheStartLeaveTheDisk() {
    try (var broker = EagerCleanup.broker().start();
        var small = EagerCleanup.partition(broker, "file.delete.delay.ms=0")) {
      IntStream.range(0, 4)
          .forEach(i -> small.append(EagerCleanup.wholeSegment(System.currentTimeMillis())));

      small.client().deleteRecords(small.topic(), 0, 3);

      Eventually.holds(() -> assertThat(small.files(broker, ".log")).hasSize(1));
      Eventually.holds(() -> assertThat(small.files(broker, ".deleted")).isEmpty());
      assertThat(values(small.fetch(3))).hasSize(1);
    }
  }

  @Test
  @Differs("durable-log-start")
  void deletedRecordsStayDeletedAfterAKill() {
    try (var broker = BrokerProcess.create().start();
        var before = OnePartition.create(broker)) {
      before.append(Batch.of("a", "b", "c"));
      before.client().deleteRecords(before.topic(), 0, 2);

      broker.kill();

      try (var after = before.reconnect(broker.start())) {
        assertThat(after.offsetFor(Requests.EARLIEST).offset()).isEqualTo(2);
        assertThat(error(after.fetch(1))).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
      }
    }
  }

  private DeleteRecordsPartitionResult delete(Topic topic, long beforeOffset, int version) {
    DeleteRecordsResponseData answer =
        log.client().call(Requests.deleteRecords(topic, 0, beforeOffset), version);
    return answer.topics().find(topic.name()).partitions().find(0).duplicate();
  }

  private static DeleteRecordsPartitionResult startsAt(long offset) {
    return new DeleteRecordsPartitionResult().setLowWatermark(offset);
  }

  private static DeleteRecordsPartitionResult failed(Errors error) {
    return startsAt(-1).setErrorCode(error.code());
  }
}
