package dev.freshet.server.api.records;

import dev.freshet.server.replication.CleanedOffsetField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;

/**
 * What a client wants of one partition. The last three come from followers alone.
 *
 * @param highWatermark a higher one is worth an answer at once
 */
record FetchTarget(
    FetchKey key,
    long offset,
    int maxBytes,
    int currentLeaderEpoch,
    int lastFetchedEpoch,
    long startOffset,
    long cleanedOffset,
    long highWatermark) {
  /** The partitions that a request lists, in order; of one that is listed twice, the last word. */
  static List<FetchTarget> listedIn(FetchRequestData request, boolean fromFollower) {
    Map<FetchKey, FetchTarget> targets = new LinkedHashMap<>();
    for (FetchTopic topic : request.topics()) {
      for (FetchPartition each : topic.partitions()) {
        FetchKey key = new FetchKey(topic.topic(), topic.topicId(), each.partition());
        targets.put(
            key,
            new FetchTarget(
                key,
                each.fetchOffset(),
                each.partitionMaxBytes(),
                each.currentLeaderEpoch(),
                each.lastFetchedEpoch(),
                each.logStartOffset(),
                fromFollower ? CleanedOffsetField.read(each) : 0,
                fromFollower ? each.highWatermark() : Long.MAX_VALUE));
      }
    }
    return new ArrayList<>(targets.values());
  }
}
