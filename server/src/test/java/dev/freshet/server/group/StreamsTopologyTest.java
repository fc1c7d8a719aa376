package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.Copartition;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.streams.Status;
import dev.freshet.server.group.streams.Status.Code;
import dev.freshet.server.group.streams.StreamsAnswer.Refused;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Topologies and their topics. In "a+r1 *c >r2; r2:3", the first subtopology joins source a to
 * repartition topic r1, has changelog c and writes r2, and the second reads r2, which asks for
 * three partitions. A source's digit is its partition count.
 */
class StreamsTopologyTest extends StreamsScript {
  @BeforeEach
  void createSources() {
    Stream.of("a2", "b2", "a5").forEach(name -> createTopic(name, name.charAt(1) - '0'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a2 a5 *c                    | {c=5}",
        "a5 >r1; r1 *c               | {c=5, r1=5}",
        "a5 >r1; r1:3 *c >r2; r2     | {c=3, r1=3, r2=3}",
        "r2 *c; r1 >r2; a5 >r1       | {c=5, r1=5, r2=5}",
        "a5 >r1; a2+r1 *c            | {c=2, r1=2}",
        "a2 >r1; a5 >r2; r1+r2       | {r1=5, r2=5}",
        "a2 >r1; a5 >r2; r1:3+r2     | {r1=3, r2=3}",
        "a2+r1 >r2; a5 >r1; r2       | {r1=2, r2=2}",
        "a2 r2 >r1; r1 >r2           | {r1=2, r2=2}"
      })
  void internalTopicsGetTheirPartitionCountsFromTheSources(String text, String counts) {
    topology = parse(text);
    StreamThread thread = thread("a");

    List<InternalTopic> missing = thread.heartbeat().missing();

    assertThat(
            new TreeMap<>(
                missing.stream()
                    .collect(Collectors.toMap(InternalTopic::name, InternalTopic::partitions))))
        .hasToString(counts);
    missing.forEach(topic -> createTopic(topic.name(), topic.partitions()));
    assertThat(thread.heartbeat().statuses()).isEmpty();
    assertThat(described().state()).isEqualTo("Stable");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a2 gone *c                 | MISSING_SOURCE_TOPICS          | gone",
        "a2+b2+a5 *c                | INCORRECTLY_PARTITIONED_TOPICS | a2=2, a5=5, b2=2",
        "a5 >r1; a2+r1:3            | INCORRECTLY_PARTITIONED_TOPICS | [3] of repartition topic [r1]",
        "a2 >r1 >r2; r1:3+r2:4      | INCORRECTLY_PARTITIONED_TOPICS | r1=3, r2=4",
        "a2 *counts-changelog *c    | INCORRECTLY_PARTITIONED_TOPICS | counts-changelog has 4"
      })
  void nothingIsCreatedOrAssignedWhileTopicsDoNotFit(String text, Code code, String detail) {
    topology = parse(text);

    var orders = thread("a").heartbeat();

    assertThat(orders.statuses()).extracting(Status::code).containsExactly(code);
    assertThat(orders.statuses().get(0).detail()).contains(detail);
    assertThat(orders.missing()).isEmpty();
    assertThat(orders.tasks()).isEqualTo(Tasks.NONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*c",
        "r1",
        "r1 >r2; r2 >r1",
        "a2; a2",
        "a2 *c:2",
        "a2 >r1; r1:-1",
        "a/b",
        "a2 *__consumer_offsets"
      })
  void aTopologyThatCanNeverRunIsRefusedAndLeavesNoGroup(String text) {
    topology = parse(text);

    assertThat(thread("a").refusal()).isEqualTo(Errors.STREAMS_INVALID_TOPOLOGY);
    assertThat(log.records()).isEmpty();
  }

  @Test
  void soIsOneWithARepeatedIdOrAnIndexOutOfRange() {
    topology =
        new Topology(
            0, List.of(parse("a2").subtopologies().get(0), parse("b2").subtopologies().get(0)));
    assertThat(((Refused) thread("a").send(0)).message()).contains("Two subtopologies");

    var joined = new Copartition(List.of((short) 1), List.of());
    topology =
        new Topology(
            0,
            List.of(
                new Subtopology(
                    "0", List.of("a2"), List.of(), List.of(), List.of(), List.of(joined))));
    assertThat(((Refused) thread("a").send(0)).message()).contains("points to no topic");
  }

  @Test
  void theSameTopologyIsRecognisedAfterARestartAndAnotherRefused() {
    thread("a").heartbeat();
    restart();
    assertThat(thread("b").refusal()).isEqualTo(Errors.NONE);

    topology = parse("a2");

    assertThat(thread("c").refusal()).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(described().members()).hasSize(2);
  }

  /** Sweeping over it once for each link would take 400 million steps. */
  @Test
  void aLongChainThatRunsBackwardIsLaidOut() {
    int links = 20_000;
    topology =
        parse(
            IntStream.range(0, links)
                    .mapToObj(i -> "r" + (i + 1) + " >r" + i + "; ")
                    .collect(Collectors.joining())
                + "a5 >r"
                + links);

    assertThat(thread("a").heartbeat().missing())
        .hasSize(links)
        .allMatch(topic -> topic.partitions() == 5);
  }

  private static Topology parse(String text) {
    List<Subtopology> all = new ArrayList<>();
    for (String part : text.split("; ", 0)) {
      var next =
          new Subtopology(
              Integer.toString(all.size()),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>());
      for (String word : part.split(" ", 0)) {
        switch (word.charAt(0)) {
          case '>' -> next.repartitionSinks().add(word.substring(1));
          case '*' -> next.changelogs().add(internal(word.substring(1)));
          default -> read(next, word.split("\\+", 0));
        }
      }
      all.add(next);
    }
    return new Topology(0, all);
  }

  private static void read(Subtopology reader, String... topics) {
    var joined = new Copartition(new ArrayList<>(), new ArrayList<>());
    for (String topic : topics) {
      if (topic.startsWith("r")) {
        joined.repartitionSources().add((short) reader.repartitionSources().size());
        reader.repartitionSources().add(internal(topic));
      } else {
        joined.sources().add((short) reader.sources().size());
        reader.sources().add(topic);
      }
    }
    if (topics.length > 1) {
      reader.copartitions().add(joined);
    }
  }

  private static InternalTopic internal(String word) {
    String[] parts = (word + ":0").split(":", 0);
    return new InternalTopic(parts[0], Integer.parseInt(parts[1]), (short) 0, Map.of());
  }
}
