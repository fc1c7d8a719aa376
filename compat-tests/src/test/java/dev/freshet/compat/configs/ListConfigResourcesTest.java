package dev.freshet.compat.configs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

@SharedBroker
class ListConfigResourcesTest {
  private static final byte GROUP = ConfigResource.Type.GROUP.id();

  @Test
  void listsTopicsBrokersAndGroupsThatHaveConfigs(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of());
    Resource group = Resource.newGroup(broker);
    group.set("consumer.session.timeout.ms", "50000");

    Eventually.holds(
        () -> assertThat(list(broker, 1)).contains(topic, group, Resource.node(broker)));
    assertThat(list(broker, 1))
        .contains(new Resource(broker, ConfigResource.Type.BROKER_LOGGER, "1"));
    assertThat(list(broker, 1, GROUP, GROUP))
        .containsOnlyOnce(group)
        .allMatch(resource -> resource.type() == ConfigResource.Type.GROUP);

    group.delete("consumer.session.timeout.ms");
    Eventually.holds(() -> assertThat(list(broker, 1)).doesNotContain(group));
  }

  @Test
  void versionZeroListsOnlyClientMetrics(BrokerProcess broker) {
    var subscription =
        new Resource(broker, ConfigResource.Type.CLIENT_METRICS, Names.unique("subscription"));
    subscription.set("interval.ms", "1000");

    Eventually.holds(() -> assertThat(list(broker, 0)).contains(subscription));
    assertThat(list(broker, 0)).allMatch(resource -> resource.type() == subscription.type());

    subscription.delete("interval.ms");
    Eventually.holds(() -> assertThat(list(broker, 0)).doesNotContain(subscription));
  }

  @Test
  void anUnknownTypeFailsTheRequest(BrokerProcess broker) {
    var answer = call(broker, 1, GROUP, (byte) 77);

    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.UNSUPPORTED_VERSION);
  }

  private static List<Resource> list(BrokerProcess broker, int version, Byte... types) {
    var answer = call(broker, version, types);
    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
    return answer.configResources().stream()
        .map(
            r ->
                new Resource(broker, ConfigResource.Type.forId(r.resourceType()), r.resourceName()))
        .toList();
  }

  private static ListConfigResourcesResponseData call(
      BrokerProcess broker, int version, Byte... types) {
    try (var client = broker.connect()) {
      return client.call(
          new ListConfigResourcesRequestData().setResourceTypes(List.of(types)), version);
    }
  }
}
