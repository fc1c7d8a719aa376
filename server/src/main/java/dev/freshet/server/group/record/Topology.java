package dev.freshet.server.group.record;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a Streams application reads, and which internal topics it needs. */
public record Topology(int epoch, List<Subtopology> subtopologies) {
  public static final Topology NONE = new Topology(-1, List.of());

  /** Ids are numbers as a rule, so the shorter comes first. */
  public Topology {
    subtopologies =
        subtopologies.stream()
            .sorted(
                Comparator.comparingInt((Subtopology each) -> each.id().length())
                    .thenComparing(Subtopology::id))
            .toList();
  }

  /** Every topic that it names. */
  public Set<String> topics() {
    Set<String> topics = new LinkedHashSet<>();
    for (Subtopology each : subtopologies) {
      topics.addAll(each.inputs());
      topics.addAll(each.repartitionSinks());
      each.changelogs().forEach(topic -> topics.add(topic.name()));
    }
    return topics;
  }

  /** A part of the application that exchanges records with the others only through topics. */
  public record Subtopology(
      String id,
      List<String> sources,
      List<InternalTopic> changelogs,
      List<String> repartitionSinks,
      List<InternalTopic> repartitionSources,
      List<Copartition> copartitions) {
    /** The topics that it reads. */
    public List<String> inputs() {
      return Stream.concat(sources.stream(), repartitionSources.stream().map(InternalTopic::name))
          .toList();
    }
  }

  /**
   * A repartition topic or a changelog.
   *
   * @param partitions 0 if that follows from other topics
   * @param replicationFactor 0 for the broker's default
   */
  public record InternalTopic(
      String name, int partitions, short replicationFactor, Map<String, String> configs) {
    public InternalTopic withPartitions(int count) {
      return new InternalTopic(name, count, replicationFactor, configs);
    }
  }

  /**
   * Topics that are joined, and so need the same partition count: indexes into their subtopology's
   * lists.
   */
  public record Copartition(List<Short> sources, List<Short> repartitionSources) {}
}
