package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * Gives each repartition topic that has no partition count of its own the greatest among the inputs
 * of the subtopology that writes it.
 *
 * <p>Kafka sweeps over the subtopologies again and again, and settles each as soon as it knows any
 * of its inputs. Topics that exist were made by that rule, so the order here is the same. A queue
 * stands in for the sweeps, of which a long chain would need one for each link.
 */
final class RepartitionCounts {
  private RepartitionCounts() {}

  private record Visit(int sweep, int index) {}

  /** Leaves out the topics whose count follows from nothing. */
  static Map<String, Integer> of(Topology topology, ToIntFunction<String> sourceCounts) {
    List<Subtopology> subtopologies = topology.subtopologies();
    Map<String, Integer> counts = new HashMap<>();
    Map<String, Integer> readers = new HashMap<>();
    Queue<Visit> visits =
        new PriorityQueue<>(Comparator.comparingInt(Visit::sweep).thenComparingInt(Visit::index));
    for (int index = 0; index < subtopologies.size(); index++) {
      boolean knowsAnInput = !subtopologies.get(index).sources().isEmpty();
      for (InternalTopic topic : subtopologies.get(index).repartitionSources()) {
        readers.put(topic.name(), index);
        if (topic.partitions() > 0) {
          counts.put(topic.name(), topic.partitions());
          knowsAnInput = true;
        }
      }
      if (knowsAnInput) {
        visits.add(new Visit(0, index));
      }
    }
    var settled = new boolean[subtopologies.size()];
    while (!visits.isEmpty()) {
      Visit visit = visits.remove();
      if (settled[visit.index()]) {
        continue;
      }
      settled[visit.index()] = true;
      Subtopology writer = subtopologies.get(visit.index());
      int count =
          IntStream.concat(
                  writer.sources().stream().mapToInt(sourceCounts),
                  writer.repartitionSources().stream()
                      .mapToInt(topic -> counts.getOrDefault(topic.name(), 0)))
              .max()
              .orElseThrow();
      for (String sink : writer.repartitionSinks()) {
        Integer reader = readers.get(sink);
        if (reader != null && counts.putIfAbsent(sink, count) == null) {
          visits.add(new Visit(visit.sweep() + (reader > visit.index() ? 0 : 1), reader));
        }
      }
    }
    return counts;
  }
}
