package dev.freshet.server.api.quotas;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.config.AccessSettings;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.AccessImage;
import dev.freshet.server.runtime.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Charges the record bytes of Produce, Fetch and ShareFetch to their client's quota. A client that
 * is over it is told how long to wait, and its connection is not read for that long, should it not.
 */
final class Throttling {
  private final Accounts produced;
  private final Accounts fetched;

  Throttling(BrokerConfig config, Clock clock) {
    long windows = Math.max(1, config.get(AccessSettings.QUOTA_WINDOW_NUM) - 1);
    long burstMs =
        1000
            * Math.min(
                windows * config.get(AccessSettings.QUOTA_WINDOW_SIZE_SECONDS), Integer.MAX_VALUE);
    produced = new Accounts(burstMs, clock);
    fetched = new Accounts(burstMs, clock);
  }

  <Q extends ApiMessage> CompletableFuture<? extends ApiMessage> serve(
      AccessImage image, Call call, Q request, Handler<Q> handler) {
    String kind = request instanceof ProduceRequestData ? Quota.PRODUCE : Quota.FETCH;
    Quota quota = Quota.find(image, kind, call.peer().principal(), call.clientId());
    if (quota != null && request instanceof ProduceRequestData produce) {
      int waitMs = pause(call, produced.charge(quota, recordBytes(produce)));
      return handler
          .handle(call, request)
          .thenApply(answer -> ((ProduceResponseData) answer).setThrottleTimeMs(waitMs));
    }
    if (quota != null && request instanceof FetchRequestData fetch && !isFromFollower(fetch)) {
      fetch.setMaxBytes(Math.min(fetch.maxBytes(), fetched.burstBytes(quota)));
      return handler
          .handle(call, request)
          .thenApply(answer -> charge(call, quota, (FetchResponseData) answer));
    }
    if (quota != null && request instanceof ShareFetchRequestData fetch) {
      // Records cannot be withheld once they are acquired, so a client in debt acquires none.
      int allowedBytes = fetched.charge(quota, 0) > 0 ? 0 : Math.max(1, fetched.burstBytes(quota));
      fetch.setMaxBytes(Math.min(fetch.maxBytes(), allowedBytes));
      return handler
          .handle(call, request)
          .thenApply(answer -> charge(call, quota, (ShareFetchResponseData) answer));
    }
    return handler.handle(call, request);
  }

  private ShareFetchResponseData charge(Call call, Quota quota, ShareFetchResponseData answer) {
    long bytes =
        answer.responses().stream()
            .flatMap(topic -> topic.partitions().stream())
            .mapToLong(partition -> partition.records().sizeInBytes())
            .sum();
    return answer.setThrottleTimeMs(pause(call, fetched.charge(quota, bytes)));
  }

  /** Whoever makes the claim falsely gets no records. */
  private static boolean isFromFollower(FetchRequestData request) {
    return request.replicaId() >= 0 || request.replicaState().replicaId() >= 0;
  }

  /**
   * A client that should still be waiting gets no records, so that more connections gain it
   * nothing.
   */
  private FetchResponseData charge(Call call, Quota quota, FetchResponseData answer) {
    int waitMs = fetched.charge(quota, 0);
    if (waitMs > 0) {
      withholdRecords(call, answer);
    } else {
      waitMs = fetched.charge(quota, recordBytes(answer));
    }
    return answer.setThrottleTimeMs(pause(call, waitMs));
  }

  private static int pause(Call call, int waitMs) {
    if (waitMs > 0) {
      call.pauseRequests(waitMs);
    }
    return waitMs;
  }

  private static void withholdRecords(Call call, FetchResponseData answer) {
    for (var topic : answer.responses()) {
      for (var partition : topic.partitions()) {
        if (partition.records() instanceof SlicedRecords slice) {
          slice.close();
        }
        partition.setRecords(MemoryRecords.EMPTY);
      }
    }
    call.sendsFromFiles(List.of());
  }

  private static long recordBytes(ProduceRequestData request) {
    long bytes = 0;
    for (var topic : request.topicData()) {
      for (var partition : topic.partitionData()) {
        bytes += partition.records() == null ? 0 : partition.records().sizeInBytes();
      }
    }
    return bytes;
  }

  private static long recordBytes(FetchResponseData answer) {
    long bytes = 0;
    for (var topic : answer.responses()) {
      for (var partition : topic.partitions()) {
        bytes += partition.records().sizeInBytes();
      }
    }
    return bytes;
  }
}
