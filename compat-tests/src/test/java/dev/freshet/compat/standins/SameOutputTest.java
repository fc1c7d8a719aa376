package dev.freshet.compat.standins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One script, run by Kafka's tools on one broker and by the stand-ins on another. */
@Tag("heavy")
@FreshetOnly
final class SameOutputTest {
  /** A line's input follows {@code <}. With {@code !} in front, the stand-in must fail. */
  private static final String SCRIPT =
      """
      broker-api-versions
      topics --list
      topics --create --topic orders --partitions 7 --config retention.ms=900000 --config segment.ms=800000
      topics --create --topic notes --replica-assignment 1
      topics --create --topic spare
      ! topics --create --topic orders
      topics --create --topic orders --if-not-exists
      ! topics --create --topic wide --replication-factor 3
      topics --alter --topic spare --partitions 2
      topics --describe
      topics --describe --at-min-isr-partitions --topic spare,notes
      topics --describe --under-replicated-partitions
      topics --describe --topics-with-overrides
      topics --delete --topic sp.*
      ! topics --describe --topic spare
      topics --delete --topic spare --if-exists
      console-producer --topic notes --compression-codec zstd < one\\n\\nthree\\r\\nfour
      console-producer --topic orders --reader-property parse.key=true --reader-property key.separator=: \
      --reader-property parse.headers=true --reader-property null.marker=NIL \
      < h:1,i:NIL\\ta:1\\nNIL\\tab:NIL\\nh:\\tabc:3:3\\nh:4\\tabcd:4\\nh:5\\tabcde:5\\nh:6\\tlong-key~~~:6\\n
      console-consumer --topic orders --from-beginning --max-messages 6 --group audit \
      --formatter-property print.key=true --formatter-property print.partition=true \
      --formatter-property print.offset=true --formatter-property print.headers=true \
      --formatter-property print.timestamp=true --formatter-property key.separator=|
      console-consumer --include no.* --from-beginning --max-messages 1 --group reader
      console-consumer --topic notes --max-messages 2 --group reader --formatter-property print.offset=true
      console-consumer --topic notes --partition 0 --offset 3 --max-messages 1
      topics --list --exclude-internal
      consumer-groups --list
      consumer-groups --list --state empty --type
      consumer-groups --describe --all-groups
      consumer-groups --describe --group reader --state
      consumer-groups --reset-offsets --group reader --all-topics --shift-by -2 --dry-run
      consumer-groups --reset-offsets --group reader --topic notes:0 --to-offset 99 --execute
      consumer-groups --reset-offsets --group new --topic notes --to-datetime 2001-01-01T00:00:00.000 --execute
      consumer-groups --delete --group audit
      consumer-groups --describe --all-groups --verbose
      """;

  @Test
  void theStandInsPrintWhatKafkasToolsPrint() {
    List<String> commands = new ArrayList<>();
    List<String> arguments = new ArrayList<>();
    for (String line : SCRIPT.lines().toList()) {
      String[] commandAndInput = (line + " < ").split(" < ", -1);
      commands.add(commandAndInput[0]);
      arguments.add(commandAndInput[0].replace("! ", ""));
      arguments.add(commandAndInput[1].translateEscapes());
    }
    List<String> expected = printedByKafkasTools(arguments);

    var softly = new SoftAssertions();
    try (var broker = BrokerProcess.create().start()) {
      for (int i = 0; i < commands.size(); i++) {
        Finished ours =
            new StandIn(broker.bootstrap()).run(arguments.get(2 * i), arguments.get(2 * i + 1));
        softly
            .assertThat(ours.status())
            .as("%s%n%s", commands.get(i), ours.err())
            .isEqualTo(commands.get(i).startsWith("!") ? 1 : 0);
        softly.assertThat(rows(ours.out())).as(commands.get(i)).isEqualTo(rows(expected.get(i)));
      }
    }
    softly.assertAll();
  }

  @Test
  void theyDescribeTheMembersOfEitherProtocolAlike() {
    try (var broker = BrokerProcess.create().start();
        var classic = broker.consumer(Map.of("group.id", "old", "group.instance.id", "one"));
        var modern = broker.consumer(Map.of("group.id", "new", "group.protocol", "consumer"))) {
      String topic = broker.createTopic(2).name();
      for (var consumer : List.of(classic, modern)) {
        consumer.subscribe(List.of(topic));
        Eventually.holds(
            () -> {
              consumer.poll(Duration.ofMillis(100));
              assertThat(consumer.assignment()).hasSize(2);
            });
        consumer.commitSync();
      }
      var tool = new StandIn(broker.bootstrap());
      Eventually.holds(
          () -> assertThat(tool.run("consumer-groups --list --state stable").lines()).hasSize(3));
      List<String> arguments = new ArrayList<>();
      for (String view : List.of("", " --members", " --members --verbose", " --state --verbose")) {
        arguments.addAll(List.of("consumer-groups --describe --all-groups" + view, ""));
      }

      List<String> expected = printedByKafkasTools(broker, arguments);

      for (int i = 0; i < expected.size(); i++) {
        assertThat(rows(tool.run(arguments.get(2 * i)).out())).isEqualTo(rows(expected.get(i)));
      }
    }
  }

  private static List<String> printedByKafkasTools(List<String> arguments) {
    try (var broker = BrokerProcess.create().start()) {
      return printedByKafkasTools(broker, arguments);
    }
  }

  private static List<String> printedByKafkasTools(BrokerProcess broker, List<String> arguments) {
    String[] all =
        Stream.concat(Stream.of(broker.bootstrap()), arguments.stream()).toArray(String[]::new);
    var options = List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    Finished run = Finished.run(Checkout.java(options, KafkasTools.class.getName(), all), "");
    run.assertSuccess();
    return List.of(run.out().split(KafkasTools.END, -1)).subList(0, arguments.size() / 2);
  }

  /** Without what differs between runs, the padding, and the order of Kafka's hash tables. */
  private static List<String> rows(String output) {
    return output
        .replaceAll("(TopicId: |127.0.0.1:|CreateTime:)[\\w-]+", "$1*")
        .lines()
        .map(line -> line.replaceAll(" +", " ").stripTrailing())
        .map(SameOutputTest::withSortedConfigs)
        .filter(line -> !line.isEmpty())
        .sorted()
        .toList();
  }

  private static String withSortedConfigs(String line) {
    String[] parts = line.split("Configs: ", 2);
    return parts.length < 2 ? line : parts[0] + new TreeSet<>(List.of(parts[1].split(",", 0)));
  }
}
