package dev.freshet.server.controls;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.SlicedRecords;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * What faults need beyond the usual for Fetch. A request within a session does not list its
 * partitions, so a client that may meet a fault has to do without one. And a Fetch that was waiting
 * when a fault came must not bring the records that a test produces next.
 */
final class FaultyFetch implements Handler<FetchRequestData> {
  private static final int NO_SESSION = -1;

  private final FaultyHandler<FetchRequestData> handler;
  private final Faults faults;

  FaultyFetch(FaultyHandler<FetchRequestData> handler, Faults faults) {
    this.handler = handler;
    this.faults = faults;
  }

  @Override
  public CompletableFuture<ApiMessage> handle(Call call, FetchRequestData request) {
    return serve(call, request, 0);
  }

  /** Puts a request through the faults that are newer than a given one. */
  private CompletableFuture<ApiMessage> serve(Call call, FetchRequestData request, long passedId) {
    long lastId = faults.lastId();
    List<ActiveFault> ahead = inTheWayOf(call, passedId, lastId);
    if (!ahead.isEmpty()) {
      if (request.sessionEpoch() > 0) {
        return completedFuture(
            new FetchResponseData().setErrorCode(Errors.FETCH_SESSION_ID_NOT_FOUND.code()));
      }
      request.setSessionEpoch(NO_SESSION);
    }
    // A fault may take partitions out, and the request may be needed again.
    return handler
        .through(ahead, call, ahead.isEmpty() ? request : request.duplicate())
        .thenCompose(
            answer -> {
              if (inTheWayOf(call, lastId, Long.MAX_VALUE).isEmpty()) {
                return completedFuture(answer);
              }
              discard((FetchResponseData) answer, call);
              return serve(call, request.setMaxWaitMs(0), lastId);
            });
  }

  private List<ActiveFault> inTheWayOf(Call call, long afterId, long lastId) {
    return handler.inTheWayOf(call).stream()
        .filter(each -> each.id() > afterId && each.id() <= lastId)
        .toList();
  }

  private static void discard(FetchResponseData answer, Call call) {
    call.sendsFromFiles(List.of());
    for (var topic : answer.responses()) {
      for (var partition : topic.partitions()) {
        if (partition.records() instanceof SlicedRecords slice) {
          slice.close();
        }
      }
    }
  }
}
