package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Java consumers with the classic protocol. */
final class StockConsumerTest extends StockConsumers {
  @ParameterizedTest
  @CsvSource({"RangeAssignor, 4", "CooperativeStickyAssignor, 2"})
  void partitionsMoveBetweenMembersAndEachRecordIsReadOnce(String assignor, int givenUp) {
    Map<String, String> config =
        Map.of("partition.assignment.strategy", "org.apache.kafka.clients.consumer." + assignor);
    var first = start(config);
    produceAndConsume("a");

    var second = start(config);
    pollUntilAssigned(2);
    assertThat(revoked).hasSize(givenUp);
    assertThat(first.assignment()).doesNotContainAnyElementsOf(second.assignment());
    produceAndConsume("b");

    stop(first);
    pollUntilAssigned(4);
    produceAndConsume("c");

    assertThat(consumed).hasSize(12).doesNotHaveDuplicates();
  }

  @Test
  void aStaticMemberRestartsWithoutDisturbingTheOther() throws Exception {
    var first = start(Map.of("group.instance.id", "first"));
    pollUntilAssigned(4);
    var second = start(Map.of("group.instance.id", "second"));
    pollUntilAssigned(2);
    var assignment = Set.copyOf(first.assignment());
    int generation = second.groupMetadata().generationId();

    stop(first);
    var restarted = start(Map.of("group.instance.id", "first"));
    pollUntilAssigned(2);

    assertThat(restarted.assignment()).isEqualTo(assignment);
    assertThat(restarted.groupMetadata().generationId()).isEqualTo(generation);
    try (var admin = broker.admin()) {
      assertThat(
              admin.describeConsumerGroups(List.of(group.id)).all().get().get(group.id).members())
          .extracting(
              member -> member.groupInstanceId().orElseThrow(),
              member -> member.assignment().topicPartitions())
          .containsOnly(tuple("first", assignment), tuple("second", second.assignment()));
    }
  }
}
