package dev.freshet.server.advice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.advice.Inspection.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Logs in memory, in which every offset costs 100 bytes. */
final class FakeTopics implements KeySource {
  /** Stands in a log for a marker, or a record that was aborted or compacted away. */
  static final String UNSEEN = "(unseen)";

  private final Map<String, List<List<String>>> topics = new LinkedHashMap<>();
  private final Map<Integer, Integer> starts = new HashMap<>();

  static int partitionOf(Partitioner partitioner, String key, int count) {
    return partitioner.partitionOf(Key.of(UTF_8.encode(key)), count);
  }

  /** Creates a topic, or adds partitions to it. */
  FakeTopics size(String topic, int partitions) {
    var logs = topics.computeIfAbsent(topic, name -> new ArrayList<>());
    while (logs.size() < partitions) {
      logs.add(new ArrayList<>());
    }
    return this;
  }

  FakeTopics write(String topic, Partitioner partitioner, int records, IntFunction<String> keys) {
    var logs = topics.get(topic);
    for (int index = 0; index < records; index++) {
      String key = keys.apply(index);
      logs.get(partitionOf(partitioner, key, logs.size())).add(key);
    }
    return this;
  }

  FakeTopics put(String topic, int partition, int records, IntFunction<String> keys) {
    IntStream.range(0, records).mapToObj(keys).forEach(topics.get(topic).get(partition)::add);
    return this;
  }

  /** As retention would. */
  void trim(int partition, int start) {
    starts.put(partition, start);
  }

  Report inspect() throws IOException {
    return inspect(Limits.DEFAULT);
  }

  Report inspect(Limits limits) throws IOException {
    return Inspection.run(this, List.copyOf(topics.keySet()), limits, true);
  }

  @Override
  public List<Extent> extents(String topic) {
    var logs = topics.get(topic);
    return IntStream.range(0, logs.size())
        .mapToObj(index -> new Extent(starts.getOrDefault(index, 0), logs.get(index).size()))
        .toList();
  }

  @Override
  public void read(String topic, List<Span> spans, Sink sink) {
    assertThat(spans).hasSizeLessThanOrEqualTo(64).map(Span::partition).doesNotHaveDuplicates();
    for (Span span : spans) {
      int offset = (int) span.from();
      int records = 0;
      long bytes = 0;
      while (offset < span.to() && records < span.maxRecords() && bytes < span.maxBytes()) {
        String key = topics.get(topic).get(span.partition()).get(offset++);
        bytes += 100;
        if (!UNSEEN.equals(key)) {
          records++;
          sink.key(span.partition(), key == null ? null : UTF_8.encode(key));
        }
      }
      sink.passed(span.partition(), offset, bytes);
    }
  }
}
