package dev.freshet.server.group.share;

import dev.freshet.server.group.record.ShareGroupRecord.ShareTopics;
import dev.freshet.server.group.record.ShareGroupRecord.TopicStates;
import dev.freshet.server.group.registry.ClusterView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/**
 * The records that note where a group has state, at each step of making and removing it. Each also
 * forgets the topics that are gone.
 */
final class StatePlaces {
  private StatePlaces() {}

  static ShareTopics initializing(
      ShareGroup group, Map<Uuid, List<Integer>> indexes, ClusterView view) {
    Map<Uuid, TopicStates> topics = current(group, view);
    indexes.forEach(
        (id, asked) -> {
          String name = view.nameOf(id);
          if (name != null) {
            TopicStates old = topics.get(id);
            Set<Integer> pending = new HashSet<>(asked);
            pending.addAll(old == null ? Set.of() : old.initializing());
            pending.removeAll(group.initialized(id));
            topics.put(id, new TopicStates(name, pending, group.initialized(id), false));
          }
        });
    return new ShareTopics(group.id, topics);
  }

  static ShareTopics initialized(
      ShareGroup group, Map<Uuid, List<Integer>> indexes, ClusterView view) {
    Map<Uuid, TopicStates> topics = current(group, view);
    indexes.forEach(
        (id, made) ->
            topics.computeIfPresent(
                id,
                (same, old) -> {
                  Set<Integer> done = new HashSet<>(old.initialized());
                  done.addAll(made);
                  Set<Integer> pending = new HashSet<>(old.initializing());
                  pending.removeAll(done);
                  return new TopicStates(old.name(), pending, done, false);
                }));
    return new ShareTopics(group.id, topics);
  }

  static ShareTopics deleting(ShareGroup group, Set<Uuid> topicIds, ClusterView view) {
    Map<Uuid, TopicStates> topics = current(group, view);
    topics.replaceAll(
        (id, old) ->
            topicIds.contains(id) ? new TopicStates(old.name(), Set.of(), Set.of(), true) : old);
    return new ShareTopics(group.id, topics);
  }

  static ShareTopics deleted(ShareGroup group, Set<Uuid> topicIds, ClusterView view) {
    Map<Uuid, TopicStates> topics = current(group, view);
    topics.keySet().removeAll(topicIds);
    return new ShareTopics(group.id, topics);
  }

  private static Map<Uuid, TopicStates> current(ShareGroup group, ClusterView view) {
    Map<Uuid, TopicStates> topics = new HashMap<>(group.topics);
    topics.keySet().removeIf(id -> view.nameOf(id) == null);
    return topics;
  }
}
