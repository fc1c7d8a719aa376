package dev.freshet.server.api.records;

import dev.freshet.server.api.Call;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.Access;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * What a Fetch asks of all its partitions together.
 *
 * @param replicaId that of the follower from which it claims to come, if it is not negative
 * @param brokerEpoch the follower's proof; -1 if it came to any but the inter-broker listener
 * @param rack the consumer's, or empty
 * @param permit null if the client may read every topic
 */
record FetchTerms(
    short version,
    int minBytes,
    int maxBytes,
    int maxWaitMs,
    boolean readCommitted,
    int replicaId,
    long brokerEpoch,
    String rack,
    String principal,
    @Nullable ReadPermit permit) {
  /** The replica id of tools that compare replicas, and so may read any. */
  static final int DEBUGGING_REPLICA_ID = -2;

  static FetchTerms of(
      FetchRequestData request,
      Call call,
      int brokerMaxBytes,
      boolean interBroker,
      Supplier<MetadataImage> image) {
    short version = call.version();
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
        request.rackId(),
        call.peer().principal(),
        replicaId >= 0 || call.access() == Access.ALL
            ? null
            : new ReadPermit(call.access(), image));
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

  /** Why the client may not read a partition just now, or {@code NONE}. */
  Errors denialOf(FetchKey key) {
    return permit == null ? Errors.NONE : permit.check(key, byTopicId());
  }

  boolean byTopicId() {
    return version >= 13;
  }
}
