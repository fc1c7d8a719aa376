package dev.freshet.compat.launcher;

import static dev.freshet.compat.harness.AdminCalls.topicConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.FreshetOnly;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@FreshetOnly
final class InitialTopicsTest {
  private static final String KEY = "freshet.initial.topics";

  @Test
  void theFirstClientFindsThemAndALaterStartLeavesThemAlone() throws Exception {
    try (var broker = BrokerProcess.create().set(KEY, "orders:3:1, prices:1:1:compact").start()) {
      assertThat(partitionCounts(broker)).isEqualTo(Map.of("orders", 3, "prices", 1));
      try (var admin = broker.admin()) {
        assertThat(topicConfig(admin, "prices", "cleanup.policy")).isEqualTo("compact");
      }

      broker.stop();
      broker.set(KEY, "orders:9:3,notes").start();

      assertThat(partitionCounts(broker)).isEqualTo(Map.of("orders", 3, "prices", 1, "notes", 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders:three:1", "orders:1:3"})
  void aTopicThatCannotBeMadeStopsTheStart(String topics) {
    try (var broker = BrokerProcess.create().set(KEY, topics).launch()) {
      assertThat(broker.awaitExit()).isEqualTo(1);
      assertThat(broker.log()).contains(KEY, "orders").doesNotContain("is ready");
    }
  }

  private static Map<String, Integer> partitionCounts(BrokerProcess broker) {
    try (var client = broker.connect()) {
      MetadataResponseData all = client.call(new MetadataRequestData().setTopics(null), 12);
      return all.topics().stream()
          .collect(Collectors.toMap(topic -> topic.name(), topic -> topic.partitions().size()));
    }
  }
}
