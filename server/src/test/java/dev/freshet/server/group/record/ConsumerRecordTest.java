package dev.freshet.server.group.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpochDeleted;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberHolds;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpochDeleted;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupCurrentMemberAssignmentKey;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupCurrentMemberAssignmentValue;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupCurrentMemberAssignmentValue.TopicPartitions;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupMemberMetadataKey;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupMemberMetadataValue;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupMemberMetadataValue.ClassicMemberMetadata;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupMemberMetadataValue.ClassicProtocol;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupMetadataKey;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupMetadataValue;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupTargetAssignmentMemberKey;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupTargetAssignmentMemberValue;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupTargetAssignmentMemberValue.TopicPartition;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupTargetAssignmentMetadataKey;
import org.apache.kafka.coordinator.group.generated.ConsumerGroupTargetAssignmentMetadataValue;
import org.apache.kafka.coordinator.group.modern.MemberState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the bytes of consumer groups' records with those of Kafka's own record classes. */
final class ConsumerRecordTest {
  private static final String GROUP = "grüppe";
  private static final Uuid FIRST = new Uuid(-7, 9);
  private static final Uuid SECOND = new Uuid(3, 1);

  private final GroupRecordCodec codec = new GroupRecordCodec();

  @ParameterizedTest
  @ValueSource(longs = {0, -5})
  void theEpochs(long tagged) {
    var groupKey = new ConsumerGroupMetadataKey().setGroupId(GROUP);
    check(
        new GroupEpoch(GROUP, 7, tagged),
        groupKey,
        new ConsumerGroupMetadataValue().setEpoch(7).setMetadataHash(tagged));
    check(new GroupEpochDeleted(GROUP), groupKey, null);

    var targetKey = new ConsumerGroupTargetAssignmentMetadataKey().setGroupId(GROUP);
    check(
        new TargetEpoch(GROUP, 7, tagged),
        targetKey,
        new ConsumerGroupTargetAssignmentMetadataValue()
            .setAssignmentEpoch(7)
            .setAssignmentTimestamp(tagged));
    check(new TargetEpochDeleted(GROUP), targetKey, null);
  }

  @Test
  void membersOfBothProtocols() {
    var key = new ConsumerGroupMemberMetadataKey().setGroupId(GROUP).setMemberId("m");
    var kafkas =
        new ConsumerGroupMemberMetadataValue()
            .setClientId("c")
            .setClientHost("/h")
            .setSubscribedTopicNames(List.of("a", "b"))
            .setRebalanceTimeoutMs(30);
    check(
        new MemberDescribed(
            GROUP,
            "m",
            new MemberMetadata("i", "r", "c", "/h", Set.of("b", "a"), "é.*", 30, "range", null)),
        key,
        kafkas
            .setInstanceId("i")
            .setRackId("r")
            .setSubscribedTopicRegex("é.*")
            .setServerAssignor("range"));

    var classic = new ClassicMemberMetadata().setSessionTimeoutMs(10);
    Map<String, byte[]> protocols = new LinkedHashMap<>();
    for (String name : List.of("sticky", "range")) {
      protocols.put(name, new byte[200]);
      classic
          .supportedProtocols()
          .add(new ClassicProtocol().setName(name).setMetadata(new byte[200]));
    }
    check(
        new MemberDescribed(
            GROUP,
            "m",
            new MemberMetadata(
                null,
                null,
                "c",
                "/h",
                Set.of("a", "b"),
                "",
                30,
                null,
                new MemberMetadata.Classic(10, protocols))),
        key,
        kafkas
            .setInstanceId(null)
            .setRackId(null)
            .setSubscribedTopicRegex("")
            .setServerAssignor(null)
            .setClassicMemberMetadata(classic));
    check(new MemberDescribed(GROUP, "m", null), key, null);
  }

  @Test
  void aTarget() {
    var key = new ConsumerGroupTargetAssignmentMemberKey().setGroupId(GROUP).setMemberId("m");
    check(
        new MemberTargeted(
            GROUP,
            "m",
            Set.of(
                new PartitionId(SECOND, 0), new PartitionId(FIRST, 4), new PartitionId(FIRST, 1))),
        key,
        new ConsumerGroupTargetAssignmentMemberValue()
            .setTopicPartitions(
                List.of(
                    new TopicPartition().setTopicId(FIRST).setPartitions(List.of(1, 4)),
                    new TopicPartition().setTopicId(SECOND).setPartitions(List.of(0)))));
    check(new MemberTargeted(GROUP, "m", null), key, null);
  }

  @ParameterizedTest
  @CsvSource({"STABLE, STABLE", "REVOKING, UNREVOKED_PARTITIONS", "WAITING, UNRELEASED_PARTITIONS"})
  void holdings(Holdings.Progress progress, MemberState state) {
    var key = new ConsumerGroupCurrentMemberAssignmentKey().setGroupId(GROUP).setMemberId("m");
    var holdings =
        new Holdings(
            7,
            5,
            progress,
            Map.of(new PartitionId(FIRST, 4), 2, new PartitionId(FIRST, 1), 7),
            Map.of(new PartitionId(SECOND, 0), 3));
    check(
        new MemberHolds(GROUP, "m", holdings),
        key,
        new ConsumerGroupCurrentMemberAssignmentValue()
            .setMemberEpoch(7)
            .setPreviousMemberEpoch(5)
            .setState(state.value())
            .setAssignedPartitions(
                List.of(
                    new TopicPartitions()
                        .setTopicId(FIRST)
                        .setPartitions(List.of(1, 4))
                        .setAssignmentEpochs(List.of(7, 2))))
            .setPartitionsPendingRevocation(
                List.of(
                    new TopicPartitions()
                        .setTopicId(SECOND)
                        .setPartitions(List.of(0))
                        .setAssignmentEpochs(List.of(3)))));
    check(new MemberHolds(GROUP, "m", null), key, null);
  }

  private void check(ConsumerGroupRecord record, ApiMessage kafkaKey, ApiMessage kafkaValue) {
    byte[] key = MessageUtil.toCoordinatorTypePrefixedBytes(kafkaKey);
    byte[] value =
        kafkaValue == null ? null : MessageUtil.toVersionPrefixedBytes((short) 0, kafkaValue);

    assertThat(codec.encode(record).key()).isEqualTo(key);
    assertThat(codec.encode(record).value()).isEqualTo(value);
    assertThat(record.isTombstone()).isEqualTo(value == null);
    assertThat(codec.decode(ByteBuffer.wrap(key), value == null ? null : ByteBuffer.wrap(value)))
        .hasSameClassAs(record)
        .usingRecursiveComparison()
        .isEqualTo(record);
  }
}
