package dev.freshet.server.metadata;

import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The topics of an image, under each key that they are looked up by.
 *
 * @param dotted the names that hold a '.', by {@link TopicNames#collisionKey}
 * @param loads by node id
 */
record Topics(
    SortedTree<String, TopicImage> byName,
    SortedTree<Uuid, TopicImage> byId,
    SortedTree<String, String> dotted,
    SortedTree<Integer, Load> loads,
    int partitionCount) {
  static final Topics NONE =
      new Topics(new SortedTree<>(), new SortedTree<>(), new SortedTree<>(), new SortedTree<>(), 0);

  /** Adds a topic, or replaces an earlier state of it. */
  Topics with(TopicImage topic) {
    String name = topic.name();
    TopicImage before = byId.get(topic.id());
    List<PartitionImage> replaced = before == null ? List.of() : before.partitions();
    return new Topics(
        byName.with(name, topic),
        byId.with(topic.id(), topic),
        name.contains(".") ? dotted.with(TopicNames.collisionKey(name), name) : dotted,
        Load.after(loads, replaced, topic.partitions()),
        partitionCount + topic.partitions().size() - replaced.size());
  }

  Topics without(TopicImage topic) {
    return new Topics(
        byName.without(topic.name()),
        byId.without(topic.id()),
        dotted.without(TopicNames.collisionKey(topic.name())),
        Load.after(loads, topic.partitions(), List.of()),
        partitionCount - topic.partitions().size());
  }

  /** The {@link Footprint} of the replicas on the broker that has the most. */
  long replicasBytes() {
    long most = 0;
    for (Load load : loads.values()) {
      most = Math.max(most, load.replicas());
    }
    return most * Footprint.REPLICA_BYTES;
  }

  /** The topic whose name is this one once '.' and '_' are taken for the same, if any. */
  @Nullable String collidingWith(String name) {
    String key = TopicNames.collisionKey(name);
    return byName.get(key) != null ? key : dotted.get(key);
  }
}
