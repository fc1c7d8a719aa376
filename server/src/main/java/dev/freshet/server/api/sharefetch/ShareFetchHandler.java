package dev.freshet.server.api.sharefetch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.share.Demand;
import dev.freshet.server.share.Holder;
import dev.freshet.server.share.SharePartition;
import dev.freshet.server.share.ShareSession;
import dev.freshet.server.share.ShareSessions;
import dev.freshet.server.share.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * ShareFetch. Version 2 can hold a member to its record limit inside a batch, and renews locks.
 *
 * <p>Records leave only once the coordinator of their partition's state has been heard from during
 * the request. So neither a reset of the group's offsets nor a newer leader is ever overlooked. The
 * write of the request's own acknowledgements usually serves for that.
 */
final class ShareFetchHandler {
  /** A generous guess at what waiting for one partition takes. */
  private static final int BYTES_PER_PARTITION = 128;

  private static final byte RECORD_LIMIT = 1;

  private final Visit visit;
  private final ShareFetchRequestData request;
  private final Map<PartitionId, CompletableFuture<Verdict>> verdicts = new TreeMap<>();

  private ShareFetchHandler(Visit visit, ShareFetchRequestData request) {
    this.visit = visit;
    this.request = request;
  }

  static Guard<ShareFetchRequestData, ShareFetchResponseData> guard() {
    return Guard.needing(
        (caller, request) -> Visit.checkGroup(caller, request.groupId()),
        (request, version, error) -> refusal(error));
  }

  private static ShareFetchResponseData refusal(Errors error) {
    return new ShareFetchResponseData().setErrorCode(error.code());
  }

  static CompletableFuture<ShareFetchResponseData> handle(
      Desk desk, Call call, ShareFetchRequestData request) {
    Map<PartitionId, List<WireBatch>> named = batchesIn(request);
    Holder holder = Visit.holderOf(call, request.groupId(), request.memberId());
    String fault = holder == null ? Visit.BAD_IDS : faultIn(request, named);
    if (holder == null || fault != null) {
      return completedFuture(refusal(Errors.INVALID_REQUEST).setErrorMessage(fault));
    }
    ShareSessions sessions = desk.sessions();
    ShareSessions.Turn turn =
        request.shareSessionEpoch() == ShareSessions.OPENING_EPOCH
            ? sessions.open(holder, call.connectionEnd())
            : sessions.resume(holder, request.shareSessionEpoch());
    ShareSession session = turn.session();
    if (session == null) {
      return turn.error() == Errors.SHARE_SESSION_LIMIT_REACHED
          ? refuseForNow(desk, call, request)
          : completedFuture(refusal(turn.error()));
    }
    List<PartitionId> partitions = sessions.update(session, named.keySet(), forgottenIn(request));
    if (partitions == null) {
      return sessions.close(session).thenCompose(closed -> refuseForNow(desk, call, request));
    }
    call.holds((long) partitions.size() * BYTES_PER_PARTITION);
    return new ShareFetchHandler(new Visit(desk, call, session), request).serve(named, partitions);
  }

  private static @Nullable String faultIn(
      ShareFetchRequestData request, Map<PartitionId, List<WireBatch>> named) {
    if (request.shareSessionEpoch() == ShareSessions.OPENING_EPOCH
        && named.values().stream().anyMatch(batches -> !batches.isEmpty())) {
      return "The request that opens a share session cannot acknowledge records.";
    }
    if (request.isRenewAck()
        && (request.maxBytes() | request.minBytes() | request.maxRecords() | request.maxWaitMs())
            != 0) {
      return "A request that renews locks needs MaxBytes, MinBytes, MaxRecords and MaxWaitMs of 0.";
    }
    return request.shareAcquireMode() < 0 || request.shareAcquireMode() > RECORD_LIMIT
        ? "No acquire mode has the code " + request.shareAcquireMode() + "."
        : null;
  }

