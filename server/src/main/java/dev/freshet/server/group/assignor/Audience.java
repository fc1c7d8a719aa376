package dev.freshet.server.group.assignor;

import dev.freshet.server.group.assignor.Cohort.Subscriber;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Topics that have the same subscribers. Working on these rather than on single topics keeps the
 * cost from being members times topics.
 */
record Audience(List<AssignableTopic> topics, List<Subscriber> members) {
  /** Each subscribed topic is in exactly one audience. The smallest audiences come first. */
  static List<Audience> of(List<Cohort> cohorts) {
    Map<AssignableTopic, List<Integer>> cohortsByTopic = new LinkedHashMap<>();
    for (int i = 0; i < cohorts.size(); i++) {
      for (AssignableTopic topic : cohorts.get(i).topics()) {
        cohortsByTopic.computeIfAbsent(topic, key -> new ArrayList<>()).add(i);
      }
    }
    Map<List<Integer>, Audience> byCohorts = new LinkedHashMap<>();
    cohortsByTopic.forEach(
        (topic, indexes) ->
            byCohorts.computeIfAbsent(indexes, key -> gather(cohorts, key)).topics.add(topic));
    List<Audience> audiences = new ArrayList<>(byCohorts.values());
    audiences.sort(Comparator.comparingInt(audience -> audience.members.size()));
    return audiences;
  }

  private static Audience gather(List<Cohort> cohorts, List<Integer> indexes) {
    List<Subscriber> members = new ArrayList<>();
    indexes.forEach(index -> members.addAll(cohorts.get(index).members()));
    return new Audience(new ArrayList<>(), members);
  }
}
