package dev.freshet.compat.groups;

import static org.apache.kafka.common.protocol.Errors.GROUP_ID_NOT_FOUND;
import static org.apache.kafka.common.protocol.Errors.GROUP_SUBSCRIBED_TO_TOPIC;
import static org.apache.kafka.common.protocol.Errors.ILLEGAL_GENERATION;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.NON_EMPTY_GROUP;
import static org.apache.kafka.common.protocol.Errors.OFFSET_METADATA_TOO_LARGE;
import static org.apache.kafka.common.protocol.Errors.REBALANCE_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_SERVER_ERROR;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_TOPIC_ID;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** OffsetCommit, OffsetFetch and OffsetDelete. */
final class OffsetsTest extends OneGroup {
  private static Topic topic;

  @BeforeAll
  static void createTopic(BrokerProcess broker) {
    topic = broker.createTopic(2);
  }

  static IntStream commitVersions() {
    return Versions.of(ApiKeys.OFFSET_COMMIT);
  }

  static IntStream fetchVersions() {
    return Versions.of(ApiKeys.OFFSET_FETCH);
  }

  @ParameterizedTest
  @MethodSource("commitVersions")
  void aCommitKeepsLeaderEpochAndMetadata(int version) {
    var request = group.commitRequest(topic, 42, 0, 1, 2, -1);
    partition(request, 0).setCommittedLeaderEpoch(7).setCommittedMetadata("größe");
    partition(request, 1).setCommittedMetadata(null);

    assertThat(group.commit(request, version))
        .containsExactlyInAnyOrder(
            NONE, NONE, UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_TOPIC_OR_PARTITION);

    assertThat(rows(group.fetch(9, null)))
        .containsExactlyInAnyOrder(
            tuple(0, 42L, version >= 6 ? 7 : -1, "größe", NONE), tuple(1, 42L, -1, "", NONE));
  }

