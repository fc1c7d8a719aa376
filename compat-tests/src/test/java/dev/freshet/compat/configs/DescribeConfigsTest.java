package dev.freshet.compat.configs;

import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.DEFAULT_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.STATIC_BROKER_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.TOPIC_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.SharedBroker;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class DescribeConfigsTest {
  /** X1: Connect checks a topic's cleanup policy, and others read the broker's defaults. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void keysThatNobodySetComeWithTheirDefaults(int version, BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of());
    Resource node = Resource.node(broker);

    assertThat(topic.describe(topic.describeRequest(), version).configs())
        .extracting(
            c -> c.name(),
            c -> c.value(),
            c -> ConfigSource.forId(c.configSource()),
            c -> c.readOnly())
        .contains(
            tuple("cleanup.policy", "delete", DEFAULT_CONFIG, false),
            tuple("retention.ms", "604800000", DEFAULT_CONFIG, false));
    assertThat(node.describe(node.describeRequest(), version).configs())
        .extracting(
            c -> c.name(),
            c -> c.value(),
            c -> ConfigSource.forId(c.configSource()),
            c -> c.readOnly())
        .contains(
            tuple("num.partitions", "1", DEFAULT_CONFIG, true),
            tuple("default.replication.factor", "1", DEFAULT_CONFIG, true),
            tuple("log.retention.ms", null, DEFAULT_CONFIG, false),
            tuple("group.initial.rebalance.delay.ms", "0", STATIC_BROKER_CONFIG, true));
  }

  /** X2. */
  @Test
  void theSourceShowsThatAConfigWasSetEvenToItsDefault(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of("cleanup.policy", "delete"));

    topic.awaitConfig("cleanup.policy", "delete", TOPIC_CONFIG);
    assertThat(topic.synonyms("cleanup.policy"))
        .containsExactly(
            "TOPIC_CONFIG cleanup.policy=delete", "DEFAULT_CONFIG log.cleanup.policy=delete");
  }

  @Test
  void valuesAreGivenInTheirPlainForm(BrokerProcess broker) {
    Resource topic =
        Resource.newTopic(
            broker,
            Map.of(
                "cleanup.policy",
                " compact , delete",
                "retention.ms",
                "+05 ",
                "min.cleanable.dirty.ratio",
                "1",
                "preallocate",
                "FALSE"));

    topic.awaitConfig("cleanup.policy", "compact,delete", TOPIC_CONFIG);
    topic.awaitConfig("retention.ms", "5", TOPIC_CONFIG);
    topic.awaitConfig("min.cleanable.dirty.ratio", "1.0", TOPIC_CONFIG);
    topic.awaitConfig("preallocate", "false", TOPIC_CONFIG);
  }

  @Test
  void anInternalConfigShowsOnlyOnceItIsSet(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of());
    assertThat(topic.configs()).isNotEmpty().doesNotContainKey("internal.segment.bytes");

    topic.set("internal.segment.bytes", "1000");

    topic.awaitConfig("internal.segment.bytes", "1000", TOPIC_CONFIG);
    topic.awaitConfig("segment.bytes", "1073741824", DEFAULT_CONFIG);
  }

  @Test
  void keysSelectConfigsAndNoKeysSelectAll(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of());
    var request = topic.describeRequest();

    request.resources().get(0).setConfigurationKeys(List.of("segment.ms", "no.such.key"));
    assertThat(topic.describe(request, 4).configs())
        .extracting(c -> c.name())
        .containsExactly("segment.ms");
    request.resources().get(0).setConfigurationKeys(List.of());
    assertThat(topic.describe(request, 4).configs()).hasSameSizeAs(topic.configs().values());
  }

  @Test
  void synonymsAndDocumentationComeOnlyWhenAskedFor(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of());

    assertThat(topic.describe(topic.describeRequest().setIncludeSynonyms(false), 3).configs())
        .isNotEmpty()
        .allMatch(c -> c.synonyms().isEmpty() && c.documentation() == null);
    assertThat(topic.describe(topic.describeRequest().setIncludeDocumentation(true), 3).configs())
        .isNotEmpty()
        .allMatch(c -> !c.documentation().isBlank());
  }

  @ParameterizedTest
  @CsvSource({
    "TOPIC, never-created, UNKNOWN_TOPIC_OR_PARTITION",
    "TOPIC, not a name, INVALID_TOPIC_EXCEPTION",
    "TOPIC, '', INVALID_TOPIC_EXCEPTION",
    "BROKER, 2, INVALID_REQUEST",
    "BROKER, one, INVALID_REQUEST",
    "GROUP, '', INVALID_REQUEST",
    "UNKNOWN, x, INVALID_REQUEST"
  })
  void aResourceThatIsNotThereGetsAnError(
      ConfigResource.Type type, String name, Errors error, BrokerProcess broker) {
    var resource = new Resource(broker, type, name);

    var result = resource.describe(resource.describeRequest(), 4);

    assertThat(Errors.forCode(result.errorCode())).isEqualTo(error);
    assertThat(result.resourceName()).isEqualTo(name);
    assertThat(result.configs()).isEmpty();
  }

  @Test
  void oneMissingTopicDoesNotFailTheOthers(BrokerProcess broker) {
    var request =
        new Resource(broker, ConfigResource.Type.TOPIC, "never-created").describeRequest();
    request.resources().addAll(Resource.newTopic(broker, Map.of()).describeRequest().resources());

    try (var client = broker.connect()) {
      DescribeConfigsResponseData answer = client.call(request, 4);
      assertThat(answer.results())
          .extracting(result -> Errors.forCode(result.errorCode()))
          .containsExactly(Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.NONE);
    }
  }
}
