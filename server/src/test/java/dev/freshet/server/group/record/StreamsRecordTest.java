package dev.freshet.server.group.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.Holdings.Progress;
import dev.freshet.server.group.record.StreamsGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.Kind;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberHolds;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.StreamsGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.Tombstone;
import dev.freshet.server.group.record.StreamsGroupRecord.TopologyStored;
import dev.freshet.server.group.record.Topology.Copartition;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.coordinator.group.generated.StreamsGroupCurrentMemberAssignmentKey;
import org.apache.kafka.coordinator.group.generated.StreamsGroupCurrentMemberAssignmentValue;
import org.apache.kafka.coordinator.group.generated.StreamsGroupCurrentMemberAssignmentValue.TaskIds;
import org.apache.kafka.coordinator.group.generated.StreamsGroupMemberMetadataKey;
import org.apache.kafka.coordinator.group.generated.StreamsGroupMemberMetadataValue;
import org.apache.kafka.coordinator.group.generated.StreamsGroupMemberMetadataValue.KeyValue;
import org.apache.kafka.coordinator.group.generated.StreamsGroupMetadataKey;
import org.apache.kafka.coordinator.group.generated.StreamsGroupMetadataValue;
import org.apache.kafka.coordinator.group.generated.StreamsGroupMetadataValue.LastAssignmentConfig;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTargetAssignmentMemberKey;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTargetAssignmentMemberValue;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTargetAssignmentMetadataKey;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTargetAssignmentMetadataValue;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTopologyKey;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTopologyValue;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTopologyValue.CopartitionGroup;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTopologyValue.TopicConfig;
import org.apache.kafka.coordinator.group.generated.StreamsGroupTopologyValue.TopicInfo;
import org.apache.kafka.coordinator.group.streams.MemberState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The records of streams groups, byte for byte against Kafka's own classes. */
class StreamsRecordTest {
  private static final String GROUP = "shöp";

  private final GroupRecordCodec codec = new GroupRecordCodec();

  @ParameterizedTest
  @CsvSource({"-1, 0", "3, 1700000000000"})
  void epochs(int readyEpoch, long timestampMs) {
    check(
        Kind.GROUP_EPOCH,
        new GroupEpoch(GROUP, 7, -9, readyEpoch, Map.of("k", "v")),
        new StreamsGroupMetadataKey().setGroupId(GROUP),
        new StreamsGroupMetadataValue()
            .setEpoch(7)
            .setMetadataHash(-9)
            .setValidatedTopologyEpoch(readyEpoch)
            .setLastAssignmentConfigs(
                List.of(new LastAssignmentConfig().setKey("k").setValue("v"))));
    check(
        Kind.TARGET_EPOCH,
        new TargetEpoch(GROUP, 7, timestampMs),
        new StreamsGroupTargetAssignmentMetadataKey().setGroupId(GROUP),
        new StreamsGroupTargetAssignmentMetadataValue()
            .setAssignmentEpoch(7)
            .setAssignmentTimestamp(timestampMs));
  }

  @Test
  void topology() {
    List<Short> first = List.of((short) 0);
    List<Short> second = List.of((short) 1);
    var ours =
        new Subtopology(
            "0",
            List.of("a", "b"),
            List.of(new InternalTopic("log", 0, (short) 3, Map.of("k", "v"))),
            List.of("out"),
            List.of(new InternalTopic("in", 5, (short) 0, Map.of())),
            List.of(new Copartition(second, first)));
    var kafkas =
        new StreamsGroupTopologyValue.Subtopology()
            .setSubtopologyId("0")
            .setSourceTopics(List.of("a", "b"))
            .setStateChangelogTopics(
                List.of(
                    new TopicInfo()
                        .setName("log")
                        .setReplicationFactor((short) 3)
                        .setTopicConfigs(List.of(new TopicConfig().setKey("k").setValue("v")))))
            .setRepartitionSinkTopics(List.of("out"))
            .setRepartitionSourceTopics(List.of(new TopicInfo().setName("in").setPartitions(5)))
            .setCopartitionGroups(
                List.of(
                    new CopartitionGroup()
                        .setSourceTopics(second)
                        .setRepartitionSourceTopics(first)));
    check(
        Kind.TOPOLOGY,
        new TopologyStored(GROUP, new Topology(2, List.of(ours))),
        new StreamsGroupTopologyKey().setGroupId(GROUP),
        new StreamsGroupTopologyValue().setEpoch(2).setSubtopologies(List.of(kafkas)));
  }