  @ParameterizedTest
  @MethodSource("commitVersions")
  void aCommitToAnUnknownTopicOrGenerationCreatesNoGroup(int version) {
    var unknown = new Topic(Names.unique("missing"), Uuid.randomUuid());
    assertThat(group.commit(group.commitRequest(unknown, 1, 0), version))
        .containsExactly(version >= 10 ? UNKNOWN_TOPIC_ID : UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(
            group.commit(group.commitRequest(topic, 1, 0).setGenerationIdOrMemberEpoch(1), version))
        .containsExactly(version >= 9 ? GROUP_ID_NOT_FOUND : ILLEGAL_GENERATION);

    assertThat(group.state()).isEqualTo("Dead");
  }

  @ParameterizedTest
  @MethodSource("fetchVersions")
  void aFetchListsEveryPartitionAskedFor(int version) {
    assertThat(rows(group.fetch(version, topic, 0))).containsExactly(tuple(0, -1L, -1, "", NONE));
    var request = group.commitRequest(topic, 42, 1);
    partition(request, 0).setCommittedLeaderEpoch(7).setCommittedMetadata("note");
    group.commit(request, 9);
    Tuple committed = tuple(1, 42L, version >= 5 ? 7 : -1, "note", NONE);

    assertThat(rows(group.fetch(version, topic, 9, 1, 0)))
        .containsExactly(tuple(9, -1L, -1, "", NONE), committed, tuple(0, -1L, -1, "", NONE));
    assertThat(rows(group.fetch(version, new Topic("missing", Uuid.randomUuid()), 0)))
        .containsExactly(tuple(0, -1L, -1, "", version >= 10 ? UNKNOWN_TOPIC_ID : NONE));
    if (version >= 2) {
      OffsetFetchResponseGroup all = group.fetch(version, null);
      assertThat(rows(all)).containsExactly(committed);
      assertThat(all.topics())
          .extracting(version >= 10 ? "topicId" : "name")
          .containsExactly(version >= 10 ? topic.id() : topic.name());
    }
  }

  @Test
  void oneFetchServesManyGroups() {
    try (var other = new RawGroup(broker)) {
      group.commit(topic, 1);
      other.commit(topic, 2);
      var request = new OffsetFetchRequestData().setRequireStable(true);
      for (String id : List.of(group.id, other.id)) {
        request.groups().add(new OffsetFetchRequestGroup().setGroupId(id).setTopics(null));
      }

      OffsetFetchResponseData answer = group.call(request, 9);

      assertThat(answer.groups())
          .extracting(
              each -> each.groupId(),
              each -> each.topics().get(0).partitions().get(0).committedOffset())
          .containsExactlyInAnyOrder(tuple(group.id, 1L), tuple(other.id, 2L));
    }
  }

  @Test
  void theEmptyGroupIdHoldsOffsets() {
    var request = group.commitRequest(topic, 5, 0).setGroupId("");
    Eventually.holds(() -> assertThat(group.commit(request, 9)).containsExactly(NONE));
  }

  @Test
  void metadataOverTheLimitCostsOnlyItsPartition() {
    var request = group.commitRequest(topic, 1, 0, 1);
    partition(request, 0).setCommittedMetadata("x".repeat(4096));
    partition(request, 1).setCommittedMetadata("x".repeat(4097));

    assertThat(group.commit(request, 9)).containsExactly(NONE, OFFSET_METADATA_TOO_LARGE);
    assertThat(rows(group.fetch(9, null))).hasSize(1);
  }

  @Test
  void aCommitOverTheLimitOfABatchIsRefusedAndTheGroupGoesOn() {
    RawMember member = group.settle(group.newMember());
    var request =
        group
            .commitRequest(topic, 1, new int[300])
            .setMemberId(member.id)
            .setGenerationIdOrMemberEpoch(1);
    request
        .topics()
        .get(0)
        .partitions()
        .forEach(each -> each.setCommittedMetadata("x".repeat(4000)));

    assertThat(group.commit(request, 9)).containsOnly(UNKNOWN_SERVER_ERROR);

    assertThat(group.committed(topic)).isEqualTo(-1);
    assertThat(member.commit(topic, 2)).isEqualTo(NONE);
  }

  @Test
  void membersCommitWhileJoinsAreCollectedButNotWhileTheyAwaitTheAssignment() {
    RawMember member = group.settle(group.newMember());
    group.newMember().sendJoin();
    group.awaitState("PreparingRebalance");
    assertThat(member.commit(topic, 1)).isEqualTo(NONE);

    member.join();
    assertThat(member.commit(topic, 2)).isEqualTo(REBALANCE_IN_PROGRESS);
    member.generation--;
    assertThat(member.commit(topic, 3)).isEqualTo(ILLEGAL_GENERATION);

    assertThat(group.committed(topic)).isOne();
  }

  @Test
  void anOutsiderCommitsOnlyWhileTheGroupIsEmpty() {
    assertThat(group.commit(topic, 1)).isEqualTo(NONE);
    RawMember member = group.settle(group.newMember());
    assertThat(group.commit(topic, 2)).isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(group.committed(topic)).isOne();

    member.leave(5);

    assertThat(member.commit(topic, 3)).isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(group.commit(topic, 4)).isEqualTo(NONE);
  }

  @Test
  void pipelinedCommitsTakeEffectInOrder() {
    try (var client = broker.connect()) {
      for (int offset = 1; offset <= 200; offset++) {
        client.send(group.commitRequest(topic, offset, 0), 9);
      }
      for (int offset = 1; offset <= 200; offset++) {
        OffsetCommitResponseData answer = client.receive();
        assertError(answer.topics().get(0).partitions().get(0).errorCode(), NONE);
      }
    }
    assertThat(group.committed(topic)).isEqualTo(200);
  }

  @Test
  void offsetsGoWithTheirTopic() throws Exception {
    Topic doomed = broker.createTopic(1);
    group.commit(doomed, 1);
    group.commit(topic, 2);

    try (var admin = broker.admin()) {
      admin.deleteTopics(List.of(doomed.name())).all().get();
    }

    Eventually.holds(() -> assertThat(group.committed(doomed)).isEqualTo(-1));
    assertThat(group.committed(broker.createTopic(doomed.name(), 1, Map.of()))).isEqualTo(-1);
    assertThat(group.committed(topic)).isEqualTo(2);
  }

  @Test
  void deletingOffsetsSparesTheTopicsThatMembersRead() {
    Topic unread = broker.createTopic(1);
    assertError(deleteOffsets(topic, 0).errorCode(), GROUP_ID_NOT_FOUND);
    RawMember member = group.settle(group.newMember().subscribedTo(topic));
    member.commit(topic, 1);
    member.commit(unread, 1);

    assertThat(deleteOffset(topic, 0)).isEqualTo(GROUP_SUBSCRIBED_TO_TOPIC);
    assertThat(deleteOffset(unread, 1)).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(deleteOffset(unread, 0)).isEqualTo(NONE);
    assertThat(List.of(group.committed(topic), group.committed(unread))).containsExactly(1L, -1L);

    member.leave(5);
    assertThat(deleteOffset(topic, 0)).isEqualTo(NONE);
    assertThat(group.committed(topic)).isEqualTo(-1);
  }

  @Test
  void membersWhoseSubscriptionsAreUnknownKeepAllOffsets() {
    RawMember unreadable = group.settle(group.newMember());
    assertThat(deleteOffset(topic, 0)).isEqualTo(GROUP_SUBSCRIBED_TO_TOPIC);
    unreadable.leave(5);

    RawMember worker = group.newMember();
    worker.protocolType = "connect";
    group.settle(worker);
    assertError(deleteOffsets(topic, 0).errorCode(), NON_EMPTY_GROUP);
  }

  /** The answer is not decoded: Kafka's message classes would take minutes over it. */
  @Test
  @FreshetOnly
  void theDeletionOfManyOffsetsIsAnsweredInLinearTime() {
    int count = 500_000;
    group.commit(topic, 1);
    var asked = new OffsetDeleteRequestTopic().setName(topic.name());
    for (int index = 0; index < count; index++) {
      asked.partitions().add(new OffsetDeleteRequestPartition().setPartitionIndex(index));
    }
    var request = new OffsetDeleteRequestData().setGroupId(group.id);
    request.topics().add(asked);

    try (var client = broker.connect()) {
      client.send(request, 0);

      assertThat(client.readFrame().remaining()).isGreaterThan(6 * count);
    }
  }

  private Errors deleteOffset(Topic of, int partition) {
    OffsetDeleteResponseData answer = deleteOffsets(of, partition);
    assertError(answer.errorCode(), NONE);
    return Errors.forCode(answer.topics().find(of.name()).partitions().find(partition).errorCode());
  }

  private OffsetDeleteResponseData deleteOffsets(Topic of, int partition) {
    var asked = new OffsetDeleteRequestTopic().setName(of.name());
    asked.partitions().add(new OffsetDeleteRequestPartition().setPartitionIndex(partition));
    var request = new OffsetDeleteRequestData().setGroupId(group.id);
    request.topics().add(asked);
    return group.call(request, 0);
  }

  private static OffsetCommitRequestPartition partition(
      OffsetCommitRequestData request, int position) {
    return request.topics().get(0).partitions().get(position);
  }

  private static List<Tuple> rows(OffsetFetchResponseGroup answer) {
    assertError(answer.errorCode(), NONE);
    return answer.topics().stream()
        .flatMap(each -> each.partitions().stream())
        .map(
            row ->
                tuple(
                    row.partitionIndex(),
                    row.committedOffset(),
                    row.committedLeaderEpoch(),
                    row.metadata(),
                    Errors.forCode(row.errorCode())))
        .toList();
  }
}
