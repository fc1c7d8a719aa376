package dev.freshet.server.api.records;

import dev.freshet.server.replication.CleanedOffsetField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.ForgottenTopic;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;

/**
 * What the broker remembers of one client's fetches (KIP-227), so that requests and answers need
 * hold only what changed. Its own monitor guards it.
 */
final class FetchSession {
  private static final class Entry {
    private FetchTarget target;
    private long sentHighWatermark = -1;
    private long sentStableOffset = -1;
    private long sentStartOffset = -1;
    private long sentCleanedOffset;

    Entry(FetchTarget target) {
      this.target = target;
    }
  }

  private final int id;
  private final String owner;
  private final boolean usesTopicIds;
  private final Map<FetchKey, Entry> entries = new LinkedHashMap<>();
  private int nextEpoch = 1;

  FetchSession(int id, String owner, boolean usesTopicIds, List<FetchTarget> targets) {
    this.owner = owner;
    this.id = id;
    this.usesTopicIds = usesTopicIds;
    put(targets);
  }

  int id() {
    return id;
  }

  boolean isOf(String principal) {
    return owner.equals(principal);
  }

  /** Applies an incremental request, or says why it does not belong to this session. */
  synchronized Errors advance(
      FetchRequestData request, List<FetchTarget> changed, boolean withTopicIds) {
    if (request.sessionEpoch() != nextEpoch) {
      return Errors.INVALID_FETCH_SESSION_EPOCH;
    }
    if (withTopicIds != usesTopicIds) {
      return Errors.FETCH_SESSION_TOPIC_ID_ERROR;
    }
    nextEpoch = nextEpoch == Integer.MAX_VALUE ? 1 : nextEpoch + 1;
    put(changed);
    for (ForgottenTopic topic : request.forgottenTopicsData()) {
      for (int partition : topic.partitions()) {
        entries.remove(new FetchKey(topic.topic(), topic.topicId(), partition));
      }
    }
    return Errors.NONE;
  }

  private void put(List<FetchTarget> targets) {
    for (FetchTarget target : targets) {
      Entry entry = entries.get(target.key());
      if (entry == null) {
        entries.put(target.key(), new Entry(target));
      } else {
        entry.target = target;
      }
    }
  }

  synchronized List<FetchTarget> targets() {
    List<FetchTarget> targets = new ArrayList<>(entries.size());
    for (Entry entry : entries.values()) {
      targets.add(entry.target);
    }
    return targets;
  }

  /**
   * Takes note of what is about to be sent for a partition, and says whether it is news. A
   * partition that gets records goes to the back, so that under a byte limit each has its turn.
   */
  synchronized boolean noteSending(FetchKey key, PartitionData data, boolean toFollower) {
    Entry entry = entries.get(key);
    if (entry == null) {
      return true;
    }
    boolean hasRecords = data.records().sizeInBytes() > 0;
    boolean failed = data.errorCode() != Errors.NONE.code();
    long cleanedOffset = toFollower ? CleanedOffsetField.read(data) : 0;
    boolean news =
        hasRecords
            || data.preferredReadReplica() >= 0
            || cleanedOffset != entry.sentCleanedOffset
            || failed
            || data.divergingEpoch().epoch() >= 0
            || data.highWatermark() != entry.sentHighWatermark
            || data.lastStableOffset() != entry.sentStableOffset
            || data.logStartOffset() != entry.sentStartOffset;
    entry.sentHighWatermark = data.highWatermark();
    entry.sentStableOffset = data.lastStableOffset();
    entry.sentStartOffset = data.logStartOffset();
    entry.sentCleanedOffset = cleanedOffset;
    if (hasRecords) {
      entries.remove(key);
      entries.put(key, entry);
    }
    return news;
  }
}
