package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.consumer.Heartbeat;
import dev.freshet.server.group.consumer.HeartbeatResult;
import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.security.acl.Access;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/** A member that speaks the consumer protocol the way the Java client does. */
final class ModelConsumer extends ModelMember {
  final String id;
  String instanceId;
  String regex = "";
  Access access = Access.ALL;
  String assignor;
  int epoch;

  /** A bug to plant: it reports partitions gone and goes on using them. */
  boolean reportsEarly;

  private Set<PartitionId> assignment = Set.of();
  private boolean sendsAll = true;
  private boolean sendsOwned;

  ModelConsumer(GroupScript script, String id) {
    super(script);
    this.id = id;
  }

  @Override
  void act(boolean answerIsLost) {
    if (reportsEarly || !revoke()) {
      heartbeat(answerIsLost);
    }
  }

  /** Stops using what it was told to give up, and tells whether there was any. */
  boolean revoke() {
    boolean revoked = owned.retainAll(assignment);
    sendsOwned |= revoked;
    return revoked;
  }

  HeartbeatResult heartbeat() {
    return heartbeat(false);
  }

  HeartbeatResult heartbeat(boolean answerIsLost) {
    HeartbeatResult result = send(epoch);
    sendsAll = answerIsLost || result.error() != Errors.NONE;
    if (!sendsAll) {
      renewedAtMs = script.clock.monotonicMs();
      epoch = result.epoch();
      sendsOwned = result.assignment() != null && !result.assignment().equals(assignment);
      assignment = result.assignment() != null ? Set.copyOf(result.assignment()) : assignment;
      owned.addAll(assignment);
    } else if (!answerIsLost && result.error() != Errors.NOT_COORDINATOR) {
      giveUp();
    }
    return result;
  }

  @Override
  void subscribe(Set<String> next) {
    topics = next;
    sendsAll = true;
  }

  @Override
  boolean wants(String topic) {
    return super.wants(topic) || topic.matches(regex);
  }

  @Override
  void leave() {
    giveUp();
    send(instanceId == null ? -1 : -2);
  }

  @Override
  void giveUp() {
    owned.clear();
    assignment = Set.of();
    epoch = 0;
    sendsAll = true;
  }

  Errors commit(PartitionId partition) {
    var entry = script.entry(script.view.nameOf(partition.topicId()), partition.index(), 1, "");
    var request =
        new CommitRequest(
            GroupScript.GROUP, new MemberClaim(id, instanceId, epoch), -1, List.of(entry));
    return GroupScript.now(script.groups.commitOffsets(request)).error();
  }

  private HeartbeatResult send(int withEpoch) {
    var request =
        new Heartbeat(
            GroupScript.GROUP,
            id,
            withEpoch,
            instanceId,
            null,
            "client",
            "/host",
            sendsAll ? rebalanceMs : -1,
            sendsAll ? topics : null,
            sendsAll ? regex : null,
            sendsAll ? assignor : null,
            sendsAll || sendsOwned ? Set.copyOf(reportsEarly ? assignment : owned) : null,
            access);
    assertThat(request.flaw()).isNull();
    return GroupScript.now(script.groups.heartbeat(request));
  }
}
