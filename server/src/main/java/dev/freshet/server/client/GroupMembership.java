package dev.freshet.server.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * A seat in a classic group, with the range assignor, so that it can sit beside any stock consumer
 * on its defaults. It heartbeats only when told to. One thread owns it.
 */
public final class GroupMembership {
  private static final String PROTOCOL_TYPE = "consumer";
  private static final String ASSIGNOR = "range";
  private static final int SESSION_TIMEOUT_MS = 45_000;
  private static final Duration REBALANCE_TIMEOUT = Duration.ofMinutes(5);

  private final ClusterClient client;
  private final String groupId;
  private String memberId = "";
  private int generation = -1;

  public GroupMembership(ClusterClient client, String groupId) {
    this.client = client;
    this.groupId = groupId;
  }

  /** Joins, or joins again, and returns this member's share of the partitions. */
  public List<NamedPartition> join(Collection<String> topics) throws RequestFailure {
    while (true) {
      try {
        return client.retrying(() -> joinOnce(client.coordinatorOf(groupId), topics));
      } catch (RequestFailure e) {
        noteRebalance(e);
      }
    }
  }

  private List<NamedPartition> joinOnce(BrokerAddress coordinator, Collection<String> topics)
      throws RequestFailure {
    var join =
        new JoinGroupRequestData()
            .setGroupId(groupId)
            .setMemberId(memberId)
            .setSessionTimeoutMs(SESSION_TIMEOUT_MS)
            .setRebalanceTimeoutMs((int) REBALANCE_TIMEOUT.toMillis())
            .setProtocolType(PROTOCOL_TYPE);
    join.protocols()
        .add(
            new JoinGroupRequestProtocol()
                .setName(ASSIGNOR)
                .setMetadata(ConsumerBytes.subscription(topics)));
    var joined = askAndWait(coordinator, join, 7, new JoinGroupResponseData());
    if (!joined.memberId().isEmpty()) {
      memberId = joined.memberId();
    }
    check(joined.errorCode());
    generation = joined.generationId();

    var sync =
        new SyncGroupRequestData()
            .setGroupId(groupId)
            .setMemberId(memberId)
            .setGenerationId(generation)
            .setProtocolType(PROTOCOL_TYPE)
            .setProtocolName(ASSIGNOR)
            .setAssignments(
                joined.leader().equals(memberId) ? assign(joined.members()) : List.of());
    var synced = askAndWait(coordinator, sync, 5, new SyncGroupResponseData());
    check(synced.errorCode());
    return ConsumerBytes.partitionsIn(synced.assignment());
  }

  private <T extends ApiMessage> T askAndWait(
      BrokerAddress coordinator, ApiMessage request, int version, T response)
      throws RequestFailure {
    return client.answerOf(
        coordinator, client.send(coordinator, request, version, response), REBALANCE_TIMEOUT);
  }

  /** Cuts each topic into as many runs of partitions as it has subscribers. */
  private List<SyncGroupRequestAssignment> assign(List<JoinGroupResponseMember> members)
      throws RequestFailure {
    Map<String, List<List<NamedPartition>>> sharesByTopic = new HashMap<>();
    Map<String, List<NamedPartition>> shares = new TreeMap<>();
    for (var member :
        members.stream().sorted(Comparator.comparing(JoinGroupResponseMember::memberId)).toList()) {
      List<NamedPartition> share = new ArrayList<>();
      shares.put(member.memberId(), share);
      for (String topic : ConsumerBytes.topicsIn(member.metadata())) {
        sharesByTopic.computeIfAbsent(topic, unused -> new ArrayList<>()).add(share);
      }
    }
    for (var topic : client.layout(sharesByTopic.keySet(), false).topics()) {
      var takers = requireNonNull(sharesByTopic.get(topic.name()));
      int count = topic.partitions().size();
      for (int index = 0; index < count; index++) {
        takers
            .get((int) ((long) index * takers.size() / count))
            .add(new NamedPartition(topic.name(), index));
      }
    }
    return shares.entrySet().stream()
        .map(
            share ->
                new SyncGroupRequestAssignment()
                    .setMemberId(share.getKey())
                    .setAssignment(ConsumerBytes.assignment(share.getValue())))
        .toList();
  }

  /** False if the member must join again. */
  public boolean heartbeat() throws RequestFailure {
    var request =
        new HeartbeatRequestData()
            .setGroupId(groupId)
            .setMemberId(memberId)
            .setGenerationId(generation);
    try {
      return client.retrying(
          () -> {
            BrokerAddress coordinator = client.coordinatorOf(groupId);
            check(client.ask(coordinator, request, 4, new HeartbeatResponseData()).errorCode());
            return true;
          });
    } catch (RequestFailure e) {
      noteRebalance(e);
      return false;
    }
  }

  /** False if the group has moved on without this member, and took none of the offsets. */
  public boolean commit(Map<NamedPartition, Long> offsets) throws RequestFailure {
    var request =
        new OffsetCommitRequestData()
            .setGroupId(groupId)
            .setMemberId(memberId)
            .setGenerationIdOrMemberEpoch(generation);
    try {
      new GroupAdmin(client).commit(request, offsets);
      return true;
    } catch (RequestFailure e) {
      noteRebalance(e);
      return false;
    }
  }

  /** Spares the others the wait for this member's session to end. Any answer will do. */
  public void leave() throws RequestFailure {
    var request =
        new LeaveGroupRequestData()
            .setGroupId(groupId)
            .setMembers(List.of(new MemberIdentity().setMemberId(memberId)));
    client.retrying(
        () -> client.ask(client.coordinatorOf(groupId), request, 4, new LeaveGroupResponseData()));
  }

  private void check(short errorCode) throws RequestFailure {
    RequestFailure.checkFor("Group " + groupId, errorCode);
  }

  /** Throws the failure again, unless joining mends it. */
  private void noteRebalance(RequestFailure failure) throws RequestFailure {
    switch (failure.error()) {
      case UNKNOWN_MEMBER_ID -> memberId = "";
      case MEMBER_ID_REQUIRED, REBALANCE_IN_PROGRESS, ILLEGAL_GENERATION -> {}
      default -> throw failure;
    }
  }
}
