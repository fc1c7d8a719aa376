package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** How long stock consumers with {@code group.protocol=consumer} wait for their partitions. */
final class RebalanceWorkload {
  private static final int PARTITIONS = 12;
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** Long enough for the group to be back at its usual heartbeat, and no multiple of that. */
  private static final Duration QUIET = Duration.ofSeconds(12);

  private RebalanceWorkload() {}

  static void run(Trials trials) throws Exception {
    trials.inRounds(trials.onFreshBroker(Map.of(), RebalanceWorkload::measure));
  }

  private static List<Figure> measure(Node node) throws Exception {
    node.start();
    LoadTopic topic = node.createTopic(PARTITIONS, Map.of());
    List<KafkaConsumer<byte[], byte[]>> members = new ArrayList<>();
    try {
      join(node, topic, members); // Creates the offsets topic.
      double secondMs = join(node, topic, members);
      for (var quiet = new Stopwatch(); quiet.isWithin(QUIET); ) {
        poll(members);
      }
      double lateMs = join(node, topic, members);
      return List.of(
          new Figure("A second consumer has its partitions, right after the first (ms)", secondMs),
          new Figure("A third consumer has its partitions, 12 s later (ms)", lateMs));
    } finally {
      members.forEach(KafkaConsumer::close);
    }
  }

  /** Adds a member, and returns the milliseconds until each has its share. */
  private static double join(
      Node node, LoadTopic topic, List<KafkaConsumer<byte[], byte[]>> members) {
    var member =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                node.bootstrapServers(),
                "group.id",
                topic.name(),
                "group.protocol",
                "consumer"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    members.add(member);
    var elapsed = new Stopwatch();
    member.subscribe(List.of(topic.name()));
    while (!members.stream()
        .allMatch(each -> each.assignment().size() == PARTITIONS / members.size())) {
      assertThat(elapsed.isWithin(PATIENCE)).as("the group settles in time").isTrue();
      poll(members);
    }
    double ms = elapsed.millis();
    assertThat(members.stream().flatMap(each -> each.assignment().stream()))
        .doesNotHaveDuplicates();
    return ms;
  }

  private static void poll(List<KafkaConsumer<byte[], byte[]>> members) {
    members.forEach(member -> member.poll(Duration.ofMillis(5)));
  }
}
