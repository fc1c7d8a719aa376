package dev.freshet.server.api.records;

import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import org.apache.kafka.common.message.FetchRequestData;

/**
 * What a Fetch asks of all its partitions together.
 *
 * @param replicaId that of the follower from which it claims to come, if it is not negative
 * @param brokerEpoch the follower's proof; -1 if it came to any but the inter-broker listener
 * @param rack the consumer's, or empty
 */
record FetchTerms(
    short version,
    int minBytes,
    int maxBytes,
    int maxWaitMs,
    boolean readCommitted,
    int replicaId,
    long brokerEpoch,
    String rack) {
  /** The replica id of tools that compare replicas, and so may read any. */
  static final int DEBUGGING_REPLICA_ID = -2;

  static FetchTerms of(
      FetchRequestData request, short version, int brokerMaxBytes, boolean interBroker) {
    int maxBytes = Math.max(0, Math.min(request.maxBytes(), brokerMaxBytes));
    int replicaId = version >= 15 ? request.replicaState().replicaId() : request.replicaId();
    return new FetchTerms(
        version,
        Math.min(request.minBytes(), Math.max(1, maxBytes)),
        maxBytes,
        request.maxWaitMs(),
        request.isolationLevel() == 1 && replicaId < 0,
        replicaId,
        interBroker ? request.replicaState().replicaEpoch() : -1,
        request.rackId());
  }

  boolean fromFollower() {
    return replicaId >= 0;
  }

  /** How far the client may read. */
  LogEnd boundOf(Log log) {
    if (fromFollower()) {
      return log.end();
    }
    return readCommitted ? log.stableEnd() : log.highWatermark();
  }

  /** From where the client may read. A follower copies whole batches, so it may begin earlier. */
  long floorOf(Log log) {
    return fromFollower() ? log.firstOffset() : log.startOffset();
  }

  boolean byTopicId() {
    return version >= 13;
  }
}
