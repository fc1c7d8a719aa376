package dev.freshet.compat.groups;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** A group member that makes one move at a time. A test may change its fields between moves. */
final class RawMember {
  private final RawGroup group;
  RawClient client;
  String id = "";
  String instanceId;
  int generation = -1;
  int joinVersion = 9;
  int syncVersion = 5;
  int sessionMs = 300_000;
  int rebalanceMs = 300_000;
  String protocolType = "consumer";
  String protocol = "range";

  /** Not a subscription, or anything else that parses. */
  byte[] metadata = {-1, 2, -3};

  RawMember(RawGroup group, RawClient client) {
    this.group = group;
    this.client = client;
  }

  RawMember instance(String instanceId) {
    this.instanceId = instanceId;
    return this;
  }

  RawMember subscribedTo(Topic topic) {
    metadata =
        Utils.toArray(
            ConsumerProtocol.serializeSubscription(new Subscription(List.of(topic.name()))));
    return this;
  }

  JoinGroupRequestData joinRequest() {
    var request =
        new JoinGroupRequestData()
            .setGroupId(group.id)
            .setMemberId(id)
            .setGroupInstanceId(instanceId)
            .setSessionTimeoutMs(sessionMs)
            .setRebalanceTimeoutMs(rebalanceMs)
            .setProtocolType(protocolType);
    request.protocols().add(new JoinGroupRequestProtocol().setName(protocol).setMetadata(metadata));
    return request;
  }

  /** Sends a join, after getting a member id if its version has to. */
  void sendJoin() {
    if (id.isEmpty() && instanceId == null && joinVersion >= 4) {
      JoinGroupResponseData answer = client.call(joinRequest(), joinVersion);
      assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.MEMBER_ID_REQUIRED);
      id = answer.memberId();
    }
    client.send(joinRequest(), joinVersion);
  }

  JoinGroupResponseData awaitJoin() {
    JoinGroupResponseData answer = client.receive();
    if (answer.errorCode() == 0) {
      id = answer.memberId();
      generation = answer.generationId();
    }
    return answer;
  }

  JoinGroupResponseData join() {
    sendJoin();
    return awaitJoin();
  }

  /** Assigns each of some members the bytes of its own id. */
  SyncGroupRequestData syncRequest(RawMember... assignees) {
    var request =
        new SyncGroupRequestData()
            .setGroupId(group.id)
            .setMemberId(id)
            .setGroupInstanceId(instanceId)
            .setGenerationId(generation)
            .setProtocolType(protocolType)
            .setProtocolName(protocol);
    for (RawMember member : assignees) {
      request
          .assignments()
          .add(
              new SyncGroupRequestAssignment()
                  .setMemberId(member.id)
                  .setAssignment(member.idBytes()));
    }
    return request;
  }

  void sendSync(RawMember... assignees) {
    client.send(syncRequest(assignees), syncVersion);
  }

  SyncGroupResponseData awaitSync() {
    return client.receive();
  }

  SyncGroupResponseData sync() {
    sendSync();
    return awaitSync();
  }

  Errors heartbeat() {
    return heartbeat(4);
  }

  Errors heartbeat(int version) {
    var request =
        new HeartbeatRequestData()
            .setGroupId(group.id)
            .setMemberId(id)
            .setGroupInstanceId(instanceId)
            .setGenerationId(generation);
    return Errors.forCode(client.<HeartbeatResponseData>call(request, version).errorCode());
  }

  Errors leave(int version) {
    var request = new LeaveGroupRequestData().setGroupId(group.id);
    if (version < 3) {
      return Errors.forCode(
          group.<LeaveGroupResponseData>call(request.setMemberId(id), version).errorCode());
    }
    request.members().add(new MemberIdentity().setMemberId(id).setGroupInstanceId(instanceId));
    LeaveGroupResponseData answer = group.call(request, version);
    assertThat(answer.errorCode()).isZero();
    assertThat(answer.members()).extracting(MemberResponse::memberId).containsExactly(id);
    return Errors.forCode(answer.members().get(0).errorCode());
  }

  Errors commit(Topic topic, long offset) {
    var request =
        group
            .commitRequest(topic, offset, 0)
            .setMemberId(id)
            .setGroupInstanceId(instanceId)
            .setGenerationIdOrMemberEpoch(generation);
    return group.commit(request, 9).get(0);
  }

  byte[] idBytes() {
    return id.getBytes(UTF_8);
  }
}
