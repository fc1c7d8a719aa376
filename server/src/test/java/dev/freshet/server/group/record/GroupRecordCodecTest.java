package dev.freshet.server.group.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupDeleted;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupSettled;
import dev.freshet.server.group.record.GroupRecord.OffsetCommitted;
import dev.freshet.server.group.record.GroupRecord.OffsetDeleted;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.coordinator.group.generated.GroupMetadataKey;
import org.apache.kafka.coordinator.group.generated.GroupMetadataValue;
import org.apache.kafka.coordinator.group.generated.OffsetCommitKey;
import org.apache.kafka.coordinator.group.generated.OffsetCommitValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the codec's bytes with those of Kafka's own record classes. */
final class GroupRecordCodecTest {
  private static final Uuid TOPIC_ID = new Uuid(-7, 9);
  private static final byte[] OFFSET_KEY =
      key(new OffsetCommitKey().setGroup("grüppe").setTopic("orders").setPartition(3));
  private static final byte[] GROUP_KEY = key(new GroupMetadataKey().setGroup("grüppe"));

  private final GroupRecordCodec codec = new GroupRecordCodec();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 63, 64, 9000})
  void anOffset(int metadataLength) {
    String metadata = "é".repeat(metadataLength);
    var kafkas =
        new OffsetCommitValue()
            .setTopicId(TOPIC_ID)
            .setOffset(42)
            .setLeaderEpoch(5)
            .setMetadata(metadata)
            .setCommitTimestamp(1234);
    var offset = new CommittedOffset(TOPIC_ID, 42, 5, metadata, 1234, CommittedOffset.NO_EXPIRY);

    check(new OffsetCommitted("grüppe", "orders", 3, offset), OFFSET_KEY, value(4, kafkas));
  }

  @Test
  void kafkaReadsAnOffsetThatHasItsOwnExpiry() {
    var record = new OffsetCommitted("g", "t", 0, new CommittedOffset(TOPIC_ID, 42, -1, "", 1, 99));
    EncodedRecord encoded = codec.encode(record);

    var bytes = new ByteBufferAccessor(ByteBuffer.wrap(encoded.value()));
    var kafkas = new OffsetCommitValue(bytes, bytes.readShort());

    assertThat(kafkas.offset()).isEqualTo(42);
    assertThat(kafkas.topicId()).isEqualTo(TOPIC_ID);
    assertThat(decode(encoded.key(), encoded.value())).isEqualTo(record);
  }

  @Test
  void aStableGroup() {
    var kafkas = kafkaGroup().setProtocol("range").setLeader("m-null");
    List<StoredMember> members = new ArrayList<>();
    for (String instanceId : Arrays.asList(null, "static")) {
      byte[] metadata = {1, 2};
      byte[] assignment = new byte[300];
      String id = "m-" + instanceId;
      members.add(
          new StoredMember(id, instanceId, "client", "/host", 30, 10, metadata, assignment));
      kafkas
          .members()
          .add(
              new GroupMetadataValue.MemberMetadata()
                  .setMemberId(id)
                  .setGroupInstanceId(instanceId)
                  .setClientId("client")
                  .setClientHost("/host")
                  .setRebalanceTimeout(30)
                  .setSessionTimeout(10)
                  .setSubscription(metadata)
                  .setAssignment(assignment));
    }

    var group = new ClassicGroupSettled("grüppe", "consumer", 7, "range", "m-null", 1234, members);
    check(group, GROUP_KEY, value(3, kafkas));
  }

  @Test
  void anEmptyGroup() {
    var group = new ClassicGroupSettled("grüppe", "consumer", 7, null, null, 1234, List.of());
    check(group, GROUP_KEY, value(3, kafkaGroup().setProtocol(null).setLeader(null)));
  }

  @Test
  void tombstones() {
    check(new OffsetDeleted("grüppe", "orders", 3), OFFSET_KEY, null);
    check(new ClassicGroupDeleted("grüppe"), GROUP_KEY, null);
  }

  @Test
  void skipsAnUnknownTypeButNotAnUnknownVersion() {
    assertThat(decode(new byte[] {0, 99}, new byte[9])).isNull();
    assertThatThrownBy(() -> decode(OFFSET_KEY, new byte[] {0, 5}))
        .hasMessageContaining("version 5");
  }

  private void check(GroupRecord record, byte[] key, byte[] value) {
    assertThat(codec.encode(record).key()).isEqualTo(key);
    assertThat(codec.encode(record).value()).isEqualTo(value);
    assertThat(decode(key, value))
        .hasSameClassAs(record)
        .usingRecursiveComparison()
        .isEqualTo(record);
  }

  private GroupRecord decode(byte[] key, byte[] value) {
    return codec.decode(ByteBuffer.wrap(key), value == null ? null : ByteBuffer.wrap(value));
  }

  private static GroupMetadataValue kafkaGroup() {
    return new GroupMetadataValue()
        .setProtocolType("consumer")
        .setGeneration(7)
        .setCurrentStateTimestamp(1234);
  }

  private static byte[] key(ApiMessage key) {
    return MessageUtil.toCoordinatorTypePrefixedBytes(key);
  }

  private static byte[] value(int version, ApiMessage value) {
    return MessageUtil.toVersionPrefixedBytes((short) version, value);
  }
}
