package dev.freshet.server.api.records;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;

/** What a client wants of one partition. */
record FetchTarget(
    FetchKey key, long offset, int maxBytes, int currentLeaderEpoch, int lastFetchedEpoch) {
  /** The partitions that a request lists, in order; of one that is listed twice, the last word. */
  static List<FetchTarget> listedIn(FetchRequestData request) {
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
                each.lastFetchedEpoch()));
      }
    }
    return new ArrayList<>(targets.values());
  }
}
