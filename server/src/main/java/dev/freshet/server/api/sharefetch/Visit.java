package dev.freshet.server.api.sharefetch;

import static dev.freshet.server.security.acl.Operation.READ;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Caller;
import dev.freshet.server.api.records.LeaderHint;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.share.DeliveryRules;
import dev.freshet.server.share.Holder;
import dev.freshet.server.share.SharePartition;
import dev.freshet.server.share.ShareSession;
import dev.freshet.server.share.ShareSessions;
import dev.freshet.server.share.Verdict;
import dev.freshet.server.sharestate.SharePartitionKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One request within a share session, and what both APIs do in it. */
record Visit(Desk desk, Call call, ShareSession session, DeliveryRules rules) {
  private static final int MAX_MEMBER_ID_LENGTH = 36;

  static final String BAD_IDS = "A group id and a member id of 1 to 36 characters are needed.";

  Visit(Desk desk, Call call, ShareSession session) {
    this(desk, call, session, DeliveryRules.of(desk.image().get(), session.holder().groupId()));
  }

  /** Null if the ids are not valid. */
  static @Nullable Holder holderOf(Call call, @Nullable String groupId, @Nullable String memberId) {
    return groupId == null
            || groupId.isEmpty()
            || memberId == null
            || memberId.isEmpty()
            || memberId.length() > MAX_MEMBER_ID_LENGTH
        ? null
        : new Holder(call.peer().principal(), groupId, memberId);
  }

  /** A session's topics are not in its requests, so a guard checks only the group. */
  static Errors checkGroup(Caller caller, @Nullable String groupId) {
    return groupId == null ? Errors.INVALID_REQUEST : caller.checkGroup(READ, groupId);
  }

  Holder holder() {
    return session.holder();
  }

  SharePartitionKey keyOf(PartitionId id) {
    return new SharePartitionKey(holder().groupId(), id.topicId(), id.index());
  }

  /** Why the member cannot be served from a partition here and now. */
  Errors check(PartitionId id) {
    TopicImage topic = desk.image().get().topic(id.topicId());
    if (topic == null) {
      return Errors.UNKNOWN_TOPIC_ID;
    }
    if (!call.access().attempts(READ, TOPIC, topic.name())) {
      return Errors.TOPIC_AUTHORIZATION_FAILED;
    }
    Errors fault = call.faultAt(topic.name(), id.index());
    if (fault != Errors.NONE) {
      return fault;
    }
    Partition partition = desk.partitions().get(id.topicId(), id.index());
    return partition == null
        ? desk.partitions().whyMissing(id.topicId(), id.index())
        : partition.check(-1);
  }

  CompletableFuture<Verdict> acknowledge(
      PartitionId id, List<WireBatch> batches, boolean announcesRenewal) {
    Errors error = check(id);
    if (error != Errors.NONE || batches.isEmpty()) {
      return completedFuture(Verdict.of(error));
    }
    String fault = WireBatch.faultIn(batches, announcesRenewal);
    if (fault != null) {
      return completedFuture(new Verdict(Errors.INVALID_REQUEST, fault));
    }
    SharePartition share = desk.shares().find(keyOf(id));
    return share == null
        ? completedFuture(Verdict.notHeld(batches.get(0).firstOffset()))
        : share.acknowledge(holder(), WireBatch.read(batches), rules);
  }

  /** Ends the session if this request is its last. */
  CompletableFuture<?> leave(int epoch) {
    return epoch == ShareSessions.CLOSING_EPOCH
        ? desk.sessions().close(session)
        : completedFuture(List.of());
  }

  @Nullable LeaderHint hintAfter(Errors error, PartitionId id) {
    return LeaderHint.after(
        error.code(), desk.image().get(), "", id.topicId(), id.index(), call.peer());
  }

  /** Makes the answer on the event loop, once all that it waits for is done. */
  <A> CompletableFuture<A> after(List<CompletableFuture<?>> awaited, Supplier<A> answer) {
    var all = CompletableFuture.allOf(awaited.toArray(new CompletableFuture<?>[0]));
    return all.isDone()
        ? all.thenApply(done -> answer.get())
        : all.thenApplyAsync(done -> answer.get(), call.loop());
  }
}
