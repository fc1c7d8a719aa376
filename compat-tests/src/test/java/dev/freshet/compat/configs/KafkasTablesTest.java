package dev.freshet.compat.configs;

import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.DEFAULT_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.SharedBroker;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigType;
import org.apache.kafka.coordinator.group.GroupConfig;
import org.apache.kafka.server.config.AbstractKafkaConfig;
import org.apache.kafka.server.config.QuotaConfig;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.junit.jupiter.api.Test;

/** Compares what the broker describes with the tables in Kafka's own jars. */
@SharedBroker
class KafkasTablesTest {
  private static final Set<String> OTHER_DEFAULTS =
      Set.of(
          "flush.messages",
          "log.flush.interval.messages",
          "log.dir",
          "broker.heartbeat.interval.ms",
          "broker.session.timeout.ms",
          "leader.imbalance.check.interval.seconds",
          "num.network.threads",
          "socket.send.buffer.bytes",
          "socket.receive.buffer.bytes",
          "socket.listen.backlog.size",
          "queued.max.request.bytes",
          "sasl.server.max.receive.size",
          "max.connections");

  /** X1. */
  @Test
  void aTopicHasEveryKeyOfKafkas(BrokerProcess broker) {
    var configs = Resource.newTopic(broker, Map.of()).configs();

    assertThat(configs).containsOnlyKeys(publicKeys(LogConfig.configDefCopy()));
    assertTypesAndDefaults(configs, LogConfig.configDefCopy());
  }

  @Test
  void aGroupHasEveryKeyOfKafkas(BrokerProcess broker) {
    var configs = Resource.newGroup(broker).configs();

    assertThat(configs).containsOnlyKeys(publicKeys(GroupConfig.CONFIG_DEF));
    configs.forEach(
        (name, config) ->
            assertThat(config.synonyms())
                .filteredOn(synonym -> synonym.source() != ConfigSource.STATIC_BROKER_CONFIG.id())
                .extracting(synonym -> synonym.name())
                .containsExactly(GroupConfig.ALL_GROUP_CONFIG_SYNONYMS.get(name).orElse(name)));
    // This one is described with the value that it inherits.
    assertThat(configs.remove("streams.assignor.name").value()).isEqualTo("sticky");
    assertTypesAndDefaults(configs, GroupConfig.CONFIG_DEF);
  }

  @Test
  void theBrokersKeysAreKafkasOrBeginWithFreshet(BrokerProcess broker) {
    var configs = Resource.node(broker).configs();
    configs.keySet().removeIf(key -> key.startsWith("freshet."));
    var kafkas = new ConfigDef(AbstractKafkaConfig.CONFIG_DEF);
    QuotaConfig.brokerQuotaConfigs().configKeys().values().forEach(kafkas::define);

    assertThat(configs.keySet()).hasSizeGreaterThan(50).isSubsetOf(kafkas.names());
    assertTypesAndDefaults(configs, kafkas);
  }

  @Test
  @Differs("config-defaults")
  void aFewDefaultsAreSafer(BrokerProcess broker) {
    Resource node = Resource.node(broker);

    Resource.newTopic(broker, Map.of()).awaitConfig("flush.messages", "1", DEFAULT_CONFIG);
    node.awaitConfig("max.connections", "10000", DEFAULT_CONFIG);
    node.awaitConfig("queued.max.request.bytes", "268435456", DEFAULT_CONFIG);
    assertThat(node.synonyms("listeners"))
        .endsWith("DEFAULT_CONFIG listeners=PLAINTEXT://127.0.0.1:9092");
  }

  @Test
  @FreshetOnly
  void aFileThatSpellsOutAllOfKafkasDefaultsStartsAndHoldsNoTypo() {
    Set<String> setByHarness = Set.of("listeners", "controller.quorum.voters");
    try (var broker = BrokerProcess.create()) {
      for (var key : AbstractKafkaConfig.CONFIG_DEF.configKeys().values()) {
        if (key.hasDefault() && key.defaultValue != null && !setByHarness.contains(key.name)) {
          broker.set(key.name, ConfigDef.convertToString(key.defaultValue, key.type));
        }
      }

      assertThat(broker.start().log().lines().filter(line -> line.contains("no meaning")))
          .singleElement()
          .asString()
          .contains("background.threads", "unclean.leader.election.interval.ms")
          .doesNotContain("did you mean");
    }
  }

  private static List<String> publicKeys(ConfigDef table) {
    return table.configKeys().values().stream()
        .filter(key -> !key.internalConfig)
        .map(key -> key.name)
        .toList();
  }

  private static void assertTypesAndDefaults(
      Map<String, DescribeConfigsResourceResult> configs, ConfigDef table) {
    configs.forEach(
        (name, config) -> {
          ConfigDef.ConfigKey key = table.configKeys().get(name);
          assertThat(ConfigType.forId(config.configType()).name())
              .as(name)
              .isEqualTo(key.type.name());
          if (config.configSource() == DEFAULT_CONFIG.id()
              && !config.isSensitive()
              && !OTHER_DEFAULTS.contains(name)
              && !name.equals("broker.id")) {
            assertThat(config.value())
                .as(name)
                .isEqualTo(ConfigDef.convertToString(key.defaultValue, key.type));
          }
        });
  }
}
