package dev.freshet.server.api.sharefetch;

import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.api.records.LeaderHint;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.meter.Traffic;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.server.share.Acquired;
import dev.freshet.server.share.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData.AcquiredRecords;
import org.apache.kafka.common.message.ShareFetchResponseData.NodeEndpoint;
import org.apache.kafka.common.message.ShareFetchResponseData.PartitionData;
import org.apache.kafka.common.message.ShareFetchResponseData.ShareFetchableTopicResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Builds the answer to a ShareFetch: the partitions that it named, and those that have news. */
final class ShareFetchAnswer {
  private final Visit visit;
  private final Set<PartitionId> named;
  private final ShareFetchResponseData answer = new ShareFetchResponseData();
  private final Map<PartitionId, PartitionData> results = new TreeMap<>();
  private final List<SlicedRecords> slices = new ArrayList<>();

  ShareFetchAnswer(Visit visit, Set<PartitionId> named) {
    this.visit = visit;
    this.named = named;
  }

  /** On the event loop, once the verdicts are in and the loans verified. */
  ShareFetchResponseData of(
      Map<PartitionId, CompletableFuture<Verdict>> verdicts, List<Source> sources) {
    verdicts.forEach((id, verdict) -> addVerdict(id, verdict.join()));
    for (Source source : sources) {
      Errors error = source.outcome();
      if (source.loan != null && source.loan.handOver()) {
        addRecords(resultOf(source.id), source.loan);
      } else if (error != Errors.NONE || named.contains(source.id)) {
        resultOf(source.id).setErrorCode(error.code());
        addLeader(source.id, error);
      }
    }
    visit.call().sendsFromFiles(slices);
    List<ShareFetchableTopicResponse> topics = new ArrayList<>();
    results.forEach(
        (id, result) -> {
          if (topics.isEmpty() || !topics.get(topics.size() - 1).topicId().equals(id.topicId())) {
            topics.add(new ShareFetchableTopicResponse().setTopicId(id.topicId()));
          }
          topics.get(topics.size() - 1).partitions().add(result);
        });
    KeyedLists.fillById(
        answer.responses(),
        topics,
        ShareFetchableTopicResponse::topicId,
        ShareFetchableTopicResponse::setTopicId);
    return answer.setAcquisitionLockTimeoutMs(visit.rules().lockMs());
  }

  private PartitionData resultOf(PartitionId id) {
    return results.computeIfAbsent(
        id,
        unused ->
            new PartitionData().setPartitionIndex(id.index()).setRecords(MemoryRecords.EMPTY));
  }

  private void addVerdict(PartitionId id, Verdict verdict) {
    resultOf(id)
        .setAcknowledgeErrorCode(verdict.error().code())
        .setAcknowledgeErrorMessage(verdict.message());
    addLeader(id, verdict.error());
  }

  private void addRecords(PartitionData result, Loan loan) {
    result.setRecords(loan.records());
    if (loan.records() instanceof SlicedRecords sliced) {
      slices.add(sliced);
    }
    for (Acquired range : loan.ranges()) {
      result
          .acquiredRecords()
          .add(
              new AcquiredRecords()
                  .setFirstOffset(range.firstOffset())
                  .setLastOffset(range.lastOffset())
                  .setDeliveryCount((short) range.deliveryCount()));
    }
    Traffic traffic = loan.share().partition().traffic();
    if (traffic != null) {
      traffic.fetched(loan.records().sizeInBytes());
    }
  }

  private void addLeader(PartitionId id, Errors error) {
    if (error == Errors.NONE) {
      return;
    }
    LeaderHint hint = visit.hintAfter(error, id);
    resultOf(id)
        .currentLeader()
        .setLeaderId(hint == null ? -1 : hint.leaderId())
        .setLeaderEpoch(hint == null ? -1 : hint.leaderEpoch());
    if (hint != null && answer.nodeEndpoints().find(hint.leaderId()) == null) {
      var node = new NodeEndpoint().setNodeId(hint.leaderId()).setRack(hint.rack());
      node.setHost(hint.endpoint().host()).setPort(hint.endpoint().port());
      answer.nodeEndpoints().add(node);
    }
  }
}
