package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** What partitions cost: to create, to use once, and to bring back after a stop. */
final class PartitionWorkloads {
  private static final int PARTITIONS = 2_000;
  private static final int TOPICS_UNDER_LIMITS = 10;
  private static final int MAX_OPEN_FILES = 1024;
  private static final int HEAP_MEGABYTES = 512;

  private PartitionWorkloads() {}

  static void createAndCrash(Trials trials) throws Exception {
    int partitions = (int) trials.options().scaled(PARTITIONS);
    trials.inRounds(
        trials.onFreshBroker(Flush.BROKER_NEVER_SYNCS, node -> createAndCrash(node, partitions)));
  }

  private static List<Figure> createAndCrash(Node node, int partitions) throws Exception {
    node.start();
    node.createTopic(1, Map.of()); // Connects the admin client.
    var creating = new Stopwatch();
    List<LoadTopic> topics = List.of(node.createTopic(partitions, Map.of()));
    double createMs = creating.millis();

    MemoryRecords record = JsonRecords.single();
    write(node, topics, record);
    node.kill();
    double restartMs = restartMs(node, topics);
    read(node, topics, record);
    return List.of(
        new Figure(
            "Create " + Report.format(partitions) + " partitions, until all answer (ms)", createMs),
        new Figure(
            "Restart after `kill -9` with a record in each, until all answer (ms)", restartMs));
  }

  static void underLimits(Trials trials) throws Exception {
    int perTopic = (int) trials.options().scaled(PARTITIONS);
    trials.inRounds(trials.onFreshBroker(Map.of(), node -> underLimits(node, perTopic)));
  }

  private static List<Figure> underLimits(Node node, int perTopic) throws Exception {
    node.limit(MAX_OPEN_FILES, HEAP_MEGABYTES);
    node.start();
    String name = Report.format(TOPICS_UNDER_LIMITS * perTopic) + " partitions: ";
    var figures = new ArrayList<Figure>();
    var topics = new ArrayList<LoadTopic>();
    MemoryRecords record = JsonRecords.single();

    var creating = new Stopwatch();
    while (topics.size() < TOPICS_UNDER_LIMITS) {
      topics.add(node.createTopic(perTopic, Map.of()));
    }
    figures.add(new Figure(name + "create (ms)", creating.millis()));

    var writing = new Stopwatch();
    write(node, topics, record);
    figures.add(new Figure(name + "write a record to each (ms)", writing.millis()));

    var reading = new Stopwatch();
    read(node, topics, record);
    figures.add(new Figure(name + "read each (ms)", reading.millis()));
    figures.add(new Figure(name + "resident memory (MB)", node.usage().residentBytes() / 1e6));
    figures.add(new Figure(name + "open files", node.usage().openFiles()));

    node.stop();
    figures.add(new Figure(name + "clean restart, until all answer (ms)", restartMs(node, topics)));
    read(node, topics, record);
    return figures;
  }

  private static void write(Node node, List<LoadTopic> topics, MemoryRecords record)
      throws IOException {
    try (var client = new DirectClient(node.address())) {
      for (LoadTopic topic : topics) {
        client.produceToEachPartition(topic, record);
      }
    }
  }

  private static void read(Node node, List<LoadTopic> topics, MemoryRecords record)
      throws IOException {
    try (var client = new DirectClient(node.address())) {
      for (LoadTopic topic : topics) {
        for (int partition = 0; partition < topic.partitions(); partition++) {
          client.checkHolds(topic, partition, 0, record);
        }
      }
    }
  }

  private static double restartMs(Node node, List<LoadTopic> topics) throws Exception {
    var elapsed = new Stopwatch();
    node.start();
    for (LoadTopic topic : topics) {
      assertThat(node.awaitEndOffsets(topic)).as("end offsets after a restart").containsOnly(1);
    }
    return elapsed.millis();
  }
}
