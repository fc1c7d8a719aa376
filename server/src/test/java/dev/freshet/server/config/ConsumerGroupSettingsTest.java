package dev.freshet.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ConsumerGroupSettingsTest {
  @ParameterizedTest
  @CsvSource({
    "group.consumer.session.timeout.ms, 10000, group.consumer.min.session.timeout.ms",
    "group.consumer.heartbeat.interval.ms, 20000, group.consumer.max.heartbeat.interval.ms",
    "group.consumer.assignors, '', at least one",
    "group.consumer.assignors, sticky, 'uniform, range'",
    "group.consumer.migration.policy, both, bidirectional"
  })
  void aBadSettingNamesTheRemedy(String key, String value, String remedy) {
    assertThatThrownBy(() -> BrokerConfig.parse(Map.of(key, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(remedy);
  }

  @Test
  void aGroupsHeartbeatMustFitIntoItsSession() throws ConfigException {
    var broker = BrokerConfig.parse(Map.of("group.consumer.min.session.timeout.ms", "1000"));

    GroupSettings.validate(broker, Map.of("consumer.session.timeout.ms", "5001"));
    assertThatThrownBy(
            () -> GroupSettings.validate(broker, Map.of("consumer.session.timeout.ms", "5000")))
        .hasMessageContaining("less than the session timeout");
  }

  @Test
  void aStoredConfigIsHeldToTheBoundsOfToday() throws ConfigException {
    var stored =
        Map.of("consumer.session.timeout.ms", "1000", "consumer.heartbeat.interval.ms", "7000");

    assertThat(ConsumerGroupSettings.TIMING.inForce(BrokerConfig.parse(Map.of()), stored))
        .isEqualTo(new GroupTiming(45_000, 7000, 1000));
  }

  @Test
  void theAssignmentIntervalCanChangeWithinItsBounds() throws ConfigException {
    var broker = BrokerConfig.parse(Map.of());
    String key = "group.consumer.assignment.interval.ms";

    assertThat(
            ConsumerGroupSettings.TIMING
                .inForce(broker.withOverrides(Map.of(key, "0"), Map.of()), Map.of())
                .assignmentIntervalMs())
        .isZero();
    assertThatThrownBy(() -> broker.validateClusterDefaults(Map.of(key, "15001")))
        .hasMessageContaining("group.consumer.max.assignment.interval.ms");
  }
}
