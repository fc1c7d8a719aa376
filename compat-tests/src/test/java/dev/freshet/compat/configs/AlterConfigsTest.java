package dev.freshet.compat.configs;

import static dev.freshet.compat.configs.Resource.op;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.APPEND;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.DELETE;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.SET;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.SUBTRACT;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.DEFAULT_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.GROUP_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.TOPIC_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both APIs that alter configs, as far as they leave the shared broker's own configs alone. */
@SharedBroker
class AlterConfigsTest {
  /** X2. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void alterConfigsResetsWhatItOmits(int version, BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of("retention.ms", "1000000"));

    assertThat(topic.replace(Map.of("segment.ms", "2000000"), version, false))
        .isEqualTo(Errors.NONE);

    topic.awaitConfig("segment.ms", "2000000", TOPIC_CONFIG);
    topic.awaitConfig("retention.ms", "604800000", DEFAULT_CONFIG);
  }

  /** X2. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void theIncrementalCallKeepsWhatItOmits(int version, BrokerProcess broker) {
    Resource topic =
        Resource.newTopic(broker, Map.of("retention.ms", "1000000", "retention.bytes", "5"));

    var request =
        topic.changeRequest(op(SET, "segment.ms", "2000000"), op(DELETE, "retention.bytes", null));
    assertThat(topic.change(request, version)).containsExactly(Errors.NONE);

    topic.awaitConfig("segment.ms", "2000000", TOPIC_CONFIG);
    topic.awaitConfig("retention.bytes", "-1", DEFAULT_CONFIG);
    topic.awaitConfig("retention.ms", "1000000", TOPIC_CONFIG);
  }

  @Test
  void aListGrowsFromItsDefaultAndCanBeEmptied(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of());

    assertThat(topic.change(op(APPEND, "cleanup.policy", "compact,delete"))).isEqualTo(Errors.NONE);
    topic.awaitConfig("cleanup.policy", "delete,compact", TOPIC_CONFIG);
    assertThat(topic.change(op(SUBTRACT, "cleanup.policy", "delete,absent")))
        .isEqualTo(Errors.NONE);
    topic.awaitConfig("cleanup.policy", "compact", TOPIC_CONFIG);
    assertThat(topic.change(op(SUBTRACT, "cleanup.policy", "compact"))).isEqualTo(Errors.NONE);
    topic.awaitConfig("cleanup.policy", "", TOPIC_CONFIG);
  }

  @Test
  void appendsFromManyConnectionsAreAllKept(BrokerProcess broker) throws InterruptedException {
    Resource topic = Resource.newTopic(broker, Map.of());
    String key = "leader.replication.throttled.replicas";
    List<String> pairs = IntStream.range(0, 8).mapToObj(i -> i + ":1").toList();

    List<Thread> clients =
        pairs.stream().map(pair -> new Thread(() -> topic.change(op(APPEND, key, pair)))).toList();
    clients.forEach(Thread::start);
    for (Thread client : clients) {
      client.join();
    }

    Eventually.holds(
        () ->
            assertThat(topic.configs().get(key).value().split(",", -1))
                .containsExactlyInAnyOrderElementsOf(pairs));
  }

  @Test
  void neitherACheckNorARefusedChangeLeavesATrace(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of());

    var check = topic.changeRequest(op(SET, "retention.ms", "1")).setValidateOnly(true);
    assertThat(topic.change(check, 1)).containsExactly(Errors.NONE);
    assertThat(topic.replace(Map.of("retention.ms", "2"), 2, true)).isEqualTo(Errors.NONE);
    assertThat(topic.replace(Map.of("retention.ms", "soon"), 2, true))
        .isEqualTo(Errors.INVALID_CONFIG);
    assertThat(topic.change(op(SET, "retention.ms", "3"), op(SET, "segment.ms", "0")))
        .isEqualTo(Errors.INVALID_CONFIG);

    topic.set("retention.bytes", "5"); // Once this shows, so would anything before it.
    topic.awaitConfig("retention.bytes", "5", TOPIC_CONFIG);
    topic.awaitConfig("retention.ms", "604800000", DEFAULT_CONFIG);
  }

  @Test
  void aTopicRefusesWhatIsWrong(BrokerProcess broker) {
    Resource topic = Resource.newTopic(broker, Map.of("max.compaction.lag.ms", "5"));

    assertThat(topic.change(op(SET, "no.such.key", "1"))).isEqualTo(Errors.INVALID_CONFIG);
    assertThat(topic.change(op(SET, "min.compaction.lag.ms", "6")))
        .isEqualTo(Errors.INVALID_CONFIG);
    assertThat(topic.change(op(SET, "remote.storage.enable", "true")))
        .isEqualTo(Errors.INVALID_CONFIG);
    assertThat(topic.change(op(APPEND, "retention.ms", "1"))).isEqualTo(Errors.INVALID_CONFIG);
    assertThat(topic.change(op(APPEND, "cleanup.policy", "shred")))
        .isEqualTo(Errors.INVALID_CONFIG);
    assertThat(topic.change(op(SET, "retention.ms", null))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(topic.change(op(SET, "retention.ms", "1"), op(DELETE, "retention.ms", null)))
        .isEqualTo(Errors.INVALID_REQUEST);
    assertThat(topic.change(op(DELETE, "no.such.key", null))).isEqualTo(Errors.NONE);
  }

  @ParameterizedTest
  @CsvSource({
    "TOPIC, never-created, retention.ms, 1, UNKNOWN_TOPIC_OR_PARTITION",
    "TOPIC, not a name, retention.ms, 1, INVALID_TOPIC_EXCEPTION",
    "TOPIC, '', retention.ms, 1, INVALID_REQUEST",
    "BROKER, 2, message.max.bytes, 1, INVALID_REQUEST",
    "BROKER, 1, message.max.bytes, many, INVALID_REQUEST",
    "BROKER, 1, num.partitions, 2, INVALID_REQUEST",
    "BROKER, '', log.retention.hours, 2, INVALID_REQUEST",
    "BROKER, '', log.retention.ms, 0, INVALID_REQUEST",
    "GROUP, '', consumer.session.timeout.ms, 50000, INVALID_REQUEST",
    "GROUP, refused, consumer.session.timeout.ms, 44999, INVALID_CONFIG",
    "GROUP, refused, share.auto.offset.reset, by_duration:-PT1H, INVALID_CONFIG",
    "GROUP, refused, errors.deadletterqueue.topic.name, __internal, INVALID_CONFIG",
    "GROUP, refused, no.such.key, 1, INVALID_CONFIG",
    "UNKNOWN, x, retention.ms, 1, INVALID_REQUEST"
  })
  void bothApisGiveTheSameError(
      ConfigResource.Type type,
      String name,
      String key,
      String value,
      Errors error,
      BrokerProcess broker) {
    var resource = new Resource(broker, type, name);

    assertThat(resource.change(op(SET, key, value))).isEqualTo(error);
    assertThat(resource.replace(Map.of(key, value), 2, false)).isEqualTo(error);
  }

  @Test
  void aResourceThatIsNamedTwiceFailsAlone(BrokerProcess broker) {
    Resource twice = Resource.newTopic(broker, Map.of());
    Resource once = Resource.newTopic(broker, Map.of());
    var request = twice.changeRequest(op(SET, "retention.ms", "1"));
    for (Resource next : List.of(once, twice)) {
      request
          .resources()
          .add(
              next.changeRequest(op(SET, "retention.ms", "2"))
                  .resources()
                  .iterator()
                  .next()
                  .duplicate());
    }

    assertThat(twice.change(request, 1))
        .containsExactly(Errors.INVALID_REQUEST, Errors.NONE, Errors.INVALID_REQUEST);
    once.awaitConfig("retention.ms", "2", TOPIC_CONFIG);
  }

  @Test
  void aMinimumOfInSyncReplicasCountsOnlyUpToThoseThatExist(BrokerProcess broker) {
    Topic topic = broker.createTopic(1, Map.of("min.insync.replicas", "2"));

    try (var client = broker.connect()) {
      assertThat(Errors.forCode(client.produce(topic, 0, Batch.of("a")).errorCode()))
          .isEqualTo(Errors.NONE);
    }
  }

  @Test
  void aGroupHasConfigsBeforeItHasMembers(BrokerProcess broker) {
    Resource group = Resource.newGroup(broker);

    group.set("consumer.session.timeout.ms", "50000");
    group.awaitConfig("consumer.session.timeout.ms", "50000", GROUP_CONFIG);
    assertThat(group.replace(Map.of("share.auto.offset.reset", "by_duration:PT1H"), 2, false))
        .isEqualTo(Errors.NONE);

    group.awaitConfig("share.auto.offset.reset", "by_duration:PT1H", GROUP_CONFIG);
    group.awaitConfig("consumer.session.timeout.ms", "45000", DEFAULT_CONFIG);
  }

  @ParameterizedTest
  @ValueSource(strings = {"preallocate", "remote.storage.enable"})
  @Differs("config-refused")
  void aTopicConfigThatWouldNotActIsRefused(String key, BrokerProcess broker) {
    assertThat(Resource.newTopic(broker, Map.of()).change(op(SET, key, "true")))
        .isEqualTo(Errors.INVALID_CONFIG);
  }

  @ParameterizedTest
  @ValueSource(strings = {"num.network.threads", "no.such.key"})
  @Differs("config-refused")
  void aBrokerConfigThatWouldNotActIsRefused(String key, BrokerProcess broker) {
    assertThat(Resource.node(broker).change(op(SET, key, "4"))).isEqualTo(Errors.INVALID_REQUEST);
  }
}
