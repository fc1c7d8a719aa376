package dev.freshet.server.advice;

import static dev.freshet.server.advice.Partitioner.CRC32;
import static dev.freshet.server.advice.Partitioner.MURMUR2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.freshet.server.advice.Inspection.Limits;
import dev.freshet.server.advice.Report.Finding;
import dev.freshet.server.advice.Report.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InspectionTest {
  private final FakeTopics topics = new FakeTopics().size("a", 6);

  private static List<Kind> kinds(Report report) {
    return report.findings().stream().map(Finding::kind).toList();
  }

  @Test
  void namesTheKeyThatMakesAPartitionHotFromASample() throws IOException {
    topics.write("a", MURMUR2, 60_000, index -> index % 10 < 3 ? "big" : "k" + index % 997);

    Report report = topics.inspect(new Limits(3_000, 1 << 20));

    assertThat(kinds(report)).containsExactly(Kind.HOT_PARTITION);
    assertThat(report.recordsRead()).isBetween(2_900L, 3_000L);
    assertThat(report.bytesRead()).isEqualTo(100 * report.recordsRead());
    Report.Topic topic = report.topics().get(0);
    assertThat(topic.readWhole()).isFalse();
    assertThat(topic.records()).isEqualTo(60_000);
    var hot = topic.partitions().get(FakeTopics.partitionOf(MURMUR2, "big", 6));
    assertThat(hot.hotKeys()).map(Report.KeyUse::key).containsExactly("big");
    assertThat(hot.hotKeys().get(0).share()).isCloseTo(0.3, within(0.03));
  }

  @Test
  void findsAPartitionThatGetsTooManyKeys() throws IOException {
    topics
        .write("a", MURMUR2, 6_000, index -> "k" + index)
        .put("a", 0, 3_000, index -> "x" + index);

    assertThat(topics.inspect().findings())
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains("in partition 0", "No single key");
  }

  @Test
  void findsTooFewKeys() throws IOException {
    topics.write("a", MURMUR2, 900, index -> List.of("EU", "US", "Asia").get(index % 3));

    assertThat(kinds(topics.inspect())).containsExactly(Kind.FEW_KEYS);
  }

  @Test
  void findsNullKeysAmongOthers() throws IOException {
    topics.write("a", MURMUR2, 3_000, index -> "k" + index).put("a", 1, 1_000, index -> null);

    Report report = topics.inspect();

    assertThat(kinds(report)).containsExactly(Kind.NULL_KEYS);
    assertThat(report.topics().get(0).nullKeyShare()).isEqualTo(0.25);
    assertThat(report.topics().get(0).readWhole()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void namesEachPartitioner(Partitioner partitioner) throws IOException {
    topics.write("a", partitioner, 100, index -> "k" + index);

    assertThat(topics.inspect().topics().get(0).partitioner()).isEqualTo(partitioner.toString());
  }

  @Test
  void aPartitionerOfOnesOwnIsUnknownAndNoFinding() throws IOException {
    IntStream.range(0, 6).forEach(at -> topics.put("a", at, 500, index -> "k" + (6 * index + at)));

    Report report = topics.inspect();

    assertThat(report.topics().get(0).partitioner()).isEqualTo("unknown");
    assertThat(report.findings()).isEmpty();
  }

  @Test
  void findsASecondPartitionerAmongTheNewestRecords() throws IOException {
    topics
        .write("a", MURMUR2, 60_000, index -> "k" + index)
        .write("a", CRC32, 300, index -> "x" + index);

    Report report = topics.inspect(new Limits(3_000, 1 << 20));

    assertThat(kinds(report)).containsExactly(Kind.MIXED_PARTITIONERS);
    assertThat(report.topics().get(0).partitioner()).isEqualTo("mixed");
  }

  @Test
  void addedPartitionsSplitKeysButAreNoMix() throws IOException {
    topics.write("a", MURMUR2, 9_000, index -> "k" + index % 300);
    topics.size("a", 12).write("a", MURMUR2, 300, index -> "k" + index);

    Report report = topics.inspect();

    assertThat(kinds(report)).containsExactly(Kind.SPLIT_KEYS);
    assertThat(report.findings().get(0).advice()).startsWith("Partitions were added");
    assertThat(report.topics().get(0).partitioner()).isEqualTo("murmur2");
    assertThat(report.topics().get(0).writers())
        .map(Report.Writer::partitionCount)
        .containsExactlyInAnyOrder(6, 12);
  }

  @Test
  void unequalCountsAreNotCoPartitioned() throws IOException {
    assertThat(kinds(topics.size("b", 4).inspect())).containsExactly(Kind.UNEQUAL_PARTITION_COUNTS);
  }

  @Test
  void topicsWithoutKeysCannotBeCompared() throws IOException {
    assertThat(topics.size("b", 6).inspect().pairs().get(0).coPartitioned()).isNull();
  }

  @Test
  void partitionersGiveAwayTopicsWhoseSamplesShareNoKey() throws IOException {
    topics.write("a", MURMUR2, 200, index -> "k" + index);
    topics.size("b", 6).write("b", CRC32, 200, index -> "x" + index);

    Report report = topics.inspect();

    assertThat(kinds(report)).containsExactly(Kind.NOT_CO_PARTITIONED);
    assertThat(report.pairs().get(0).examples())
        .isNotEmpty()
        .allSatisfy(
            key -> {
              assertThat(key.seenInBoth()).isFalse();
              assertThat(key.right()).containsExactly(FakeTopics.partitionOf(CRC32, key.key(), 6));
            });
  }

  @Test
  void keepsToItsLimitsWithThousandsOfPartitions() throws IOException {
    topics.size("a", 2_000).write("a", MURMUR2, 50_000, index -> "k" + index);

    assertThat(topics.inspect(new Limits(500, 1 << 20)).recordsRead()).isEqualTo(500);
    assertThat(topics.inspect(new Limits(200_000, 50_000)).bytesRead())
        .isLessThan(50_000 + 64 * 100);
  }

  @Test
  void keysAreMadePrintable() {
    assertThat(Key.of(UTF_8.encode("é\033[2J\\" + (char) 0x9b + (char) 0x202e)).text())
        .isEqualTo("é\\x1b[2J\\\\\\xc2\\x9b\\xe2\\x80\\xae");
    assertThat(Key.of(ByteBuffer.wrap(new byte[] {'a', -1, 'b', -61})).text())
        .isEqualTo("a\\xffb\\xc3");
    assertThat(Key.of(UTF_8.encode("x".repeat(5_000))).text())
        .isEqualTo("x".repeat(64) + "... (5000 bytes)");
  }
}
