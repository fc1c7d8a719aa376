package dev.freshet.server.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.advice.Inspection.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Healthy topics of many shapes, read whole and sampled. The seed is in each test's name. */
class NoFalseFindingsTest {
  static IntStream seeds() {
    return IntStream.range(0, 100);
  }

  private static Limits limits(Random random) {
    return random.nextBoolean()
        ? Limits.DEFAULT
        : new Limits(100 << random.nextInt(7), 10_000L << random.nextInt(10));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void evenlyKeyedTopics(int seed) throws IOException {
    var random = new Random(seed * 7919L);
    int partitions = 1 + random.nextInt(1 << random.nextInt(8));
    int keys = partitions * (3 + random.nextInt(1 << random.nextInt(10)));
    var partitioner = List.of(Partitioner.values()).get(random.nextInt(4));
    var topics = new FakeTopics();
    for (String topic : List.of("a", "b")) {
      topics
          .size(topic, partitions)
          .write(
              topic,
              partitioner,
              random.nextInt(2 << random.nextInt(14)),
              index ->
                  UUID.nameUUIDFromBytes(
                          ByteBuffer.allocate(8).putInt(seed).putInt(random.nextInt(keys)).array())
                      .toString());
    }

    Report report = topics.inspect(limits(random));

    assertThat(report.findings()).isEmpty();
    // Over two partitions, sarama's two ways with the sign come to the same.
    boolean twin = partitions == 2 && partitioner == Partitioner.FNV1A_REFERENCE;
    assertThat(report.topics())
        .map(Report.Topic::partitioner)
        .isSubsetOf(twin ? "fnv1a" : partitioner.toString(), "unknown");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void smallSamplesHoweverLopsided(int seed) throws IOException {
    var random = new Random(seed * 7919L);
    var topics = new FakeTopics().size("a", 1 + random.nextInt(20));
    topics.write(
        "a", Partitioner.MURMUR2, random.nextInt(100), index -> "k" + random.nextInt(1 + seed % 9));

    assertThat(topics.inspect().findings()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keylessTopicsRoundRobinOrSticky(int seed) throws IOException {
    var random = new Random(seed * 7919L);
    int partitions = 2 + random.nextInt(20);
    var topics = new FakeTopics().size("a", partitions);
    for (int batch = random.nextInt(40); batch >= 0; batch--) {
      boolean sticky = seed % 2 == 0;
      topics.put(
          "a",
          sticky ? random.nextInt(partitions) : batch % partitions,
          sticky ? random.nextInt(2000) : 50,
          index -> null);
    }

    Report report = topics.inspect(limits(random));

    assertThat(report.findings()).isEmpty();
    assertThat(report.topics().get(0).nullKeyShare()).isEqualTo(1);
  }

  @Test
  void retentionThatHasReachedOnlySomePartitions() throws IOException {
    var topics =
        new FakeTopics().size("a", 4).write("a", Partitioner.CRC32, 40_000, index -> "k" + index);
    IntStream.range(1, 4).forEach(partition -> topics.trim(partition, 9_000));

    assertThat(topics.inspect().findings()).isEmpty();
  }

  @Test
  void abortedRecordsAndMarkersMakeNoPartitionHot() throws IOException {
    var topics =
        new FakeTopics().size("a", 4).write("a", Partitioner.CRC32, 4_000, index -> "k" + index);
    topics.put("a", 2, 50_000, index -> FakeTopics.UNSEEN);

    Report report = topics.inspect();

    assertThat(report.findings()).isEmpty();
    assertThat(report.topics().get(0).records()).isEqualTo(4_000);
    assertThat(topics.inspect(new Limits(6_000, 1 << 20)).findings()).as("in a sample").isEmpty();
  }

  @Test
  void emptyKeysThatLibrdkafkaScatters() throws IOException {
    var topics =
        new FakeTopics().size("a", 4).put("a", 0, 5_000, index -> "").put("a", 1, 90, index -> "");

    assertThat(topics.inspect().findings()).isEmpty();
  }
}
