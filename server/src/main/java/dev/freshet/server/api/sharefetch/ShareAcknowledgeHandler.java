package dev.freshet.server.api.sharefetch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.records.LeaderHint;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.server.share.Holder;
import dev.freshet.server.share.ShareSessions;
import dev.freshet.server.share.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData.NodeEndpoint;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData.PartitionData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData.ShareAcknowledgeTopicResponse;
import org.apache.kafka.common.protocol.Errors;

/** ShareAcknowledge. Version 2 renews locks, and tells how long they last. */
final class ShareAcknowledgeHandler {
  private ShareAcknowledgeHandler() {}

  static Guard<ShareAcknowledgeRequestData, ShareAcknowledgeResponseData> guard() {
    return Guard.needing(
        (caller, request) -> Visit.checkGroup(caller, request.groupId()),
        (request, version, error) -> refusal(error));
  }

  private static ShareAcknowledgeResponseData refusal(Errors error) {
    return new ShareAcknowledgeResponseData().setErrorCode(error.code());
  }

  static CompletableFuture<ShareAcknowledgeResponseData> handle(
      Desk desk, Call call, ShareAcknowledgeRequestData request) {
    Holder holder = Visit.holderOf(call, request.groupId(), request.memberId());
    if (holder == null) {
      return completedFuture(refusal(Errors.INVALID_REQUEST).setErrorMessage(Visit.BAD_IDS));
    }
    ShareSessions.Turn turn = desk.sessions().resume(holder, request.shareSessionEpoch());
    if (turn.session() == null) {
      return completedFuture(refusal(turn.error()));
    }
    var visit = new Visit(desk, call, turn.session());
    Map<PartitionId, CompletableFuture<Verdict>> verdicts = new TreeMap<>();
    batchesIn(request)
        .forEach((id, own) -> verdicts.put(id, visit.acknowledge(id, own, request.isRenewAck())));
    List<CompletableFuture<?>> awaited = new ArrayList<>(verdicts.values());
    awaited.add(visit.leave(request.shareSessionEpoch()));
    return visit.after(awaited, () -> answer(visit, verdicts));
  }

  private static Map<PartitionId, List<WireBatch>> batchesIn(ShareAcknowledgeRequestData request) {
    Map<PartitionId, List<WireBatch>> all = new TreeMap<>();
    for (var topic : request.topics()) {
      for (var partition : topic.partitions()) {
        var id = new PartitionId(topic.topicId(), partition.partitionIndex());
        List<WireBatch> own = all.computeIfAbsent(id, unused -> new ArrayList<>());
        for (var batch : partition.acknowledgementBatches()) {
          own.add(new WireBatch(batch.firstOffset(), batch.lastOffset(), batch.acknowledgeTypes()));
        }
      }
    }
    return all;
  }

  private static ShareAcknowledgeResponseData answer(
      Visit visit, Map<PartitionId, CompletableFuture<Verdict>> verdicts) {
    var answer = new ShareAcknowledgeResponseData();
    Map<Uuid, ShareAcknowledgeTopicResponse> topics = new TreeMap<>();
    verdicts.forEach(
        (id, verdict) ->
            topics
                .computeIfAbsent(
                    id.topicId(), topic -> new ShareAcknowledgeTopicResponse().setTopicId(topic))
                .partitions()
                .add(resultOf(visit, id, verdict.join(), answer)));
    KeyedLists.fillById(
        answer.responses(),
        List.copyOf(topics.values()),
        ShareAcknowledgeTopicResponse::topicId,
        ShareAcknowledgeTopicResponse::setTopicId);
    return answer.setAcquisitionLockTimeoutMs(visit.rules().lockMs());
  }

  private static PartitionData resultOf(
      Visit visit, PartitionId id, Verdict verdict, ShareAcknowledgeResponseData answer) {
    var result = new PartitionData().setPartitionIndex(id.index());
    LeaderHint hint = visit.hintAfter(verdict.error(), id);
    if (hint != null) {
      result.currentLeader().setLeaderId(hint.leaderId()).setLeaderEpoch(hint.leaderEpoch());
      if (answer.nodeEndpoints().find(hint.leaderId()) == null) {
        Endpoint at = hint.endpoint();
        var node = new NodeEndpoint().setHost(at.host()).setPort(at.port());
        answer.nodeEndpoints().add(node.setNodeId(hint.leaderId()).setRack(hint.rack()));
      }
    } else if (verdict.error() != Errors.NONE) {
      result.currentLeader().setLeaderId(-1).setLeaderEpoch(-1);
    }
    return result.setErrorCode(verdict.error().code()).setErrorMessage(verdict.message());
  }
}
