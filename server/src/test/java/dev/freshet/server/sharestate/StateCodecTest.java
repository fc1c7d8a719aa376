package dev.freshet.server.sharestate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.sharestate.StateRecord.Deleted;
import dev.freshet.server.sharestate.StateRecord.Snapshot;
import dev.freshet.server.sharestate.StateRecord.Update;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.coordinator.share.generated.ShareSnapshotKey;
import org.apache.kafka.coordinator.share.generated.ShareSnapshotValue;
import org.apache.kafka.coordinator.share.generated.ShareUpdateKey;
import org.apache.kafka.coordinator.share.generated.ShareUpdateValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the bytes of share states with those of Kafka's own record classes. */
final class StateCodecTest {
  private static final SharePartitionKey KEY = new SharePartitionKey("grü:ppe", new Uuid(-7, 9), 3);
  private static final List<StateBatch> BATCHES =
      List.of(new StateBatch(10, 19, DeliveryState.ARCHIVED, 5));
  private static final ApiMessage SNAPSHOT_KEY =
      new ShareSnapshotKey().setGroupId(KEY.groupId()).setTopicId(KEY.topicId()).setPartition(3);

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 10})
  void aSnapshotAndItsTombstone(int count) {
    var batch = new ShareSnapshotValue.StateBatch().setFirstOffset(10).setLastOffset(19);
    var kafkas =
        new ShareSnapshotValue()
            .setSnapshotEpoch(1)
            .setStateEpoch(2)
            .setLeaderEpoch(4)
            .setStartOffset(8)
            .setDeliveryCompleteCount(count)
            .setCreateTimestamp(100)
            .setWriteTimestamp(200)
            .setStateBatches(List.of(batch.setDeliveryState((byte) 4).setDeliveryCount((short) 5)));

    check(
        new Snapshot(KEY, 1, 2, 4, 8, count, 100, 200, BATCHES),
        SNAPSHOT_KEY,
        MessageUtil.toVersionPrefixedBytes((short) 0, kafkas));
    check(new Deleted(KEY), SNAPSHOT_KEY, null);
  }

  @Test
  void anUpdate() {
    var batch = new ShareUpdateValue.StateBatch().setFirstOffset(10).setLastOffset(19);
    var kafkas =
        new ShareUpdateValue()
            .setSnapshotEpoch(1)
            .setLeaderEpoch(4)
            .setStartOffset(8)
            .setDeliveryCompleteCount(10)
            .setStateBatches(List.of(batch.setDeliveryState((byte) 4).setDeliveryCount((short) 5)));

    check(
        new Update(KEY, 1, 4, 8, 10, BATCHES),
        new ShareUpdateKey().setGroupId(KEY.groupId()).setTopicId(KEY.topicId()).setPartition(3),
        MessageUtil.toVersionPrefixedBytes((short) 0, kafkas));
  }

  @Test
  void theTextThatPlacesAStateIsKafkas() {
    assertThat(KEY.coordinatorKey()).isEqualTo("grü:ppe:__________kAAAAAAAAACQ:3");
    assertThat(SharePartitionKey.parse(KEY.coordinatorKey())).isEqualTo(KEY);
  }

  private static void check(StateRecord record, ApiMessage kafkasKey, byte[] value) {
    var codec = new StateCodec();
    byte[] key = MessageUtil.toCoordinatorTypePrefixedBytes(kafkasKey);

    assertThat(codec.encode(record))
        .usingRecursiveComparison()
        .isEqualTo(new EncodedRecord(key, value));
    assertThat(codec.decode(ByteBuffer.wrap(key), value == null ? null : ByteBuffer.wrap(value)))
        .isEqualTo(record);
  }
}
