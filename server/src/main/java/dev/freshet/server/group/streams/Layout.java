package dev.freshet.server.group.streams;

import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.Copartition;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.streams.Status.Code;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A valid topology laid over the topics of one moment: its tasks, or what stands in their way.
 * Immutable.
 */
final class Layout {
  /** So that the detail of a status fits its field. */
  private static final int MAX_LISTED_COUNTS = 50;

  /** Null if every topic exists and has the right partition count. */
  final @Nullable Status obstacle;

  /** The internal topics to create, which is left until nothing else is wrong. */
  final List<InternalTopic> missing;

  private final Topology topology;
  private final Map<String, Integer> existing = new HashMap<>();
  private final Map<String, Integer> wanted = new TreeMap<>();
  private final Map<String, Integer> taskCounts = new HashMap<>();

  Layout(Topology topology, ClusterView view) {
    this.topology = topology;
    for (String name : topology.topics()) {
      AssignableTopic topic = view.topic(name);
      if (topic != null) {
        existing.put(name, topic.partitionCount());
      }
    }
    Status fault = derive();
    missing = fault == null ? findMissing() : List.of();
    obstacle =
        missing.isEmpty()
            ? fault
            : new Status(
                Code.MISSING_INTERNAL_TOPICS,
                "The group waits for its internal topics "
                    + Status.list(missing.stream().map(InternalTopic::name).toList()));
  }

  boolean isReady() {
    return obstacle == null;
  }

  /** How many tasks a subtopology has: none unless the layout is ready. */
  int taskCount(String subtopology) {
    return isReady() ? taskCounts.getOrDefault(subtopology, 0) : 0;
  }

  /** Whether there is such a task, or will be once the internal topics exist. */
  boolean has(TaskId task) {
    return task.partition() >= 0
        && task.partition() < taskCounts.getOrDefault(task.subtopology(), 0);
  }

  /** 0 for a topic that does not exist. */
  int partitionCount(String topic) {
    return existing.getOrDefault(topic, 0);
  }

  /** The topology with, once it is ready, the partition counts of its internal topics. */
  Topology resolved() {
    if (!isReady()) {
      return topology;
    }
    return new Topology(
        topology.epoch(),
        topology.subtopologies().stream()
            .map(
                each ->
                    new Subtopology(
                        each.id(),
                        each.sources(),
                        resolved(each.changelogs()),
                        each.repartitionSinks(),
                        resolved(each.repartitionSources()),
                        each.copartitions()))
            .toList());
  }

  private List<InternalTopic> resolved(List<InternalTopic> topics) {
    return topics.stream().map(topic -> topic.withPartitions(countOf(topic.name()))).toList();
  }

  /** Works out all partition counts, and returns the first fault that it meets. */
  private @Nullable Status derive() {
    List<String> absent =
        topology.subtopologies().stream()
            .flatMap(each -> each.sources().stream())
            .filter(topic -> !existing.containsKey(topic))
            .sorted()
            .toList();
    if (!absent.isEmpty()) {
      return new Status(
          Code.MISSING_SOURCE_TOPICS,
          "The topology reads " + Status.list(absent) + ", which must be created first");
    }
    wanted.putAll(RepartitionCounts.of(topology, this::partitionCount));
    for (Subtopology subtopology : topology.subtopologies()) {
      for (Copartition joined : subtopology.copartitions()) {
        String fault = align(subtopology, joined);
        if (fault != null) {
          return new Status(Code.INCORRECTLY_PARTITIONED_TOPICS, fault);
        }
      }
      int taskCount = subtopology.inputs().stream().mapToInt(this::countOf).max().orElseThrow();
      taskCounts.put(subtopology.id(), taskCount);
      subtopology.changelogs().forEach(topic -> wanted.put(topic.name(), taskCount));
    }
    for (Map.Entry<String, Integer> topic : wanted.entrySet()) {
      int count = countOf(topic.getKey());
      if (count != topic.getValue()) {
        return new Status(
            Code.INCORRECTLY_PARTITIONED_TOPICS,
            "Internal topic %s has %d partitions, but the topology needs %d. Reset the application to have it made anew."
                .formatted(topic.getKey(), count, topic.getValue()));
      }
    }
    return null;
  }

  /**
   * Gives joined topics one partition count: that of the sources, or else of the repartition topics
   * that have their own, or else the greatest.
   */
  private @Nullable String align(Subtopology subtopology, Copartition joined) {
    List<InternalTopic> internal =
        joined.repartitionSources().stream()
            .map(index -> subtopology.repartitionSources().get(index))
            .toList();
    SortedMap<String, Integer> given = new TreeMap<>();
    joined.sources().stream()
        .map(index -> subtopology.sources().get(index))
        .forEach(topic -> given.put(topic, countOf(topic)));
    if (given.isEmpty()) {
      internal.stream()
          .filter(topic -> topic.partitions() > 0)
          .forEach(topic -> given.put(topic.name(), topic.partitions()));
    }
    if (new HashSet<>(given.values()).size() > 1) {
      return "Topics that are joined need equal partition counts, but have "
          + given.entrySet().stream()
              .limit(MAX_LISTED_COUNTS)
              .map(Object::toString)
              .collect(Collectors.joining(", "));
    }
    int count =
        given.isEmpty()
            ? internal.stream().mapToInt(topic -> countOf(topic.name())).max().orElse(0)
            : given.values().iterator().next();
    for (InternalTopic topic : internal) {
      if (topic.partitions() > 0 && topic.partitions() != count) {
        // In Kafka's words, which its KStreamRepartitionIntegrationTest looks for.
        return "Number of partitions [%d] of repartition topic [%s] doesn't match number of partitions [%d] of the source topic."
            .formatted(topic.partitions(), topic.name(), count);
      }
      wanted.put(topic.name(), count);
    }
    return null;
  }

  private List<InternalTopic> findMissing() {
    Map<String, InternalTopic> absent = new TreeMap<>();
    for (Subtopology subtopology : topology.subtopologies()) {
      Stream.concat(subtopology.repartitionSources().stream(), subtopology.changelogs().stream())
          .filter(topic -> !existing.containsKey(topic.name()))
          .forEach(topic -> absent.putIfAbsent(topic.name(), topic));
    }
    return resolved(List.copyOf(absent.values()));
  }

  /** The partitions that a topic has or, failing that, is to get. */
  private int countOf(String topic) {
    return existing.getOrDefault(topic, wanted.getOrDefault(topic, 0));
  }
}
