package dev.freshet.server.faults;

import static dev.freshet.server.faults.GroupFixtureClient.running;
import static dev.freshet.server.faults.GroupFixtureClient.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.KeyValue;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Member;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * As {@link FixtureTest}, for share groups, their states and streams groups. For a new format, add
 * a folder with {@code -Dtest=GroupFixtureTest -DkeepFixture=FOLDER}.
 */
class GroupFixtureTest {
  private static final int AVAILABLE = 0;
  private static final int ACKNOWLEDGED = 2;
  private static final int ARCHIVED = 4;

  @TempDir Path temporary;
  private GroupFixtureClient client;
  private Uuid jobs;

  @Test
  void theGroupsOfFormat1OpenWhole() throws Exception {
    checkCopyOf(Path.of("src/test/fixtures/format-1-groups"));
  }

  @Test
  void theGroupsOfThisVersionOpenWhole() throws Exception {
    Path folder = Path.of(System.getProperty("keepFixture", temporary.resolve("new").toString()));
    GroupFixtureWriter.write(folder);
    checkCopyOf(folder);
  }

  private void checkCopyOf(Path folder) throws Exception {
    try (Rig rig = new Rig(FixtureTest.copy(folder, temporary.resolve("copy")));
        Admin admin = StockClients.admin(rig.broker);
        var connected = new GroupFixtureClient(rig.broker)) {
      client = connected;
      jobs = admin.describeTopics(List.of("jobs")).allTopicNames().get().get("jobs").topicId();
      assertThat(admin.listGroups().all().get())
          .extracting(GroupListing::groupId)
          .containsExactlyInAnyOrder("workers", "counters");
      checkShareGroup();
      checkShareStates();
      checkStreamsGroup();
      checkThatTheHandoverGoesOn();
    }
  }

  private void checkShareGroup() {
    var request = new ShareGroupDescribeRequestData().setGroupIds(List.of("workers"));
    var partitions =
        new ShareGroupDescribeResponseData.TopicPartitions()
            .setTopicId(jobs)
            .setTopicName("jobs")
            .setPartitions(List.of(0));
    var worker =
        new ShareGroupDescribeResponseData.Member()
            .setMemberId("worker")
            .setRackId("north")
            .setMemberEpoch(6)
            .setClientId("fixture")
            .setClientHost("/127.0.0.1")
            .setSubscribedTopicNames(List.of("jobs"));
    worker.assignment().topicPartitions().add(partitions);
    assertThat(client.ask(request, 1, new ShareGroupDescribeResponseData()).groups())
        .containsExactly(
            new ShareGroupDescribeResponseData.DescribedGroup()
                .setGroupId("workers")
                .setGroupState("Stable")
                .setGroupEpoch(6)
                .setAssignmentEpoch(6)
                .setAssignorName("simple")
                .setMembers(List.of(worker)));

    // Had the group forgotten its states or its topics' hash, this would raise its epoch.
    var heartbeat = new ShareGroupHeartbeatRequestData().setGroupId("workers").setMemberEpoch(6);
    assertThat(client.beat(heartbeat.setMemberId("worker")).memberEpoch()).isEqualTo(6);
  }

  private void checkShareStates() {
    assertThat(summaryOf("dismissed").startOffset()).isEqualTo(-1);
    assertThat(summaryOf("workers"))
        .isEqualTo(
            new ReadShareGroupStateSummaryResponseData.PartitionResult()
                .setStateEpoch(2)
                .setStartOffset(2)
                .setDeliveryCompleteCount(3));

    var topic = new ReadShareGroupStateRequestData.ReadStateData().setTopicId(jobs);
    topic.partitions().add(new ReadShareGroupStateRequestData.PartitionData());
    var read = new ReadShareGroupStateRequestData().setGroupId("workers").setTopics(List.of(topic));
    var state = client.ask(read, 0, new ReadShareGroupStateResponseData()).results().get(0);
    assertThat(state.partitions().get(0).stateBatches())
        .map(
            each ->
                tuple(
                    each.firstOffset(),
                    each.lastOffset(),
                    (int) each.deliveryState(),
                    (int) each.deliveryCount()))
        .containsExactly(
            tuple(2L, 2L, AVAILABLE, 1),
            tuple(3L, 4L, ACKNOWLEDGED, 1),
            tuple(5L, 5L, ARCHIVED, 1),
            tuple(6L, 6L, AVAILABLE, 1));

    assertThat(client.acquire(jobs))
        .map(each -> tuple(each.firstOffset(), each.lastOffset(), (int) each.deliveryCount()))
        .containsExactly(tuple(2L, 2L, 2), tuple(6L, 6L, 2));
  }

