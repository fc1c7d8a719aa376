package dev.freshet.server.replication;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchRequestData.ForgottenTopic;
import org.apache.kafka.common.message.FetchResponseData;

/**
 * A follower's side of a fetch session, in which a request lists only the wishes that changed. Its
 * {@link Fetcher}'s executor owns it.
 */
final class FollowerSession {
  private Map<Place, Wish> told = Map.of();
  private int id;

  /** That of the next request; at 0 it lists everything, and opens a session. */
  private int epoch;

  /** Adds to a request whatever the leader does not know of the wishes. */
  FetchRequestData fill(FetchRequestData request, Map<Place, Wish> wishes, int partitionMaxBytes) {
    Map<Place, Wish> known = epoch == 0 ? Map.of() : told;
    FetchTopic topic = null;
    for (Map.Entry<Place, Wish> each : wishes.entrySet()) {
      Place place = each.getKey();
      if (!each.getValue().equals(known.get(place))) {
        if (topic == null || !topic.topicId().equals(place.topicId())) {
          topic = new FetchTopic().setTopicId(place.topicId());
          request.topics().add(topic);
        }
        topic.partitions().add(each.getValue().onTheWire(place.partition(), partitionMaxBytes));
      }
    }
    for (Place place : known.keySet()) {
      if (!wishes.containsKey(place)) {
        request
            .forgottenTopicsData()
            .add(
                new ForgottenTopic()
                    .setTopicId(place.topicId())
                    .setPartitions(List.of(place.partition())));
      }
    }
    told = wishes;
    return request.setSessionId(id).setSessionEpoch(epoch);
  }

  void answered(FetchResponseData response) {
    id = response.sessionId();
    epoch = id == 0 ? 0 : Math.max(1, epoch + 1);
  }

  /** The leader may or may not have seen the last request. The next replaces the session. */
  void lost() {
    epoch = 0;
  }
}
