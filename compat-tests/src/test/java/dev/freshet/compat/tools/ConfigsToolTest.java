package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.CONFIGS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@SharedBroker
class ConfigsToolTest {
  @Test
  void addsAndDeletesATopicsConfigs(BrokerProcess broker) {
    String name =
        broker.createTopic(1, Map.of("retention.ms", "3600000", "segment.ms", "7200000")).name();
    String topic = "--topic " + name;

    Finished change =
        CONFIGS.run(
            broker,
            topic
                + " --alter --add-config cleanup.policy=[compact,delete] --delete-config segment.ms");

    assertThat(change.lines()).containsExactly("Completed updating config for topic " + name + ".");
    Eventually.holds(
        () ->
            assertThat(describe(broker, topic))
                .containsExactly(
                    entry(
                        "cleanup.policy=compact,delete",
                        "DYNAMIC_TOPIC_CONFIG:cleanup.policy=compact,delete, DEFAULT_CONFIG:log.cleanup.policy=delete"),
                    entry("retention.ms=3600000", "DYNAMIC_TOPIC_CONFIG:retention.ms=3600000")));
    assertThat(describe(broker, topic + " --all"))
        .contains(
            entry("retention.ms=3600000", "DYNAMIC_TOPIC_CONFIG:retention.ms=3600000"),
            entry("segment.ms=604800000", ""),
            entry("max.message.bytes=1048588", "DEFAULT_CONFIG:message.max.bytes=1048588"));
  }

  @Test
  void aBrokersConfigOutranksTheClustersWhichOutranksItsFile() {
    try (var broker = BrokerProcess.create().set("message.max.bytes", 1000).start()) {
      String topic = "--all --topic " + broker.createTopic(1).name();
      String own = "DYNAMIC_BROKER_CONFIG:message.max.bytes=3000";
      String cluster = "DYNAMIC_DEFAULT_BROKER_CONFIG:message.max.bytes=2000";
      String below =
          cluster
              + ", STATIC_BROKER_CONFIG:message.max.bytes=1000, DEFAULT_CONFIG:message.max.bytes=1048588";

      CONFIGS
          .run(broker, "--broker-defaults --alter --add-config message.max.bytes=2000")
          .assertSuccess();
      CONFIGS.run(broker, "--broker 1 --alter --add-config message.max.bytes=3000").assertSuccess();
      Eventually.holds(
          () ->
              assertThat(describe(broker, "--broker 1"))
                  .containsExactly(entry("message.max.bytes=3000", own + ", " + below)));
      assertThat(describe(broker, "--broker-defaults"))
          .contains(entry("message.max.bytes=2000", cluster));

      CONFIGS.run(broker, "--broker 1 --alter --delete-config message.max.bytes").assertSuccess();
      Eventually.holds(
          () ->
              assertThat(describe(broker, topic)).contains(entry("max.message.bytes=2000", below)));
      assertThat(describe(broker, "--broker 1 --all"))
          .contains(
              entry("message.max.bytes=2000", below),
              entry("num.partitions=1", "DEFAULT_CONFIG:num.partitions=1"));
    }
  }

  /** On a broker of its own, since the tool fails if any test has used the empty group id. */
  @Test
  void setsAndFindsAGroupsConfigs() {
    try (var broker = BrokerProcess.create().start()) {
      setsAndFindsAGroupsConfigs(broker);
    }
  }

  private static void setsAndFindsAGroupsConfigs(BrokerProcess broker) {
    String name = Names.unique("group");
    String group = "--group " + name;
    String timeout =
        entry(
            "consumer.session.timeout.ms=50000",
            "DYNAMIC_GROUP_CONFIG:consumer.session.timeout.ms=50000, DEFAULT_CONFIG:group.consumer.session.timeout.ms=45000");

    CONFIGS
        .run(broker, group + " --alter --add-config consumer.session.timeout.ms=50000")
        .assertSuccess();

    Eventually.holds(() -> assertThat(describe(broker, group)).containsExactly(timeout));
    assertThat(describe(broker, group + " --all"))
        .contains(timeout)
        .anyMatch(row -> row.startsWith("consumer.heartbeat.interval.ms=5000 "));
    assertThat(CONFIGS.run(broker, "--describe --entity-type groups").rows())
        .containsSequence("Dynamic configs for group " + name + " are:", timeout);
  }

  @Test
  void namesTheConfigThatIsRefused(BrokerProcess broker) {
    String topic = "--topic " + broker.createTopic(1).name();

    assertThat(CONFIGS.run(broker, topic + " --alter --add-config retention.ms=soon").failure())
        .containsPattern("InvalidConfigurationException: .*retention\\.ms");
    assertThat(CONFIGS.run(broker, "--broker 1 --alter --add-config node.id=2").failure())
        .containsPattern("InvalidRequestException: .*node\\.id");
  }

  /** The rows under the heading. */
  private static List<String> describe(BrokerProcess broker, String entity) {
    return CONFIGS.run(broker, "--describe " + entity).rows().stream().skip(1).toList();
  }

  private static String entry(String setting, String synonyms) {
    return setting + " sensitive=false synonyms={" + synonyms + "}";
  }
}
