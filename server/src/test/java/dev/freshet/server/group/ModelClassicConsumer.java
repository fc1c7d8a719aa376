package dev.freshet.server.group;

import dev.freshet.server.group.classic.JoinRequest;
import dev.freshet.server.group.classic.JoinResult;
import dev.freshet.server.group.classic.MemberProfile;
import dev.freshet.server.group.classic.SyncRequest;
import dev.freshet.server.group.classic.SyncResult;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.group.registry.MemberClaim;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** A member that speaks the classic protocol, eagerly or cooperatively, and can lead. */
final class ModelClassicConsumer extends ModelMember {
  private final boolean cooperative;
  private String id = "";
  private int generation = -1;
  private boolean mustJoin = true;
  private long syncSentAtMs;
  private CompletableFuture<JoinResult> joining;
  private CompletableFuture<SyncResult> syncing;

  ModelClassicConsumer(GroupScript script, boolean cooperative) {
    super(script);
    this.cooperative = cooperative;
  }

  @Override
  void act(boolean answerIsLost) {
    if (joining != null) {
      if (joining.isDone()) {
        afterJoin(answerIsLost ? JoinResult.failed(Errors.NOT_COORDINATOR, id) : joining.join());
      }
    } else if (syncing != null) {
      if (syncing.isDone()) {
        afterSync(answerIsLost ? SyncResult.failed(Errors.NOT_COORDINATOR) : syncing.join());
      }
    } else if (mustJoin) {
      join();
    } else {
      Errors error = GroupScript.now(script.groups.heartbeat(GroupScript.GROUP, claim()));
      if (error == Errors.NONE || error == Errors.REBALANCE_IN_PROGRESS) {
        renewedAtMs = script.clock.monotonicMs();
      }
      if (!answerIsLost && error != Errors.NONE && error != Errors.NOT_COORDINATOR) {
        fail(error);
      }
    }
  }

  @Override
  void subscribe(Set<String> next) {
    topics = next;
    mustJoin = true;
  }

  @Override
  void onTopicsChanged() {
    mustJoin = true;
  }

  @Override
  void leave() {
    giveUp();
    GroupScript.now(script.groups.leave(GroupScript.GROUP, List.of(claim())));
  }

  @Override
  void giveUp() {
    owned.clear();
    syncing = null;
    mustJoin = true;
  }

  private void join() {
    if (!cooperative) {
      owned.clear();
    }
    owned.removeIf(partition -> script.view.nameOf(partition.topicId()) == null);
    List<TopicPartition> named =
        owned.stream()
            .map(each -> new TopicPartition(script.view.nameOf(each.topicId()), each.index()))
            .toList();
    byte[] metadata =
        Utils.toArray(
            ConsumerProtocol.serializeSubscription(
                new Subscription(List.copyOf(topics), null, named)));
    var profile =
        new MemberProfile(
            null, "old", "/host", GroupScript.SESSION_MS, rebalanceMs, Map.of("model", metadata));
    mustJoin = false;
    joining =
        script.groups.join(new JoinRequest(GroupScript.GROUP, id, "consumer", profile, true, true));
  }

  private void afterJoin(JoinResult result) {
    joining = null;
    id = result.memberId().isEmpty() ? id : result.memberId();
    if (result.error() != Errors.NONE) {
      fail(result.error());
      return;
    }
    generation = result.generation();
    syncSentAtMs = script.clock.monotonicMs();
    syncing =
        script.groups.sync(
            new SyncRequest(
                GroupScript.GROUP, claim(), "consumer", "model", lead(result.members())));
  }

  private void afterSync(SyncResult result) {
    syncing = null;
    if (result.error() != Errors.NONE) {
      fail(result.error());
      return;
    }
    Set<PartitionId> assigned = new HashSet<>();
    for (TopicPartition each :
        ConsumerProtocol.deserializeAssignment(ByteBuffer.wrap(result.assignment())).partitions()) {
      if (script.view.topic(each.topic()) != null) {
        assigned.add(new PartitionId(script.view.topic(each.topic()).id(), each.partition()));
      }
    }
    renewedAtMs = syncSentAtMs;
    mustJoin |= owned.retainAll(assigned);
    owned.addAll(assigned);
  }

  private void fail(Errors error) {
    mustJoin = true;
    if (error == Errors.UNKNOWN_MEMBER_ID || error == Errors.ILLEGAL_GENERATION) {
      owned.clear();
      id = error == Errors.UNKNOWN_MEMBER_ID ? "" : id;
    }
  }

  /** Deals partitions out in turn, and holds back those that another member still reports. */
  private Map<String, byte[]> lead(List<StoredMember> members) {
    Map<String, Subscription> subscriptions = new TreeMap<>();
    Map<TopicPartition, String> users = new HashMap<>();
    Map<String, List<TopicPartition>> shares = new HashMap<>();
    for (StoredMember member : members) {
      Subscription subscription =
          ConsumerProtocol.deserializeSubscription(ByteBuffer.wrap(member.metadata()));
      subscriptions.put(member.id(), subscription);
      subscription.ownedPartitions().forEach(partition -> users.put(partition, member.id()));
      shares.put(member.id(), new ArrayList<>());
    }
    for (String topic : script.view.topicNames()) {
      List<String> takers =
          subscriptions.keySet().stream()
              .filter(each -> subscriptions.get(each).topics().contains(topic))
              .toList();
      for (int i = 0; !takers.isEmpty() && i < script.view.topic(topic).partitionCount(); i++) {
        var partition = new TopicPartition(topic, i);
        String taker = takers.get(i % takers.size());
        if (users.getOrDefault(partition, taker).equals(taker)) {
          shares.get(taker).add(partition);
        }
      }
    }
    Map<String, byte[]> assignments = new HashMap<>();
    shares.forEach(
        (member, share) ->
            assignments.put(
                member,
                Utils.toArray(ConsumerProtocol.serializeAssignment(new Assignment(share)))));
    // Whoever held a partition back may have crashed, so the leader sees to the second round.
    mustJoin |=
        users.entrySet().stream()
            .anyMatch(user -> !shares.get(user.getValue()).contains(user.getKey()));
    return assignments;
  }

  private MemberClaim claim() {
    return new MemberClaim(id, null, generation);
  }
}