  private ReadShareGroupStateSummaryResponseData.PartitionResult summaryOf(String groupId) {
    var topic = new ReadShareGroupStateSummaryRequestData.ReadStateSummaryData().setTopicId(jobs);
    topic.partitions().add(new ReadShareGroupStateSummaryRequestData.PartitionData());
    var request =
        new ReadShareGroupStateSummaryRequestData().setGroupId(groupId).setTopics(List.of(topic));
    var answer = client.ask(request, 1, new ReadShareGroupStateSummaryResponseData());
    return answer.results().get(0).partitions().get(0);
  }

  private void checkStreamsGroup() {
    Assignment ofFirst = assignment(0, 1);
    Member first =
        thread("first", 2)
            .setInstanceId("instance")
            .setRackId("south")
            .setUserEndpoint(new Endpoint().setHost("first.test").setPort(40_000))
            .setClientTags(List.of(new KeyValue().setKey("zone").setValue("a")))
            .setAssignment(ofFirst)
            .setTargetAssignment(ofFirst);
    Member second =
        thread("second", 3)
            .setAssignment(assignment(1, 0).setActiveTasks(List.of()))
            .setTargetAssignment(assignment(1, 0));
    var request = new StreamsGroupDescribeRequestData().setGroupIds(List.of("counters"));
    assertThat(client.ask(request, 1, new StreamsGroupDescribeResponseData()).groups())
        .containsExactly(
            new StreamsGroupDescribeResponseData.DescribedGroup()
                .setGroupId("counters")
                .setGroupState("Reconciling")
                .setGroupEpoch(3)
                .setAssignmentEpoch(3)
                .setAssignorName("sticky")
                .setTopology(topology())
                .setMembers(List.of(first, second)));
  }

  private void checkThatTheHandoverGoesOn() {
    assertThat(client.beat(running("second", 3)).activeTasks()).isEmpty();
    assertThat(client.beat(running("first", 2, tasks("0", 0), tasks("1", 0))).memberEpoch())
        .isEqualTo(3);
    assertThat(client.beat(running("second", 3)).activeTasks())
        .map(each -> each.subtopologyId() + each.partitions())
        .containsExactly("0[1]", "1[1]");
  }

  private static Topology topology() {
    var changelog =
        new TopicInfo()
            .setName("counts")
            .setPartitions(2)
            .setReplicationFactor((short) 1)
            .setTopicConfigs(List.of(new KeyValue().setKey("cleanup.policy").setValue("compact")));
    var regrouping =
        new Subtopology()
            .setSubtopologyId("0")
            .setSourceTopics(List.of("clicks"))
            .setRepartitionSinkTopics(List.of("regrouped"));
    var counting =
        new Subtopology()
            .setSubtopologyId("1")
            .setRepartitionSourceTopics(
                List.of(new TopicInfo().setName("regrouped").setPartitions(2)))
            .setStateChangelogTopics(List.of(changelog));
    return new Topology().setEpoch(7).setSubtopologies(List.of(regrouping, counting));
  }

  private static Member thread(String memberId, int epoch) {
    return new Member()
        .setMemberId(memberId)
        .setMemberEpoch(epoch)
        .setClientId("fixture")
        .setClientHost("/127.0.0.1")
        .setTopologyEpoch(7)
        .setProcessId(memberId + " process");
  }

  /** An active task of each subtopology, and a standby of the one that has state. */
  private static Assignment assignment(int active, int standby) {
    return new Assignment()
        .setActiveTasks(List.of(task("0", active), task("1", active)))
        .setStandbyTasks(List.of(task("1", standby)));
  }

  private static TaskIds task(String subtopology, int partition) {
    return new TaskIds().setSubtopologyId(subtopology).setPartitions(List.of(partition));
  }
}
