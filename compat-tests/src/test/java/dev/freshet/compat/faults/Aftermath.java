package dev.freshet.compat.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.apache.kafka.common.TopicPartition;

/** Looks at what a healed cluster holds. */
final class Aftermath {
  private final ClusterProcess cluster;
  private final History history;

  Aftermath(ClusterProcess cluster, History history) {
    this.cluster = cluster;
    this.history = history;
  }

  /** Waits until a group has committed past the last record of a topic that nobody writes to. */
  void awaitAllConsumed(String group, String topic) {
    Map<TopicPartition, Long> last = new HashMap<>();
    read(Client.partitionsOf(topic)).forEach(entry -> last.put(entry.partition(), entry.offset()));
    cluster.await(
        () ->
            assertThat(noteOffsets(group, topic))
                .allSatisfy(
                    (partition, offset) -> assertThat(offset).isGreaterThan(last.get(partition))));
  }

  /** Adds a group's offsets to the history, with -1 for none, and returns them. */
  Map<TopicPartition, Long> noteOffsets(String group, String topic) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    long askedAt = history.now();
    try (var consumer = cluster.consumer(Map.of("group.id", group))) {
      consumer
          .committed(Set.copyOf(Client.partitionsOf(topic)))
          .forEach(
              (partition, found) -> offsets.put(partition, found == null ? -1 : found.offset()));
    }
    offsets.forEach(
        (partition, offset) -> history.saw(History.committed(group, partition), offset, askedAt));
    return offsets;
  }

  /** All committed records. A transaction that hangs keeps the reader from the end, and fails. */
  List<Entry> read(List<TopicPartition> partitions) {
    List<Entry> contents = new ArrayList<>();
    try (var uncommitted = cluster.consumer(Map.of());
        var consumer =
            cluster.consumer(
                Map.of("isolation.level", "read_committed", "max.poll.records", 100_000))) {
      Map<TopicPartition, Long> ends = uncommitted.endOffsets(partitions);
      consumer.assign(partitions);
      cluster.await(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> contents.add(Entry.of(record)));
            ends.forEach(
                (partition, end) ->
                    assertThat(consumer.position(partition))
                        .as("how far %s can be read", partition)
                        .isGreaterThanOrEqualTo(end));
          });
    }
    return contents;
  }

  /** Waits until the nodes hold the same bytes, however they have divided them into segments. */
  void awaitEqualReplicas(List<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      cluster.await(
          () -> {
            Set<Long> checksums = new HashSet<>();
            for (BrokerProcess node : cluster.nodes()) {
              checksums.add(checksumOfLog(node.dataDir().resolve(partition.toString())));
            }
            assertThat(checksums).as("the checksums of the replicas of %s", partition).hasSize(1);
          });
    }
  }

  private static long checksumOfLog(Path folder) throws IOException {
    var checksum = new CRC32C();
    try (var files = Files.list(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".log")).sorted().toList()) {
        checksum.update(Files.readAllBytes(file));
      }
    }
    return checksum.getValue();
  }
}
