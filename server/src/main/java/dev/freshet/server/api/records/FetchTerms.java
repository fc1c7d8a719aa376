package dev.freshet.server.api.records;

import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import org.apache.kafka.common.message.FetchRequestData;

/**
 * What a Fetch asks of all its partitions together.
 *
 * @param fromFollower whether the request claims to come from a replica
 */
record FetchTerms(
    short version,
    int minBytes,
    int maxBytes,
    int maxWaitMs,
    boolean readCommitted,
    boolean fromFollower) {
  static FetchTerms of(FetchRequestData request, short version, int brokerMaxBytes) {
    int maxBytes = Math.max(0, Math.min(request.maxBytes(), brokerMaxBytes));
    return new FetchTerms(
        version,
        Math.min(request.minBytes(), Math.max(1, maxBytes)),
        maxBytes,
        request.maxWaitMs(),
        request.isolationLevel() == 1,
        (version >= 15 ? request.replicaState().replicaId() : request.replicaId()) >= 0);
  }

  /** How far the client may read. */
  LogEnd boundOf(Log log) {
    return readCommitted ? log.stableEnd() : log.highWatermark();
  }

  boolean byTopicId() {
    return version >= 13;
  }
}