  /** The answer takes as long as an empty one, or the client would ask again without a pause. */
  private static CompletableFuture<ShareFetchResponseData> refuseForNow(
      Desk desk, Call call, ShareFetchRequestData request) {
    var answer = new CompletableFuture<ShareFetchResponseData>();
    Runnable refuse = () -> answer.complete(refusal(Errors.SHARE_SESSION_LIMIT_REACHED));
    Clock.Timer timer = desk.clock().schedule(Math.max(0, request.maxWaitMs()), refuse);
    call.onAbandoned(refuse);
    return answer.whenComplete((sent, failure) -> timer.cancel());
  }

  private static Map<PartitionId, List<WireBatch>> batchesIn(ShareFetchRequestData request) {
    Map<PartitionId, List<WireBatch>> named = new TreeMap<>();
    for (var topic : request.topics()) {
      for (var asked : topic.partitions()) {
        List<WireBatch> batches =
            named.computeIfAbsent(
                new PartitionId(topic.topicId(), asked.partitionIndex()), id -> new ArrayList<>(0));
        asked.acknowledgementBatches().stream()
            .map(
                each ->
                    new WireBatch(each.firstOffset(), each.lastOffset(), each.acknowledgeTypes()))
            .forEach(batches::add);
      }
    }
    return named;
  }

  private static List<PartitionId> forgottenIn(ShareFetchRequestData request) {
    List<PartitionId> forgotten = new ArrayList<>();
    for (var topic : request.forgottenTopicsData()) {
      topic.partitions().forEach(index -> forgotten.add(new PartitionId(topic.topicId(), index)));
    }
    return forgotten;
  }

  private CompletableFuture<ShareFetchResponseData> serve(
      Map<PartitionId, List<WireBatch>> named, List<PartitionId> partitions) {
    Map<SharePartition, CompletableFuture<Verdict>> writes = new HashMap<>();
    named.forEach(
        (id, batches) -> {
          SharePartition share = visit.desk().shares().find(visit.keyOf(id));
          if (batches.isEmpty() && share != null && visit.check(id) == Errors.NONE) {
            var unused = share.verify(); // A newcomer may be the first since a reset.
          } else if (!batches.isEmpty()) {
            CompletableFuture<Verdict> verdict =
                visit.acknowledge(id, batches, request.isRenewAck());
            verdicts.put(id, verdict);
            if (share != null) {
              writes.put(share, verdict);
            }
          }
        });
    int epoch = request.shareSessionEpoch();
    boolean fetches =
        epoch != ShareSessions.CLOSING_EPOCH && request.maxRecords() > 0 && request.maxBytes() > 0;
    List<PartitionId> inTurn = new ArrayList<>(fetches ? partitions : List.of());
    Collections.rotate(inTurn, -epoch); // So that none starves.
    var fetch = new PendingShareFetch(visit, inTurn, terms());
    List<CompletableFuture<?>> awaited = new ArrayList<>(verdicts.values());
    awaited.add(visit.leave(epoch));
    return fetch
        .start()
        .thenCompose(
            sources -> {
              if (fetch.hasWaited()) {
                writes.clear(); // They are too old to vouch for anything.
              }
              List<Loan> loans = Source.loansOf(sources);
              loans.forEach(loan -> awaited.add(loan.verify(writes.get(loan.share()))));
              visit.call().onAbandoned(() -> loans.forEach(Loan::takeBack));
              var answer = new ShareFetchAnswer(visit, named.keySet());
              return visit.after(awaited, () -> answer.of(verdicts, sources));
            });
  }

  private Terms terms() {
    int brokerMaxBytes =
        visit.desk().image().get().brokerConfig().get(BrokerSettings.FETCH_MAX_BYTES);
    int maxBytes = Math.min(request.maxBytes(), brokerMaxBytes);
    boolean exact = request.shareAcquireMode() == RECORD_LIMIT;
    return new Terms(
        new Demand(request.maxRecords(), request.batchSize(), exact),
        request.maxWaitMs(),
        Math.min(request.minBytes(), maxBytes),
        maxBytes);
  }
}
