package dev.freshet.compat.metadata;

import static org.apache.kafka.common.config.ConfigResource.Type.BROKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDir;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDirTopic;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.UnregisterBrokerRequestData;
import org.apache.kafka.common.message.UnregisterBrokerResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the brokers of a cluster say of it, and decide for it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ThreeNodesTest {
  @RegisterExtension @AutoClose
  final ClusterProcess cluster =
      ClusterProcess.create(3).set("auto.leader.rebalance.enable", false);

  @BeforeAll
  void start() {
    cluster.start();
  }

  @Test
  void everyBrokerCreatesTopicsAndKnowsThoseOfTheOthersAtOnce() {
    for (BrokerProcess creator : cluster.nodes()) {
      var request = new CreateTopicsRequestData().setTimeoutMs(30_000);
      request
          .topics()
          .add(
              new CreatableTopic()
                  .setName(Names.unique("anywhere"))
                  .setNumPartitions(3)
                  .setReplicationFactor((short) 3));
      BrokerProcess next = cluster.node(creator.nodeId() % 3 + 1);

      CreateTopicsResponseData created = call(creator, request, 7);
      CreateTopicsResponseData again = call(next, request.setValidateOnly(true), 7);

      assertThat(created.topics().iterator().next().errorCode()).isZero();
      assertThat(again.topics().iterator().next().errorCode())
          .isEqualTo(Errors.TOPIC_ALREADY_EXISTS.code());
    }
  }

  /** M1. A replica that moves, and a topic that goes, meanwhile leave no folder on that broker. */
  @Test
  void aBrokerThatIsDownIsShownAsSuchAndClearsUpWhenItIsBack() throws Exception {
    Topic shared = createOn(3, 2);
    Topic sole = createOn(3);
    Topic deleted = createOn(3);
    try (var producer = cluster.producer(Map.of())) {
      for (Topic topic : List.of(shared, deleted)) {
        producer.send(new ProducerRecord<>(topic.name(), "a")).get();
      }
    }
    BrokerProcess down = cluster.node(3);
    down.stop();
    cluster.await(() -> assertThat(cluster.describe(sole.name(), 0).leaderId()).isEqualTo(-1));

    MetadataResponseData metadata = cluster.metadata(cluster.node(1));
    assertThat(metadata.brokers().stream().map(MetadataResponseBroker::nodeId))
        .containsExactlyInAnyOrder(1, 2);
    assertThat(metadata.controllerId()).isIn(1, 2);
    assertThat(describe(sole, 12).errorCode()).isEqualTo(Errors.LEADER_NOT_AVAILABLE.code());
    assertThat(describe(shared, 12))
        .isEqualTo(
            new MetadataResponsePartition()
                .setLeaderId(2)
                .setLeaderEpoch(1)
                .setReplicaNodes(List.of(3, 2))
                .setIsrNodes(List.of(2))
                .setOfflineReplicas(List.of(3)));
    assertThat(describe(shared, 0).errorCode()).isEqualTo(Errors.REPLICA_NOT_AVAILABLE.code());
    assertThat(describe(shared, 0).replicaNodes()).containsExactly(2);
    assertThat(elect(0, shared, 0)).isEqualTo(Errors.PREFERRED_LEADER_NOT_AVAILABLE);
    assertThat(elect(1, sole, 0)).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
    assertThat(elect(1, shared, 0)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
    assertThat(elect(0, shared, 1)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);

    try (var admin = cluster.admin()) {
      var move = Optional.of(new NewPartitionReassignment(List.of(2)));
      admin.alterPartitionReassignments(Map.of(shared.partition(0), move)).all().get();
      admin.deleteTopics(List.of(deleted.name())).all().get();
    }
    assertThat(down.dataDir().resolve(shared.name() + "-0")).exists();
    cluster.start();

    cluster.await(
        () -> {
          assertThat(down.dataDir().resolve(shared.name() + "-0")).doesNotExist();
          assertThat(down.dataDir().resolve(deleted.name() + "-0")).doesNotExist();
        });
    assertThat(cluster.leaderOf(sole, 0)).isEqualTo(3);
  }

  @Test
  void aReplicasFolderCanBeConfirmed() {
    Topic topic = createOn(1);

    assertThat(moveTo(cluster.node(1), cluster.node(1).dataDir(), topic)).isEqualTo(Errors.NONE);
    assertThat(moveTo(cluster.node(1), cluster.node(2).dataDir(), topic))
        .isEqualTo(Errors.LOG_DIR_NOT_FOUND);
    assertThat(moveTo(cluster.node(2), cluster.node(2).dataDir(), topic))
        .isEqualTo(Errors.REPLICA_NOT_AVAILABLE);
  }

  @Test
  @Differs("unregister-running")
  void aBrokerThatRunsCannotBeUnregistered() {
    UnregisterBrokerResponseData answer =
        call(cluster.node(1), new UnregisterBrokerRequestData().setBrokerId(2), 0);

    assertThat(answer.errorCode()).isEqualTo(Errors.INVALID_REQUEST.code());
    assertThat(answer.errorMessage()).contains("Broker 2 is running");
  }

  @Test
  @Differs("other-brokers-configs")
  void anyBrokerAltersTheConfigsOfAnother() {
    var resource = new AlterConfigsResource().setResourceType(BROKER.id()).setResourceName("2");
    resource.configs().add(new AlterableConfig().setName("message.max.bytes").setValue("777777"));
    var request = new IncrementalAlterConfigsRequestData();
    request.resources().add(resource);

    IncrementalAlterConfigsResponseData answer = call(cluster.node(1), request, 1);

    assertThat(answer.responses().get(0).errorCode()).isZero();
    try (var admin = cluster.admin()) {
      var one = new ConfigResource(BROKER, "1");
      var two = new ConfigResource(BROKER, "2");
      cluster.await(
          () -> {
            var configs = admin.describeConfigs(List.of(one, two)).all().get();
            assertThat(configs.get(two).get("message.max.bytes").value()).isEqualTo("777777");
            assertThat(configs.get(one).get("message.max.bytes").isDefault()).isTrue();
          });
    }
  }

  private Topic createOn(Integer... replicas) {
    return cluster.createTopic(new NewTopic(Names.unique("placed"), Map.of(0, List.of(replicas))));
  }

  private MetadataResponsePartition describe(Topic topic, int version) {
    var request =
        new MetadataRequestData()
            .setTopics(List.of(new MetadataRequestTopic().setName(topic.name())));
    MetadataResponseData answer = call(cluster.node(1), request, version);
    return answer.topics().find(topic.name()).partitions().get(0);
  }

  private Errors elect(int type, Topic topic, int partition) {
    var request = new ElectLeadersRequestData().setElectionType((byte) type);
    request
        .topicPartitions()
        .add(new TopicPartitions().setTopic(topic.name()).setPartitions(List.of(partition)));
    ElectLeadersResponseData answer = call(cluster.node(2), request, 2);
    return Errors.forCode(
        answer.replicaElectionResults().get(0).partitionResult().get(0).errorCode());
  }

  private static Errors moveTo(BrokerProcess broker, Path folder, Topic topic) {
    var target = new AlterReplicaLogDir().setPath(folder.toString());
    target
        .topics()
        .add(new AlterReplicaLogDirTopic().setName(topic.name()).setPartitions(List.of(0)));
    var request = new AlterReplicaLogDirsRequestData();
    request.dirs().add(target);
    AlterReplicaLogDirsResponseData answer = call(broker, request, 2);
    return Errors.forCode(answer.results().get(0).partitions().get(0).errorCode());
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // The request decides the type of its answer.
  private static <R extends ApiMessage> R call(
      BrokerProcess broker, ApiMessage request, int version) {
    try (var client = broker.connect()) {
      return client.call(request, version);
    }
  }
}
