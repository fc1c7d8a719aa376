package dev.freshet.server.advice;

import dev.freshet.server.advice.KeySource.Extent;
import dev.freshet.server.advice.Report.KeyUse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What was read of one topic.
 *
 * @param keys where each key was seen, by ascending partition
 */
record Sample(
    String topic, List<Part> parts, Map<Key, List<Sighting>> keys, long bytesRead, boolean whole) {
  static final int EXAMPLES = 5;
  private static final int PARTITIONS_SHOWN = 8;

  /**
   * One partition.
   *
   * @param records an estimate, which includes those without a key
   * @param fewestRecords as many as there are if all that was not read is like its emptiest span
   */
  record Part(
      Extent extent, double records, double fewestRecords, int seen, List<Sighting> sightings) {
    double keyedRecords() {
      return sightings.stream().mapToDouble(Sighting::records).sum();
    }
  }

  int partitionCount() {
    return parts.size();
  }

  double records() {
    return parts.stream().mapToDouble(Part::records).sum();
  }

  long seen() {
    return parts.stream().mapToLong(Part::seen).sum();
  }

  long keyedSeen() {
    return sightings().mapToLong(Sighting::seen).sum();
  }

  Stream<Sighting> sightings() {
    return parts.stream().flatMap(part -> part.sightings().stream());
  }

  /** The most used of these keys. */
  List<KeyUse> busiest(Stream<Key> among) {
    double all = records();
    return among
        .map(key -> Map.entry(key, sightingsOf(key).stream().mapToDouble(Sighting::records).sum()))
        .sorted(
            Map.Entry.<Key, Double>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
        .limit(EXAMPLES)
        .map(
            use ->
                new KeyUse(
                    use.getKey().text(), use.getValue() / all, shownPartitionsOf(use.getKey())))
        .toList();
  }

  List<Integer> partitionsOf(Key key) {
    return sightingsOf(key).stream().map(Sighting::partition).toList();
  }

  List<Integer> shownPartitionsOf(Key key) {
    return partitionsOf(key).stream().limit(PARTITIONS_SHOWN).toList();
  }

  private List<Sighting> sightingsOf(Key key) {
    return keys.getOrDefault(key, List.of());
  }
}
