package dev.freshet.compat.configs;

import static dev.freshet.compat.configs.Resource.op;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SharedBroker
class ClientMetricsTest {
  private static final ConfigSource OWN = ConfigSource.CLIENT_METRICS_CONFIG;

  @Test
  void aSubscriptionStartsFromDefaultsAndIsChangedInEitherWay(BrokerProcess broker) {
    Resource subscription = subscription(broker, Names.unique("subscription"));
    assertThat(subscription.configs()).containsOnlyKeys("interval.ms", "metrics", "match");
    subscription.awaitConfig("interval.ms", "300000", ConfigSource.DEFAULT_CONFIG);

    subscription.set("metrics", "a., b.");
    assertThat(subscription.change(op(OpType.APPEND, "metrics", "c.")))
        .isEqualTo(Errors.INVALID_CONFIG);
    subscription.awaitConfig("metrics", "a.,b.", OWN);
    assertThat(subscription.synonyms("metrics")).containsExactly(OWN + " metrics=a.,b.");

    assertThat(subscription.replace(Map.of("match", "client_id=shop-.*"), 2, false))
        .isEqualTo(Errors.NONE);
    subscription.awaitConfig("match", "client_id=shop-.*", OWN);
    subscription.awaitConfig("metrics", "", ConfigSource.DEFAULT_CONFIG);
  }

  @ParameterizedTest
  @CsvSource({
    "interval.ms, 100, NONE",
    "interval.ms, 3600000, NONE",
    "interval.ms, 99, INVALID_REQUEST",
    "interval.ms, 3600001, INVALID_REQUEST",
    "interval.ms, soon, INVALID_CONFIG",
    "interval, 1000, INVALID_REQUEST",
    "match, client_id, INVALID_CONFIG",
    "match, colour=red, INVALID_CONFIG",
    "match, client_id=(, INVALID_CONFIG"
  })
  void checksEachConfig(String key, String value, Errors outcome, BrokerProcess broker) {
    Resource subscription = subscription(broker, Names.unique("subscription"));

    assertThat(subscription.change(op(OpType.SET, key, value))).isEqualTo(outcome);
  }

  @Test
  void aSubscriptionNeedsAName(BrokerProcess broker) {
    Resource nameless = subscription(broker, "");

    assertThat(nameless.change(op(OpType.SET, "metrics", "*"))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(nameless.describe(nameless.describeRequest(), 4).errorCode())
        .isEqualTo(Errors.INVALID_REQUEST.code());
  }

  @Test
  void aSubscriptionOutlastsACrash() {
    try (var broker = BrokerProcess.create().start()) {
      Resource subscription = subscription(broker, "all");
      subscription.set("metrics", "*");

      broker.kill();
      broker.start();

      subscription.awaitConfig("metrics", "*", OWN);
    }
  }

  private static Resource subscription(BrokerProcess broker, String name) {
    return new Resource(broker, ConfigResource.Type.CLIENT_METRICS, name);
  }
}
