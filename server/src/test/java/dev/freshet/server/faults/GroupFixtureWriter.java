package dev.freshet.server.faults;

import static dev.freshet.server.faults.GroupFixtureClient.running;
import static dev.freshet.server.faults.GroupFixtureClient.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgePartition;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgeTopic;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgementBatch;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.CopartitionGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.KeyValue;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;

/**
 * Writes a data folder with each type of record of share groups, share states and streams groups,
 * and its tombstone; {@link GroupFixtureTest} says what they hold.
 */
final class GroupFixtureWriter {
  private final Admin admin;
  private final GroupFixtureClient client;

  private GroupFixtureWriter(Admin admin, GroupFixtureClient client) {
    this.admin = admin;
    this.client = client;
  }

  static void write(Path folder) throws Exception {
    try (Rig rig = new Rig(folder);
        Admin admin = StockClients.admin(rig.broker);
        var client = new GroupFixtureClient(rig.broker)) {
      var topics =
          Stream.of("jobs", "clicks", "regrouped", "counts")
              .map(name -> new NewTopic(name, name.equals("jobs") ? 1 : 2, (short) 1));
      var created = admin.createTopics(topics.toList());
      created.all().get();
      Client producer = rig.connect();
      for (int job = 0; job < 7; job++) {
        producer.produce("jobs", "job " + job);
      }
      var writer = new GroupFixtureWriter(admin, client);
      writer.shareGroup();
      writer.shareState(created.topicId("jobs").get());
      writer.streamsGroup();
      writer.deletedGroups();
    }
  }

  private void shareGroup() throws Exception {
    admin.alterShareGroupOffsets("workers", Map.of(new TopicPartition("jobs", 0), 1L)).all().get();
    client.beat(joiningWorker("departed"));
    client.beat(joiningWorker("departed").setMemberEpoch(-1));
    client.beat(joiningWorker("worker"));
  }

  private static ShareGroupHeartbeatRequestData joiningWorker(String memberId) {
    return new ShareGroupHeartbeatRequestData()
        .setGroupId("workers")
        .setMemberId(memberId)
        .setRackId("north")
        .setSubscribedTopicNames(List.of("jobs"));
  }

  /** Offsets 1 to 6 are delivered, and each gets a verdict. */
  private void shareState(Uuid jobs) {
    client.acquire(jobs);
    List<Byte> verdicts =
        Stream.of("ACCEPT", "RELEASE", "ACCEPT", "ACCEPT", "REJECT", "RELEASE")
            .map(name -> AcknowledgeType.valueOf(name).id)
            .toList();
    var batch =
        new AcknowledgementBatch().setFirstOffset(1).setLastOffset(6).setAcknowledgeTypes(verdicts);
    var topic = new AcknowledgeTopic().setTopicId(jobs);
    topic.partitions().add(new AcknowledgePartition().setAcknowledgementBatches(List.of(batch)));
    var request =
        new ShareAcknowledgeRequestData()
            .setGroupId("workers")
            .setMemberId("worker")
            .setShareSessionEpoch(1);
    request.topics().add(topic);
    var answer = client.ask(request, 1, new ShareAcknowledgeResponseData());
    assertThat(answer.responses().find(jobs).partitions().get(0).errorCode()).isZero();
  }

  /** It stops in a handover: the first thread has been told to give tasks up to the second. */
  private void streamsGroup() throws Exception {
    configure("counters", "streams.initial.rebalance.delay.ms", "0");
    configure("counters", "streams.num.standby.replicas", "1");
    int epoch =
        client
            .beat(
                joiningThread("first")
                    .setInstanceId("instance")
                    .setRackId("south")
                    .setUserEndpoint(new Endpoint().setHost("first.test").setPort(40_000))
                    .setClientTags(List.of(new KeyValue().setKey("zone").setValue("a"))))
            .memberEpoch();
    client.beat(joiningThread("second"));
    client.beat(running("first", epoch, tasks("0", 0, 1), tasks("1", 0, 1)));
  }

  private void deletedGroups() throws Exception {
    admin
        .alterShareGroupOffsets("dismissed", Map.of(new TopicPartition("jobs", 0), 3L))
        .all()
        .get();
    admin.deleteShareGroups(List.of("dismissed")).all().get();
    client.beat(joiningThread("only").setGroupId("retired"));
    client.beat(running("only", -1).setGroupId("retired"));
    var offset = Map.of(new TopicPartition("clicks", 0), new OffsetAndMetadata(0));
    admin.alterStreamsGroupOffsets("retired", offset).all().get();
    admin.deleteStreamsGroups(List.of("retired")).all().get();
  }

  private static StreamsGroupHeartbeatRequestData joiningThread(String memberId) {
    var changelog =
        new TopicInfo()
            .setName("counts")
            .setReplicationFactor((short) 1)
            .setTopicConfigs(List.of(new KeyValue().setKey("cleanup.policy").setValue("compact")));
    var regrouping =
        new Subtopology()
            .setSubtopologyId("0")
            .setSourceTopics(List.of("clicks"))
            .setRepartitionSinkTopics(List.of("regrouped"))
            .setCopartitionGroups(
                List.of(new CopartitionGroup().setSourceTopics(List.of((short) 0))));
    var counting =
        new Subtopology()
            .setSubtopologyId("1")
            .setRepartitionSourceTopics(List.of(new TopicInfo().setName("regrouped")))
            .setStateChangelogTopics(List.of(changelog));
    return running(memberId, 0)
        .setProcessId(memberId + " process")
        .setRebalanceTimeoutMs(30_000)
        .setTopology(new Topology().setEpoch(7).setSubtopologies(List.of(regrouping, counting)));
  }

  private void configure(String groupId, String key, String value) throws Exception {
    var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    var group = new ConfigResource(ConfigResource.Type.GROUP, groupId);
    admin.incrementalAlterConfigs(Map.of(group, List.of(change))).all().get();
  }
}
