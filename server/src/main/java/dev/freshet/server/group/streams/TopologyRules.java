package dev.freshet.server.group.streams;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.Copartition;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.metadata.TopicNames;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/** What must hold of a topology, whichever topics exist. */
final class TopologyRules {
  private TopologyRules() {}

  static void check(Topology topology) throws Refusal {
    for (String topic : topology.topics()) {
      String problem = TopicNames.problem(topic);
      if (problem != null) {
        throw invalid("'%s' is not a valid topic name. %s".formatted(printable(topic), problem));
      }
      if (TopicNames.isInternal(topic)) {
        throw invalid("A topology cannot use the broker's own topic %s.".formatted(topic));
      }
    }
    Set<String> ids = new HashSet<>();
    Set<String> inputs = new HashSet<>();
    for (Subtopology subtopology : topology.subtopologies()) {
      if (!ids.add(subtopology.id())) {
        throw invalid("Two subtopologies have the id %s.".formatted(printable(subtopology.id())));
      }
      check(subtopology);
      for (String topic : subtopology.inputs()) {
        // Its offsets would have two owners. This also keeps the tasks fewer than the partitions.
        if (!inputs.add(topic)) {
          throw invalid("Topic %s is read twice.".formatted(topic));
        }
      }
    }
    Map<String, Integer> counts = RepartitionCounts.of(topology, source -> 1);
    for (Subtopology subtopology : topology.subtopologies()) {
      for (InternalTopic topic : subtopology.repartitionSources()) {
        if (!counts.containsKey(topic.name())) {
          throw invalid(
              "Repartition topic %s has no partition count: nothing writes to it, or only a loop does."
                  .formatted(topic.name()));
        }
      }
    }
  }

  private static void check(Subtopology subtopology) throws Refusal {
    if (subtopology.inputs().isEmpty()) {
      throw invalid("Subtopology %s reads no topic.".formatted(printable(subtopology.id())));
    }
    for (InternalTopic topic : subtopology.changelogs()) {
      if (topic.partitions() != 0) {
        throw invalid(
            "Changelog %s asks for %d partitions, but must leave that open."
                .formatted(topic.name(), topic.partitions()));
      }
    }
    for (InternalTopic topic : subtopology.repartitionSources()) {
      if (topic.partitions() < 0) {
        throw invalid(
            "Repartition topic %s asks for %d partitions."
                .formatted(topic.name(), topic.partitions()));
      }
    }
    for (Copartition joined : subtopology.copartitions()) {
      if (!pointInto(joined.sources(), subtopology.sources())
          || !pointInto(joined.repartitionSources(), subtopology.repartitionSources())) {
        throw invalid(
            "A copartition group of subtopology %s points to no topic."
                .formatted(printable(subtopology.id())));
      }
    }
  }

  private static boolean pointInto(List<Short> indexes, List<?> topics) {
    return indexes.stream().allMatch(index -> index >= 0 && index < topics.size());
  }

  private static Refusal invalid(String reason) {
    return new Refusal(Errors.STREAMS_INVALID_TOPOLOGY, reason);
  }
}
