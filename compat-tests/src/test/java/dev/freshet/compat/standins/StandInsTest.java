package dev.freshet.compat.standins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SharedBroker
@FreshetOnly
final class StandInsTest {
  private final StandIn tool;
  private final BrokerProcess broker;

  StandInsTest(BrokerProcess broker) {
    this.broker = broker;
    this.tool = new StandIn(broker.bootstrap());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "consumer-groups --delete-offsets --group g | no option --delete-offsets",
        "console-consumer --topic t --formatter Mine | no option --formatter",
        "console-consumer --topic t --property print.epoch=true | no property print.epoch",
        "console-producer --topic t --producer-property transactional.id=x | no property transactional.id",
        "topics --list --partitions 3 | --partitions cannot be used with --list",
        "topics --create --topic t --partitions many | --partitions must be from 1",
      })
  void whatAToolLacksIsRefusedByName(String command, String complaint) {
    assertThat(tool.run(command).failure()).hasLineCount(1).contains(complaint);
  }

  @Test
  void manyBatchesOfKeyedLinesArriveOnceAndInOrder() {
    String topic = broker.createTopic(3).name();
    List<String> lines = IntStream.range(0, 30_000).mapToObj(i -> i % 10 + "\t" + i).toList();

    tool.run(
            "console-producer --property parse.key=true --topic " + topic,
            "\uFEFF" + String.join("\r\n", lines))
        .assertSuccess();

    List<String> read = consume(topic, "--max-messages 30000 --property print.key=true");
    assertThat(read.stream().collect(Collectors.groupingBy(line -> line.charAt(0))))
        .isEqualTo(lines.stream().collect(Collectors.groupingBy(line -> line.charAt(0))));
  }

  @Test
  void aLineThatIsNotStoredFailsTheProducerAndThoseBeforeItAreKept() {
    String topic = broker.createTopic(1, Map.of("max.message.bytes", "1000")).name();
    String produce = "console-producer --property parse.key=true --topic " + topic;

    assertThat(tool.run(produce, "k\tfirst\nkeyless\nk\tlater").failure())
        .contains("line number 2");
    assertThat(tool.run(produce, "k\t" + "x".repeat(2_000)).failure())
        .contains("max.message.bytes");
    tool.run(produce, "k\tlast").assertSuccess();

    assertThat(consume(topic, "--max-messages 2")).containsExactly("first", "last");
  }

  @Test
  void readCommittedLeavesOutAbortedRecords() {
    String topic = broker.createTopic(1).name();
    try (var producer = broker.producer(Map.of("transactional.id", Names.unique("writer")))) {
      producer.initTransactions();
      for (String value : List.of("kept", "aborted", "kept too")) {
        producer.beginTransaction();
        var unused = producer.send(new ProducerRecord<>(topic, value));
        producer.flush();
        if (value.equals("aborted")) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
      }
    }

    assertThat(consume(topic, "--max-messages 2 --isolation-level read_committed"))
        .containsExactly("kept", "kept too");
    assertThat(consume(topic, "--max-messages 3")).containsExactly("kept", "aborted", "kept too");
  }

  @Test
  void aConsumerSharesAGroupWithAStockOneAndCommitsWhenStopped(@TempDir Path folder)
      throws Exception {
    String topic = broker.createTopic(2).name();
    String group = Names.unique("group");
    Path output = folder.resolve("output");
    Process consumer =
        tool.start(
            "console-consumer --from-beginning --group " + group + " --topic " + topic, output);
    try (var producer = broker.producer();
        var stock = broker.consumer(Map.of("group.id", group, "enable.auto.commit", false))) {
      stock.subscribe(List.of(topic));
      Eventually.holds(
          () -> {
            stock.poll(Duration.ofMillis(100));
            assertThat(stock.assignment()).hasSize(1);
          });
      int other = 1 - stock.assignment().iterator().next().partition();
      producer.send(new ProducerRecord<>(topic, 1 - other, null, "not for the tool")).get();
      producer.send(new ProducerRecord<>(topic, other, null, "for the tool")).get();
      Eventually.holds(() -> assertThat(output).hasContent("for the tool"));
      Finished reset =
          tool.run(
              "consumer-groups --reset-offsets --all-topics --to-earliest --execute --group "
                  + group);
      assertThat(reset.failure()).contains("Stop its members first");

      consumer.destroy();
      consumer.waitFor();

      assertThat(Path.of(output + ".err")).hasContent("Processed a total of 1 messages");
      assertThat(tool.run("consumer-groups --describe --group " + group).rows())
          .anyMatch(row -> row.startsWith(String.join(" ", group, topic, other + " 1 1 0")))
          .noneMatch(row -> row.contains("console-consumer"));
    } finally {
      consumer.destroyForcibly();
    }
  }

  @Test
  void aToolWaitsForABrokerThatIsNotUpYet(@TempDir Path folder) throws Exception {
    try (var late = BrokerProcess.create()) {
      Path config = Files.writeString(folder.resolve("client"), "default.api.timeout.ms=200\r\n");
      var early = new StandIn(late.bootstrap());
      Process creating = early.start("topics --create --topic first", folder.resolve("output"));
      assertThat(early.run("topics --list --command-config " + config).failure())
          .contains("No answer from " + late.bootstrap());

      late.start();

      assertThat(creating.waitFor()).isZero();
      assertThat(folder.resolve("output")).hasContent("Created topic first.");
    }
  }

  private List<String> consume(String topic, String flags) {
    return tool.run("console-consumer --from-beginning --topic " + topic + " " + flags).lines();
  }
}
