package dev.freshet.compat.groups;

import static org.apache.kafka.common.protocol.Errors.GROUP_ID_NOT_FOUND;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.NON_EMPTY_GROUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** ListGroups, DescribeGroups and DeleteGroups. */
final class GroupAdminTest extends OneGroup {
  static IntStream listVersions() {
    return Versions.of(ApiKeys.LIST_GROUPS);
  }

  static IntStream describeVersions() {
    return Versions.of(ApiKeys.DESCRIBE_GROUPS);
  }

  static IntStream deleteVersions() {
    return Versions.of(ApiKeys.DELETE_GROUPS);
  }

  @ParameterizedTest
  @MethodSource("listVersions")
  void listsAGroup(int version) {
    group.settle(group.newMember());

    assertThat(list(new ListGroupsRequestData(), version))
        .extracting("protocolType", "groupState", "groupType")
        .containsExactly(
            tuple("consumer", version >= 4 ? "Stable" : "", version >= 5 ? "classic" : ""));
  }

  @Test
  void filtersByStateAndTypeInAnyCase() {
    group.commit(broker.createTopic(1), 1);

    assertThat(list(List.of("Stable", "EMPTY"), List.of("Classic")))
        .extracting("protocolType", "groupState", "groupType")
        .containsExactly(tuple("", "Empty", "classic"));
    assertThat(list(List.of("Stable", "nonsense"), List.of())).isEmpty();
    assertThat(list(List.of("Empty"), List.of("consumer", "nonsense"))).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("describeVersions")
  void describesAStableGroup(int version) {
    RawMember member = group.settle(group.newMember().instance("instance"));

    DescribedGroup described = group.describe(version);

    assertThat(described)
        .extracting(
            "errorCode", "groupState", "protocolType", "protocolData", "authorizedOperations")
        .containsExactly((short) 0, "Stable", "consumer", "range", Integer.MIN_VALUE);
    assertThat(described.members())
        .containsExactly(
            new DescribedGroupMember()
                .setMemberId(member.id)
                .setGroupInstanceId(version >= 4 ? "instance" : null)
                .setClientId("raw")
                .setClientHost("/" + BrokerProcess.HOST)
                .setMemberMetadata(member.metadata)
                .setMemberAssignment(member.idBytes()));
  }

  @ParameterizedTest
  @MethodSource("describeVersions")
  void describesAMissingGroupAsDead(int version) {
    DescribedGroup described = group.describe(version);

    assertThat(described.groupState()).isEqualTo("Dead");
    assertError(described.errorCode(), version >= 6 ? GROUP_ID_NOT_FOUND : NONE);
    assertThat(described.errorMessage())
        .isEqualTo(version >= 6 ? "Group " + group.id + " not found." : null);
  }

  @Test
  @FreshetOnly
  void describesAMissingGroupWithTheLongestId() {
    var request = new DescribeGroupsRequestData().setGroups(List.of("x".repeat(Short.MAX_VALUE)));
    assertError(
        group.<DescribeGroupsResponseData>call(request, 6).groups().get(0).errorCode(),
        GROUP_ID_NOT_FOUND);
  }

  @Test
  void aRebalancingGroupShowsItsMembersWithTheirLastAssignmentButNoMetadata() {
    RawMember leader = group.newMember();
    group.joinBoth(leader, group.newMember());

    DescribedGroup described = group.describe(6);

    assertThat(described.groupState()).isEqualTo("CompletingRebalance");
    assertThat(described.protocolData()).isEmpty();
    assertThat(described.members())
        .hasSize(2)
        .extracting("memberMetadata", "memberAssignment")
        .containsOnly(tuple(new byte[0], leader.idBytes()), tuple(new byte[0], new byte[0]));
  }

  @ParameterizedTest
  @MethodSource("deleteVersions")
  void deletesOnlyAnEmptyGroupAndItsOffsetsWithIt(int version) {
    Topic topic = broker.createTopic(1);
    assertThat(group.delete(version)).isEqualTo(GROUP_ID_NOT_FOUND);
    RawMember member = group.settle(group.newMember());
    member.commit(topic, 1);
    assertThat(group.delete(version)).isEqualTo(NON_EMPTY_GROUP);
    member.leave(5);

    assertThat(group.delete(version)).isEqualTo(NONE);

    assertThat(group.state()).isEqualTo("Dead");
    assertThat(group.committed(topic)).isEqualTo(-1);
    assertThat(group.newMember().join().generationId()).isOne();
  }

  @Test
  void theAdminClientDescribesAConsumerGroupOrFindsItMissing() throws Exception {
    Topic topic = broker.createTopic(1);
    var options = new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true);
    try (var admin = broker.admin()) {
      assertThatThrownBy(() -> admin.describeConsumerGroups(List.of(group.id)).all().get())
          .hasCauseInstanceOf(GroupIdNotFoundException.class);
      admin
          .alterConsumerGroupOffsets(group.id, Map.of(topic.partition(0), new OffsetAndMetadata(3)))
          .all()
          .get();

      var described =
          admin.describeConsumerGroups(List.of(group.id), options).all().get().get(group.id);

      assertThat(described.isSimpleConsumerGroup()).isTrue();
      assertThat(described.groupState()).isEqualTo(GroupState.EMPTY);
      assertThat(described.authorizedOperations())
          .extracting(Enum::name)
          .containsOnly("READ", "DELETE", "DESCRIBE", "DESCRIBE_CONFIGS", "ALTER_CONFIGS");
      assertThat(admin.listConsumerGroupOffsets(group.id).partitionsToOffsetAndMetadata().get())
          .isEqualTo(Map.of(topic.partition(0), new OffsetAndMetadata(3)));
      assertThat(admin.listGroups().all().get())
          .extracting(each -> each.groupId())
          .contains(group.id);
    }
  }

  @Test
  @Differs("repeated-groups")
  void whatARequestNamesTwiceIsAnsweredOnce() {
    Topic topic = broker.createTopic(1);
    group.commit(topic, 1);
    var describe = new DescribeGroupsRequestData().setGroups(List.of(group.id, group.id));
    var all = new OffsetFetchRequestGroup().setGroupId(group.id).setTopics(null);
    var fetch = new OffsetFetchRequestData().setGroups(List.of(all, all));

    assertThat(
            List.of(
                group.<DescribeGroupsResponseData>call(describe, 6).groups().size(),
                group.<OffsetFetchResponseData>call(fetch, 9).groups().size(),
                group.fetch(9, topic, 0, 0).topics().get(0).partitions().size()))
        .containsOnly(1);
  }

  private List<ListedGroup> list(List<String> states, List<String> types) {
    return list(new ListGroupsRequestData().setStatesFilter(states).setTypesFilter(types), 5);
  }

  /** This test's group, if it is listed. Kafka may still be loading other groups' partitions. */
  private List<ListedGroup> list(ListGroupsRequestData request, int version) {
    Eventually.holds(
        () -> assertError(group.<ListGroupsResponseData>call(request, version).errorCode(), NONE));
    return group.<ListGroupsResponseData>call(request, version).groups().stream()
        .filter(listed -> listed.groupId().equals(group.id))
        .toList();
  }
}
