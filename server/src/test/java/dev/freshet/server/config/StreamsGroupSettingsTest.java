package dev.freshet.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.config.StreamsGroupSettings.InForce;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamsGroupSettingsTest {
  @Test
  void aGroupsConfigsOverrideTheBrokersWithinItsBounds() throws ConfigException {
    BrokerConfig broker =
        BrokerConfig.parse(
            Map.of(
                "group.streams.max.standby.replicas",
                "4",
                "group.streams.num.standby.replicas",
                "1"));
    Map<String, String> own =
        Map.of("streams.num.standby.replicas", "4", "streams.rack.aware.assignment.tags", "zone");
    GroupSettings.validate(broker, own);

    assertThat(StreamsGroupSettings.inForce(broker, Map.of()))
        .isEqualTo(new InForce(3000, 1, List.of(), 60_000, 10_000));
    assertThat(StreamsGroupSettings.inForce(broker, own))
        .isEqualTo(new InForce(3000, 4, List.of("zone"), 60_000, 10_000));
    assertThat(StreamsGroupSettings.inForce(BrokerConfig.parse(Map.of()), own).standbys())
        .as("once the bound is lowered")
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "streams.num.standby.replicas, 3",
    "streams.num.warmup.replicas, 21",
    "streams.rack.aware.assignment.tags, 'zone, rack,zone'",
    "streams.task.offset.interval.ms, 14999",
    "streams.session.timeout.ms, 60001"
  })
  void aValueOutOfBoundsIsRefusedByName(String name, String value) {
    assertThatThrownBy(
            () -> GroupSettings.validate(BrokerConfig.parse(Map.of()), Map.of(name, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(name);
    assertThatThrownBy(() -> BrokerConfig.parse(Map.of("group." + name, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("group." + name);
  }
}
