package dev.freshet.compat.groups;

import static dev.freshet.compat.harness.AdminCalls.config;
import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static dev.freshet.compat.harness.AdminCalls.topicConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.GroupRequests;
import dev.freshet.compat.harness.Names;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.CopartitionGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.KeyValue;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.StreamsGroupHeartbeatResponse.Status;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams groups on the wire. The application reads a topic of four partitions into a store. */
class StreamsGroupTest extends OneConsumerGroup {
  private Subtopology reader;
  private TopicInfo changelog;

  @BeforeEach
  void describeTopology() {
    changelog =
        new TopicInfo()
            .setName(group.id + "-changelog")
            .setTopicConfigs(List.of(new KeyValue().setKey("cleanup.policy").setValue("compact")));
    reader =
        new Subtopology()
            .setSubtopologyId("0")
            .setSourceTopics(List.of(topic.name()))
            .setStateChangelogTopics(List.of(changelog));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aJoinCreatesTheInternalTopicsAndThenGetsTheTasks(int version) throws Exception {
    RawStreamThread thread = thread();
    thread.version = version;

    var first = thread.heartbeat();
    assertThat(RawStreamThread.statuses(first)).containsExactly(Status.MISSING_INTERNAL_TOPICS);
    assertThat(first.activeTasks()).isEmpty();
    assertThat(first.taskOffsetIntervalMs()).isEqualTo(60_000);
    assertThat(first.acceptableRecoveryLag()).isEqualTo(version == 0 ? -1 : 10_000);
    thread.settleAt(4, 0);

    DescribedGroup described = describe(version);
    assertThat(described.groupState()).isEqualTo("Stable");
    assertThat(described.authorizedOperations()).isEqualTo(3400);
    assertThat(described.assignorName()).isEqualTo(version == 0 ? null : "sticky");
    assertThat(described.topologyDescriptionStatus()).isEqualTo((byte) version);
    assertThat(
            described.topology().subtopologies().get(0).stateChangelogTopics().get(0).partitions())
        .isEqualTo(4);
    assertThat(described.members())
        .extracting(
            each -> each.memberId(),
            each -> each.memberEpoch(),
            each -> each.assignment().equals(each.targetAssignment()))
        .containsExactly(tuple(thread.id, described.groupEpoch(), true));
    try (var admin = broker.admin()) {
      assertThat(topicConfig(admin, changelog.name(), "cleanup.policy")).isEqualTo("compact");
    }
    ListGroupsResponseData listed =
        group.call(new ListGroupsRequestData().setTypesFilter(List.of("Streams")), 5);
    assertThat(listed.groups())
        .extracting(each -> each.groupId(), each -> each.protocolType(), each -> each.groupState())
        .contains(tuple(group.id, "streams", "Stable"));
  }

  @Test
  void twoProcessesShareTheTasksKeepStandbysAndLearnEachOthersEndpoints() throws Exception {
    RawStreamThread first = thread();
    first.join.setUserEndpoint(new Endpoint().setHost("first").setPort(1));
    first.settleAt(4, 0);
    configure("streams.num.standby.replicas", "1");
    RawStreamThread second = thread();
    second.join.setUserEndpoint(new Endpoint().setHost("second").setPort(2));

    Eventually.holds(
        () -> {
          first.heartbeat();
          second.heartbeat();
          assertThat(second.active).hasSize(2).isEqualTo(first.standby);
          assertThat(first.active).hasSize(2).isEqualTo(second.standby);
        });

    first.heartbeat();
    assertThat(first.directory)
        .extracting(
            each -> each.userEndpoint().host(),
            each -> each.activePartitions().get(0).partitions(),
            each -> each.standbyPartitions().get(0).partitions())
        .containsExactlyInAnyOrder(
            tuple("first", first.active, first.standby),
            tuple("second", second.active, second.standby));
    assertThat(first.heartbeat().partitionsByUserEndpoint()).isNull();
  }

  @Test
  void topicsThatAreMissingOrNotCopartitionedAreReported() {
    String other = Names.unique("other");
    reader
        .setSourceTopics(List.of(topic.name(), other))
        .setCopartitionGroups(
            List.of(new CopartitionGroup().setSourceTopics(List.of((short) 0, (short) 1))));
    RawStreamThread thread = thread();
    var first = thread.heartbeat();
    assertThat(RawStreamThread.statuses(first)).containsExactly(Status.MISSING_SOURCE_TOPICS);
    assertThat(first.status().get(0).statusDetail()).contains(other);
    assertThat(first.heartbeatIntervalMs()).isEqualTo(5000);

    broker.createTopic(other, 3, Map.of());

    thread.await(Status.INCORRECTLY_PARTITIONED_TOPICS, other + "=3");
    assertThat(describe(1).groupState()).isEqualTo("NotReady");
  }

  @Test
  void theReasonWhyAnInternalTopicCannotBeCreatedIsReported() {
    changelog.setTopicConfigs(List.of(new KeyValue().setKey("no.such.config").setValue("1")));

    thread().await(Status.MISSING_INTERNAL_TOPICS, "no.such.config");
  }

  @Test
  void missingTagsAreReportedFromVersion1() throws Exception {
    configure("streams.rack.aware.assignment.tags", "zone");
    RawStreamThread thread = thread();
    thread.await(Status.MISSING_CLIENT_TAGS, "zone");

    thread.version = 0;

    assertThat(RawStreamThread.statuses(thread.heartbeat()))
        .doesNotContain(Status.MISSING_CLIENT_TAGS);
  }

  @Test
  void aRepeatedTagIsRefused() {
    assertThatThrownBy(() -> configure("streams.rack.aware.assignment.tags", "zone,zone"))
        .hasCauseInstanceOf(InvalidConfigurationException.class);
  }

  @Test
  void aMemberMayNameAnotherProcessWithoutJoiningAgain() {
    RawStreamThread thread = thread();
    thread.settleAt(4, 0);

    StreamsGroupHeartbeatResponseData answer = group.call(thread.next().setProcessId("other"), 1);

    assertError(answer.errorCode(), Errors.NONE);
    DescribedGroup described = describe(1);
    assertThat(described.members().get(0).processId()).isEqualTo("other");
    assertThat(described.groupEpoch()).isGreaterThan(thread.epoch);
  }

  @Test
  void aDelayAStaleTopologyAndAShutdownAreReported() throws Exception {
    configure("streams.initial.rebalance.delay.ms", "600000");
    RawStreamThread current = thread();
    current.join.topology().setEpoch(1);
    current.heartbeat();
    group.call(current.next().setShutdownApplication(true), 1);

    assertThat(RawStreamThread.statuses(thread().heartbeat()))
        .contains(Status.STALE_TOPOLOGY, Status.ASSIGNMENT_DELAYED, Status.SHUTDOWN_APPLICATION);
  }

  @Test
  void badHeartbeatsAreRefused() {
    assertRefused(thread().join.setMemberId(""), Errors.INVALID_REQUEST);
    assertRefused(thread().join.setTopology(null), Errors.INVALID_REQUEST);
    assertRefused(thread().join.setRebalanceTimeoutMs(-1), Errors.INVALID_REQUEST);
    assertRefused(thread().join.setWarmupTasks(null), Errors.INVALID_REQUEST);
    assertRefused(thread().next().setMemberEpoch(-2), Errors.INVALID_REQUEST);
    assertRefused(thread().next().setMemberEpoch(1), Errors.GROUP_ID_NOT_FOUND);
    assertRefused(
        joining(reader.duplicate().setSourceTopicRegex(List.of(".*"))), Errors.INVALID_REQUEST);
    assertRefused(
        joining(reader.duplicate().setSourceTopics(List.of("__consumer_offsets"))),
        Errors.STREAMS_INVALID_TOPOLOGY);
    assertRefused(
        joining(
            reader
                .duplicate()
                .setRepartitionSourceTopics(List.of(new TopicInfo().setName("unwritten")))),
        Errors.STREAMS_INVALID_TOPOLOGY);

    RawStreamThread member = thread();
    member.settleAt(4, 0);
    assertRefused(thread().next().setMemberEpoch(1), Errors.UNKNOWN_MEMBER_ID);
    assertRefused(member.next().setMemberEpoch(99), Errors.FENCED_MEMBER_EPOCH);
    assertRefused(
        member
            .next()
            .setActiveTasks(List.of(new TaskIds().setSubtopologyId("0").setPartitions(List.of(4)))),
        Errors.INVALID_REQUEST);
    assertRefused(joining(reader.duplicate().setSubtopologyId("1")), Errors.INVALID_REQUEST);
  }

  @Test
  @Differs("streams-topologies")
  void aTopologyThatReadsATopicTwiceOrIsHugeIsRefused() {
    assertRefused(
        joining(reader, reader.duplicate().setSubtopologyId("1")), Errors.STREAMS_INVALID_TOPOLOGY);
    assertRefused(
        joining(
            reader.setSourceTopics(IntStream.range(0, 100_000).mapToObj(i -> "t" + i).toList())),
        Errors.STREAMS_INVALID_TOPOLOGY);
  }

  @Test
  void aStaticMemberHandsItsTasksToItsNextInstance() {
    RawStreamThread old = thread();
    old.join.setInstanceId("one");
    old.settleAt(4, 0);
    RawStreamThread next = thread();
    next.join.setInstanceId("one").setProcessId(old.join.processId());
    assertRefused(next.join, Errors.UNRELEASED_INSTANCE_ID);

    assertThat(old.leave(-2).memberEpoch()).isEqualTo(-2);

    next.heartbeat();
    assertThat(next.active).hasSize(4);
    assertRefused(old.next(), Errors.FENCED_INSTANCE_ID);
  }

  @Test
  void onlyAnEmptyClassicOrStreamsGroupChangesItsKindAndOffsetsStay() {
    RawStreamThread thread = thread();
    thread.settleAt(4, 0);
    var commit =
        group
            .commitRequest(topic, 7, 0)
            .setMemberId(thread.id)
            .setGenerationIdOrMemberEpoch(thread.epoch);
    assertThat(group.commit(commit, 8)).containsExactly(Errors.UNSUPPORTED_VERSION);
    assertThat(group.commit(commit, 9)).containsExactly(Errors.NONE);
    JoinGroupResponseData turnedAway = group.call(group.newMember().joinRequest(), 9);
    assertError(turnedAway.errorCode(), Errors.INCONSISTENT_GROUP_PROTOCOL);
    assertThat(group.delete(2)).isEqualTo(Errors.NON_EMPTY_GROUP);
    thread.leave(-1);
    assertThat(describe(1).groupState()).isEqualTo("Empty");
    ConsumerGroupHeartbeatResponseData ofConsumer =
        group.call(GroupRequests.join(group.id, "m", topic.name()), 1);
    assertError(ofConsumer.errorCode(), Errors.GROUP_ID_NOT_FOUND);

    group.settle(group.newMember());

    assertRefused(thread().join, Errors.GROUP_ID_NOT_FOUND);
    assertError(describe(1).errorCode(), Errors.GROUP_ID_NOT_FOUND);
    assertThat(group.committed(topic)).isEqualTo(7);
  }

  @Test
  void aConsumerGroupKeepsItsId() {
    consumer().heartbeat();

    assertRefused(thread().join, Errors.GROUP_ID_NOT_FOUND);
  }

  @Test
  void aDeletedGroupCanStartAgainWithAnotherTopology() {
    RawStreamThread thread = thread();
    thread.heartbeat();
    thread.leave(-1);
    assertThat(group.commit(topic, 7)).isEqualTo(Errors.NONE);
    reader.setStateChangelogTopics(List.of());
    assertRefused(thread().join, Errors.INVALID_REQUEST);

    assertThat(group.delete(2)).isEqualTo(Errors.NONE);

    thread().settleAt(4, 0);
  }

  private RawStreamThread thread() {
    return new RawStreamThread(group.id, group::call, reader);
  }

  private StreamsGroupHeartbeatRequestData joining(Subtopology... subtopologies) {
    return new RawStreamThread(group.id, group::call, subtopologies).join;
  }

  private void assertRefused(StreamsGroupHeartbeatRequestData request, Errors error) {
    assertError(group.<StreamsGroupHeartbeatResponseData>call(request, 1).errorCode(), error);
  }

  private DescribedGroup describe(int version) {
    var request =
        new StreamsGroupDescribeRequestData()
            .setGroupIds(List.of(group.id))
            .setIncludeAuthorizedOperations(true)
            .setIncludeTopologyDescription(version >= 1);
    return group.<StreamsGroupDescribeResponseData>call(request, version).groups().get(0);
  }

  private void configure(String name, String value) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.GROUP, group.id);
    try (var admin = broker.admin()) {
      setConfig(admin, resource, name, value);
      Eventually.holds(() -> assertThat(config(admin, resource, name)).isEqualTo(value));
    }
  }
}
