package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.GroupType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Java consumers with {@code group.protocol=consumer}, alone and among classic ones. */
final class StockConsumerProtocolTest extends StockConsumers {
  private static final Map<String, String> NEW = Map.of("group.protocol", "consumer");

  @Test
  void partitionsMoveBetweenMembersAndEachRecordIsReadOnce() {
    var first = start(NEW);
    produceAndConsume("a");

    var second = start(NEW);
    pollUntilAssigned(2);
    assertThat(revoked).containsExactlyInAnyOrderElementsOf(second.assignment());
    produceAndConsume("b");

    stop(first);
    pollUntilAssigned(4);
    produceAndConsume("c");
    assertThat(consumed).hasSize(12).doesNotHaveDuplicates();
  }

  @Test
  void aStaticMemberRestartsWithoutDisturbingTheOther() {
    var config = Map.of("group.protocol", "consumer", "group.instance.id", "first");
    var first = start(config);
    var second = start(NEW);
    pollUntilAssigned(2);
    var assignment = Set.copyOf(first.assignment());
    int epoch = OneConsumerGroup.described(group).groupEpoch();

    stop(first);
    var restarted = start(config);
    pollUntilAssigned(2);

    assertThat(restarted.assignment())
        .isEqualTo(assignment)
        .doesNotContainAnyElementsOf(second.assignment());
    assertThat(OneConsumerGroup.described(group).groupEpoch()).isEqualTo(epoch);
  }

  @Test
  void aPatternFollowsTopicsAsTheyAreCreatedAndDeleted() throws Exception {
    var consumer = create(NEW);
    consumer.subscribe(new SubscriptionPattern(topic.name() + ".*"));
    produceAndConsume("a");

    Topic later = broker.createTopic(topic.name() + "-later", 1, Map.of());
    pollUntilAssigned(5);
    try (var admin = broker.admin()) {
      admin.deleteTopics(List.of(topic.name())).all().get();
    }
    pollUntilAssigned(1);

    assertThat(consumer.assignment()).containsExactly(later.partition(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"RangeAssignor", "CooperativeStickyAssignor"})
  void aGroupMigratesBothWaysWhileItConsumes(String assignor) {
    var classic =
        Map.of("partition.assignment.strategy", "org.apache.kafka.clients.consumer." + assignor);
    var old = start(classic);
    produceAndConsume("a");

    var upgraded = start(NEW);
    pollUntilAssigned(2);
    produceAndConsume("b");
    assertType(GroupType.CONSUMER);

    stop(old);
    pollUntilAssigned(4);
    start(classic);
    pollUntilAssigned(2);
    produceAndConsume("c");

    stop(upgraded);
    pollUntilAssigned(4);
    produceAndConsume("d");
    assertType(GroupType.CLASSIC);
    assertThat(consumed).hasSize(16).doesNotHaveDuplicates();
  }

  private void assertType(GroupType type) {
    try (var admin = broker.admin()) {
      assertThat(
              admin
                  .describeConsumerGroups(List.of(group.id))
                  .describedGroups()
                  .get(group.id)
                  .toCompletionStage()
                  .toCompletableFuture()
                  .join()
                  .type())
          .isEqualTo(type);
    }
  }
}
