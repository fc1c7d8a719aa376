package dev.freshet.compat.metadata;

import static dev.freshet.compat.harness.BrokerProcess.NODE_ID;
import static dev.freshet.compat.metadata.TopicCalls.byId;
import static dev.freshet.compat.metadata.TopicCalls.byName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.MetadataResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataTest extends OnSharedBroker {
  private static final int NOT_ASKED = Integer.MIN_VALUE;

  static IntStream versions() {
    return IntStream.rangeClosed(0, 13);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void describesTheBrokerAndATopic(int version) {
    Topic topic = broker.createTopic(2);

    var answer = calls.metadata(byName(topic.name(), topic.name()), version);

    assertThat(answer.brokers())
        .extracting(node -> tuple(node.nodeId(), node.host(), node.port(), node.rack()))
        .containsExactly(tuple(NODE_ID, BrokerProcess.HOST, broker.port(), null));
    assertThat(answer.controllerId()).isEqualTo(version >= 1 ? NODE_ID : -1);
    assertThat(answer.clusterId() != null).isEqualTo(version >= 2);
    assertThat(answer.topics()).hasSize(1);
    var described = answer.topics().find(topic.name());
    assertThat(described.errorCode()).isZero();
    assertThat(described.isInternal()).isFalse();
    assertThat(described.topicId()).isEqualTo(version >= 10 ? topic.id() : Uuid.ZERO_UUID);
    assertThat(described.topicAuthorizedOperations()).isEqualTo(NOT_ASKED);
    var first =
        new MetadataResponsePartition()
            .setLeaderId(NODE_ID)
            .setLeaderEpoch(version >= 7 ? 0 : -1)
            .setReplicaNodes(List.of(NODE_ID))
            .setIsrNodes(List.of(NODE_ID));
    assertThat(described.partitions())
        .containsExactlyInAnyOrder(first, first.duplicate().setPartitionIndex(1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 9, 13})
  void nullMeansEveryTopicAndEmptyMeansNone(int version) {
    Topic topic = broker.createTopic(1);

    var all = calls.metadata(new MetadataRequestData().setTopics(null), version);

    assertThat(all.topics().find(topic.name()).partitions()).hasSize(1);
    assertThat(calls.metadata(byName(), version).topics()).isEmpty();
  }

  @Test
  void emptyMeansEveryTopicInVersion0() {
    Topic topic = broker.createTopic(1);

    assertThat(calls.metadata(byName(), 0).topics().find(topic.name()).partitions()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 4, 13})
  void createsAMissingTopicIfTheRequestAllows(int version) {
    String name = Names.unique("auto");

    calls.metadata(byName(name), version);

    assertThat(calls.awaitPartitions(name, 1).errorCode()).isZero();
  }

  @Test
  @Differs("auto-creation")
  void showsATopicInTheAnswerThatCreatedItOrSaysWhyNot() {
    String name = Names.unique("auto.created");
    String colliding = name.replace('.', '_');

    var topics = calls.metadata(byName(name, colliding), 13).topics();

    assertThat(topics.find(name).partitions()).hasSize(1);
    assertThat(topics.find(colliding).errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION.code());
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 13})
  void createsNothingIfTheRequestForbids(int version) {
    String name = Names.unique("absent");

    var answer = calls.metadata(byName(name).setAllowAutoTopicCreation(false), version);
    calls.catchUp();

    assertThat(List.of(answer.topics().find(name), calls.lookUp(name)))
        .allMatch(topic -> topic.errorCode() == Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "..", "../up", "with space", "né", "line\nbreak"})
  void refusesANameThatNoTopicCanHave(String name) {
    var creating = calls.metadata(byName(name), 13).topics().find(name);

    assertThat(List.of(creating, calls.lookUp(name)))
        .allMatch(topic -> topic.errorCode() == Errors.INVALID_TOPIC_EXCEPTION.code());
  }

  @Test
  void createsTheOffsetsTopicWithItsOwnSettings() throws Exception {
    String name = "__consumer_offsets";
    calls.metadata(byName(name), 13);

    assertThat(calls.awaitPartitions(name, 50).isInternal()).isTrue();
    try (var admin = broker.admin()) {
      var resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
      var entries = admin.describeConfigs(List.of(resource)).all().get().get(resource).entries();
      assertThat(entries)
          .filteredOn(entry -> entry.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG)
          .extracting(entry -> entry.name() + "=" + entry.value())
          .containsExactlyInAnyOrder(
              "cleanup.policy=compact", "compression.type=producer", "segment.bytes=104857600");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {12, 13})
  void findsTopicsById(int version) {
    Topic topic = broker.createTopic(1);
    Uuid unknown = Uuid.randomUuid();
    Uuid another = Uuid.randomUuid();

    String noName = broker.kind() == BrokerKind.KAFKA ? null : ""; // See the next test.

    assertThat(calls.metadata(byId(unknown, topic.id(), another, unknown), version).topics())
        .extracting(t -> tuple(t.name(), t.topicId(), Errors.forCode(t.errorCode())))
        .containsExactlyInAnyOrder(
            tuple(topic.name(), topic.id(), Errors.NONE),
            tuple(noName, unknown, Errors.UNKNOWN_TOPIC_ID),
            tuple(noName, another, Errors.UNKNOWN_TOPIC_ID));
  }

  @Test
  @Differs("unknown-topic-id")
  void theJavaClientCanReadTheErrorOfAnUnknownId() {
    var answer = new MetadataResponse(calls.metadata(byId(Uuid.randomUuid()), 13), (short) 13);

    assertThat(answer.errors().values()).containsExactly(Errors.UNKNOWN_TOPIC_ID);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 11})
  void refusesIdsBeforeVersion12(int version) {
    Topic topic = broker.createTopic(1);

    assertThat(calls.metadata(byId(topic.id()), version).topics())
        .extracting(t -> tuple(t.name(), t.topicId(), Errors.forCode(t.errorCode())))
        .containsExactly(tuple("", topic.id(), Errors.INVALID_REQUEST));
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 10})
  void allowsEveryOperationWithNoAuthorizer(int version) {
    Topic topic = broker.createTopic(1);
    var request =
        byName(topic.name())
            .setIncludeTopicAuthorizedOperations(true)
            .setIncludeClusterAuthorizedOperations(true);

    var answer = calls.metadata(request, version);

    assertThat(operations(answer.topics().find(topic.name()).topicAuthorizedOperations()))
        .isEqualTo("READ WRITE CREATE DELETE ALTER DESCRIBE DESCRIBE_CONFIGS ALTER_CONFIGS");
    assertThat(operations(answer.clusterAuthorizedOperations()))
        .isEqualTo(
            "CREATE ALTER DESCRIBE CLUSTER_ACTION DESCRIBE_CONFIGS ALTER_CONFIGS IDEMPOTENT_WRITE");
  }

  private static String operations(int bits) {
    return Stream.of(AclOperation.values())
        .filter(operation -> (bits & (1 << operation.code())) != 0)
        .map(AclOperation::name)
        .collect(Collectors.joining(" "));
  }

  @Test
  @FreshetOnly // A bound of Freshet's own.
  void namesThatShareAHashAreAnsweredInTime() {
    List<String> names = List.of("");
    while (names.size() < 8192) {
      names = names.stream().flatMap(name -> Stream.of(name + "Aa", name + "BB")).toList();
    }

    try (var client = broker.connect()) {
      client.send(byName(names.toArray(String[]::new)).setAllowAutoTopicCreation(false), 13);

      // The answer stays unread, since Kafka's classes would take minutes to decode it.
      assertThat(client.isClosedByBroker()).isFalse();
    }
  }

  @Test
  @FreshetOnly // On Kafka this is a race.
  void aPartitionIsWritableAsSoonAsMetadataShowsIt() throws Exception {
    try (var creator = broker.connect()) {
      for (int round = 0; round < 20; round++) {
        String name = Names.unique("fresh");
        creator.send(byName(name), 13);
        MetadataResponseTopic shown;
        do {
          shown = calls.lookUp(name);
        } while (shown.errorCode() != 0 && creator.staysSilentFor(Duration.ofMillis(1)));

        var topic = new Topic(name, calls.lookUp(name).topicId());
        assertThat(calls.client().produce(topic, 0, Batch.of("first")).errorCode()).isZero();
        creator.receive();
      }
    }
  }
}
