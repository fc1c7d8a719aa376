package dev.freshet.server.group.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.ShareGroupRecord.Assigned;
import dev.freshet.server.group.record.ShareGroupRecord.Profile;
import dev.freshet.server.group.record.ShareGroupRecord.ShareEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTargetEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTopics;
import dev.freshet.server.group.record.ShareGroupRecord.SharerAssigned;
import dev.freshet.server.group.record.ShareGroupRecord.SharerDescribed;
import dev.freshet.server.group.record.ShareGroupRecord.SharerTargeted;
import dev.freshet.server.group.record.ShareGroupRecord.TopicStates;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.coordinator.group.generated.ShareGroupCurrentMemberAssignmentKey;
import org.apache.kafka.coordinator.group.generated.ShareGroupCurrentMemberAssignmentValue;
import org.apache.kafka.coordinator.group.generated.ShareGroupMemberMetadataKey;
import org.apache.kafka.coordinator.group.generated.ShareGroupMemberMetadataValue;
import org.apache.kafka.coordinator.group.generated.ShareGroupMetadataKey;
import org.apache.kafka.coordinator.group.generated.ShareGroupMetadataValue;
import org.apache.kafka.coordinator.group.generated.ShareGroupStatePartitionMetadataKey;
import org.apache.kafka.coordinator.group.generated.ShareGroupStatePartitionMetadataValue;
import org.apache.kafka.coordinator.group.generated.ShareGroupStatePartitionMetadataValue.TopicInfo;
import org.apache.kafka.coordinator.group.generated.ShareGroupStatePartitionMetadataValue.TopicPartitionsInfo;
import org.apache.kafka.coordinator.group.generated.ShareGroupTargetAssignmentMemberKey;
import org.apache.kafka.coordinator.group.generated.ShareGroupTargetAssignmentMemberValue;
import org.apache.kafka.coordinator.group.generated.ShareGroupTargetAssignmentMetadataKey;
import org.apache.kafka.coordinator.group.generated.ShareGroupTargetAssignmentMetadataValue;
import org.junit.jupiter.api.Test;

/** Compares the bytes of share groups' records with those of Kafka's own record classes. */
final class ShareRecordTest {
  private static final String ID = "grüppe";
  private static final Uuid TOPIC = new Uuid(-7, 9);
  private static final Set<PartitionId> PARTITIONS =
      Set.of(new PartitionId(TOPIC, 1), new PartitionId(TOPIC, 4));

  @Test
  void theEpochs() {
    check(
        new ShareEpoch(ID, 7, -5),
        new ShareEpoch(ID, null, 0),
        new ShareGroupMetadataKey().setGroupId(ID),
        new ShareGroupMetadataValue().setEpoch(7).setMetadataHash(-5));
    check(
        new ShareTargetEpoch(ID, 7, 99),
        new ShareTargetEpoch(ID, null, 0),
        new ShareGroupTargetAssignmentMetadataKey().setGroupId(ID),
        new ShareGroupTargetAssignmentMetadataValue()
            .setAssignmentEpoch(7)
            .setAssignmentTimestamp(99));
  }

  @Test
  void aMember() {
    check(
        new SharerDescribed(ID, "m", new Profile(null, "c", "/h", Set.of("b", "a"))),
        new SharerDescribed(ID, "m", null),
        new ShareGroupMemberMetadataKey().setGroupId(ID).setMemberId("m"),
        new ShareGroupMemberMetadataValue()
            .setRackId(null)
            .setClientId("c")
            .setClientHost("/h")
            .setSubscribedTopicNames(List.of("a", "b")));
    var target = new ShareGroupTargetAssignmentMemberValue.TopicPartition().setTopicId(TOPIC);
    check(
        new SharerTargeted(ID, "m", PARTITIONS),
        new SharerTargeted(ID, "m", null),
        new ShareGroupTargetAssignmentMemberKey().setGroupId(ID).setMemberId("m"),
        new ShareGroupTargetAssignmentMemberValue()
            .setTopicPartitions(List.of(target.setPartitions(List.of(1, 4)))));
    var assigned = new ShareGroupCurrentMemberAssignmentValue.TopicPartitions().setTopicId(TOPIC);
    check(
        new SharerAssigned(ID, "m", new Assigned(7, 5, PARTITIONS)),
        new SharerAssigned(ID, "m", null),
        new ShareGroupCurrentMemberAssignmentKey().setGroupId(ID).setMemberId("m"),
        new ShareGroupCurrentMemberAssignmentValue()
            .setMemberEpoch(7)
            .setPreviousMemberEpoch(5)
            .setAssignedPartitions(List.of(assigned.setPartitions(List.of(1, 4)))));
  }

  @Test
  void whereTheGroupHasState() {
    var topics =
        Map.of(
            TOPIC,
            new TopicStates("grown", Set.of(2), Set.of(0, 1), false),
            Uuid.ONE_UUID,
            new TopicStates("going", Set.of(), Set.of(), true));
    var grown = new TopicPartitionsInfo().setTopicId(TOPIC).setTopicName("grown");

    check(
        new ShareTopics(ID, topics),
        new ShareTopics(ID, null),
        new ShareGroupStatePartitionMetadataKey().setGroupId(ID),
        new ShareGroupStatePartitionMetadataValue()
            .setInitializingTopics(List.of(grown.duplicate().setPartitions(List.of(2))))
            .setInitializedTopics(List.of(grown.setPartitions(List.of(0, 1))))
            .setDeletingTopics(
                List.of(new TopicInfo().setTopicId(Uuid.ONE_UUID).setTopicName("going"))));
  }

  private static void check(
      GroupRecord record, GroupRecord tombstone, ApiMessage kafkasKey, ApiMessage kafkasValue) {
    var codec = new GroupRecordCodec();
    byte[] key = MessageUtil.toCoordinatorTypePrefixedBytes(kafkasKey);
    byte[] value = MessageUtil.toVersionPrefixedBytes((short) 0, kafkasValue);

    assertThat(codec.encode(record)).extracting("key", "value").containsExactly(key, value);
    assertThat(codec.encode(tombstone)).extracting("key", "value").containsExactly(key, null);
    assertThat(codec.decode(ByteBuffer.wrap(key), ByteBuffer.wrap(value))).isEqualTo(record);
    assertThat(codec.decode(ByteBuffer.wrap(key), null)).isEqualTo(tombstone);
  }
}