  @Test
  void member() {
    var key = new StreamsGroupMemberMetadataKey().setGroupId(GROUP).setMemberId("m");
    var value =
        new StreamsGroupMemberMetadataValue()
            .setInstanceId(null)
            .setRackId(null)
            .setClientId("c")
            .setClientHost("/h")
            .setRebalanceTimeoutMs(9)
            .setTopologyEpoch(2)
            .setProcessId("p");
    check(
        Kind.MEMBER,
        new MemberDescribed(
            GROUP, "m", new StreamsMember(null, null, "c", "/h", 9, 2, "p", null, Map.of())),
        key,
        value);
    check(
        Kind.MEMBER,
        new MemberDescribed(
            GROUP,
            "m",
            new StreamsMember(
                "i",
                "r",
                "c",
                "/h",
                9,
                2,
                "p",
                new StreamsMember.Endpoint("host", 65_535),
                Map.of("k", "v"))),
        key,
        value
            .setInstanceId("i")
            .setRackId("r")
            .setUserEndpoint(
                new StreamsGroupMemberMetadataValue.Endpoint().setHost("host").setPort(65_535))
            .setClientTags(List.of(new KeyValue().setKey("k").setValue("v"))));
  }

  @Test
  void target() {
    var ids = new StreamsGroupTargetAssignmentMemberValue.TaskIds();
    check(
        Kind.MEMBER_TARGET,
        new MemberTargeted(GROUP, "m", new Tasks(Set.of(task(4), task(1)), Set.of(task(2)))),
        new StreamsGroupTargetAssignmentMemberKey().setGroupId(GROUP).setMemberId("m"),
        new StreamsGroupTargetAssignmentMemberValue()
            .setActiveTasks(
                List.of(ids.duplicate().setSubtopologyId("0").setPartitions(List.of(1, 4))))
            .setStandbyTasks(List.of(ids.setSubtopologyId("0").setPartitions(List.of(2)))));
  }

  @ParameterizedTest
  @CsvSource({"STABLE, STABLE", "REVOKING, UNREVOKED_TASKS", "WAITING, UNRELEASED_TASKS"})
  void holdings(Progress progress, MemberState state) {
    var holdings =
        new TaskHoldings(
            7,
            5,
            progress,
            new Tasks(Set.of(task(4), task(1)), Set.of(task(2))),
            new Tasks(Set.of(task(2)), Set.of(task(3))),
            Map.of(task(1), 7, task(4), 2, task(2), 3));
    check(
        Kind.MEMBER_HOLDINGS,
        new MemberHolds(GROUP, "m", holdings),
        new StreamsGroupCurrentMemberAssignmentKey().setGroupId(GROUP).setMemberId("m"),
        new StreamsGroupCurrentMemberAssignmentValue()
            .setMemberEpoch(7)
            .setPreviousMemberEpoch(5)
            .setState(state.value())
            .setActiveTasks(List.of(ids(1, 4).setAssignmentEpochs(List.of(7, 2))))
            .setStandbyTasks(List.of(ids(2)))
            .setActiveTasksPendingRevocation(List.of(ids(2).setAssignmentEpochs(List.of(3))))
            .setStandbyTasksPendingRevocation(List.of(ids(3))));
  }

  private static TaskId task(int partition) {
    return new TaskId("0", partition);
  }

  private static TaskIds ids(Integer... partitions) {
    return new TaskIds().setSubtopologyId("0").setPartitions(List.of(partitions));
  }

  /** Checks a record and its tombstone, in both directions. */
  private void check(
      Kind kind, StreamsGroupRecord record, ApiMessage kafkaKey, ApiMessage kafkaValue) {
    var key = ByteBuffer.wrap(MessageUtil.toCoordinatorTypePrefixedBytes(kafkaKey));
    var value = ByteBuffer.wrap(MessageUtil.toVersionPrefixedBytes((short) 0, kafkaValue));
    var tombstone = new Tombstone(kind, GROUP, kind.isOfMember() ? "m" : "");

    assertThat(codec.encode(record).key())
        .isEqualTo(key.array())
        .isEqualTo(codec.encode(tombstone).key());
    assertThat(codec.encode(record).value()).isEqualTo(value.array());
    assertThat(codec.encode(tombstone).value()).isNull();
    assertThat(codec.decode(key.duplicate(), value)).isEqualTo(record);
    assertThat(codec.decode(key, null)).isEqualTo(tombstone);
  }
}
