package dev.freshet.server.config;

import static dev.freshet.server.config.Lines.broker;
import static dev.freshet.server.config.TopicSettings.MAX_MESSAGE_BYTES;
import static dev.freshet.server.config.TopicSettings.SEGMENT_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TopicConfigTest {
  @Test
  void eachLayerHidesThoseBelowIt() throws Exception {
    BrokerConfig file = broker("message.max.bytes=1");
    BrokerConfig cluster = file.withOverrides(Lines.of("message.max.bytes=2"), Map.of());
    BrokerConfig node =
        file.withOverrides(Lines.of("message.max.bytes=2"), Lines.of("message.max.bytes=3"));

    assertThat(file.topicConfig(Map.of()).get(MAX_MESSAGE_BYTES)).isEqualTo(1);
    assertThat(cluster.topicConfig(Map.of()).get(MAX_MESSAGE_BYTES)).isEqualTo(2);
    assertThat(node.topicConfig(Map.of()).get(MAX_MESSAGE_BYTES)).isEqualTo(3);
    assertThat(node.topicConfig(Lines.of("max.message.bytes=4")).get(MAX_MESSAGE_BYTES))
        .isEqualTo(4);
    assertThat(node.withOverrides(Map.of(), Map.of()).topicConfig(Map.of()))
        .isEqualTo(file.topicConfig(Map.of()))
        .isNotEqualTo(node.topicConfig(Map.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "log.retention.hours=2, retention.ms, 7200000",
    "log.retention.hours=2; log.retention.minutes=3, retention.ms, 180000",
    "log.retention.hours=2; log.retention.minutes=3; log.retention.ms=4, retention.ms, 4",
    "log.retention.hours=2; log.retention.ms=, retention.ms, 7200000",
    "log.retention.hours=-1, retention.ms, -1",
    "log.retention.ms=-5, retention.ms, -1",
    "log.retention.hours=2147483647, retention.ms, 7730941129200000",
    "log.roll.hours=1, segment.ms, 3600000",
    "log.roll.jitter.hours=1, segment.jitter.ms, 3600000",
    "log.flush.scheduler.interval.ms=7, flush.ms, 7",
    "log.flush.scheduler.interval.ms=7; log.flush.interval.ms=8, flush.ms, 8"
  })
  void aTimeComesFromItsStrongestName(String lines, String name, long millis) throws Exception {
    Object value = broker(lines).topicConfig(Map.of()).get(TopicSettings.find(name));

    assertThat(value).isEqualTo(millis);
  }

  @Test
  void theBrokersDefaultsAgreeWithTheTopicsAndAreAllValid() throws Exception {
    TopicConfig inherited = broker("").topicConfig(Map.of());

    for (Setting<?> setting : TopicSettings.all()) {
      assertThat((Object) inherited.get(setting))
          .as(setting.name())
          .isEqualTo(setting.defaultValue());
      if (setting.defaultText() != null) {
        assertThat((Object) setting.parse(setting.defaultText())).isEqualTo(setting.defaultValue());
      }
    }
  }

  @Test
  void theInternalSegmentSizeWins() throws Exception {
    TopicConfig config =
        broker("").topicConfig(Lines.of("internal.segment.bytes=100; segment.bytes=2000000"));

    assertThat(config.get(SEGMENT_BYTES)).isEqualTo(100);
  }

  @Test
  void storedConfigsOfAnotherVersionDoNotStopAReplay() throws Exception {
    TopicConfig config =
        broker("").topicConfig(Lines.of("new.key=1; segment.bytes=auto; max.message.bytes=5"));

    assertThat(config).isEqualTo(broker("message.max.bytes=5").topicConfig(Map.of()));
  }

  @Test
  void aBrokerSettingCannotBeReadFromATopic() {
    assertThatThrownBy(() -> broker("").topicConfig(Map.of()).get(BrokerSettings.NODE_ID))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      retention.sm=1               | Unknown topic config name: retention.sm (did you mean retention.ms?)
      retention.ms=-2              | "-2" for retention.ms
      segment.bytes=1000           | from 1048576
      compression.type=GZIP        | one of producer
      compression.gzip.level=0     | from 1 to 9, or -1
      remote.storage.enable=true   | Cannot honour remote.storage.enable=true
      preallocate=true             | Cannot honour preallocate=true
      leader.replication.throttled.replicas=0:1,* | partition:broker
      min.compaction.lag.ms=9; max.compaction.lag.ms=8 | at most max.compaction.lag.ms
      """)
  void aBadConfigIsRefusedByName(String lines, String message) {
    assertThatThrownBy(() -> TopicSettings.validate(Lines.of(lines)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aValueTooLongToDescribeIsRefused() throws Exception {
    String key = "leader.replication.throttled.replicas";

    TopicSettings.validate(Map.of(key, "0:1,".repeat(8191) + "0:1"));
    assertThatThrownBy(() -> TopicSettings.validate(Map.of(key, "0:1,".repeat(8191) + "0:11")))
        .hasMessageContaining("at most 32767 bytes");
  }
}
