package dev.freshet.compat.frameworks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.frameworks.Trade.Series;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka Streams with {@code exactly_once_v2}: instances of frameworks/ShopApplication.java. */
@ParameterizedClass
@ValueSource(strings = {"classic", "streams"})
class StreamsTest {
  private static final List<String> STORES =
      List.of("sales-this-join-store", "sales-other-join-store", "counts", "sums");

  // Transaction timeouts. Results wait for that of a killed instance to pass.
  private static final Duration STREAMS_DEFAULT = Duration.ofSeconds(10);
  private static final Duration OUTLASTS_A_RESTART = Duration.ofMinutes(10);

  @Parameter private String protocol;
  @TempDir private Path folder;

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .set("offsets.topic.num.partitions", 2)
          .set("group.streams.min.session.timeout.ms", 6000)
          // It must outlast a restart: the 4.4 client can die when it is fenced in a transaction.
          .set("group.streams.session.timeout.ms", 20_000)
          .set("group.streams.min.heartbeat.interval.ms", 500)
          .set("group.streams.heartbeat.interval.ms", 500)
          .set("transaction.state.log.num.partitions", 2)
          .set("transaction.abort.timed.out.transaction.cleanup.interval.ms", 500);

  private final Trade trade = new Trade(broker);

  @BeforeEach
  void startBroker() {
    broker.start();
  }

  @FrameworkTest
  void resultsAreExactThroughCrashesAndAgainAfterAReset() throws Exception {
    trade.open(2);
    trade.writeRound();
    try (var first = startInstance("first", OUTLASTS_A_RESTART)) {
      awaitExactResults(first, 1);

      Path hold = holdInATransaction(first, "first");
      broker.kill();
      broker.start();
      Files.delete(hold);
      awaitExactResults(first, 1);

      // The second instance takes over one of the two partitions of each store.
      try (var second = startInstance("second", STREAMS_DEFAULT)) {
        second.await(() -> assertThat(second.outputAfter("restored ")).containsAll(STORES));
        trade.writeRound();
        awaitExactResults(second, 1);

        holdInATransaction(second, "second");
        int restoredEarlier = first.outputAfter("restored ").size();
        second.kill();
        trade.writeRound();
        awaitExactResults(first, 1);
        assertThat(first.outputAfter("restored ").stream().skip(restoredEarlier))
            .containsAll(STORES);
      }
      first.stop();
    }
    assertThat(Trade.OUTPUTS)
        .as("the killed instance left aborted results")
        .anyMatch(
            topic ->
                Records.written(broker, topic).size() > Records.committed(broker, topic).size());

    reset();
    try (var third = startInstance("third", STREAMS_DEFAULT)) {
      awaitExactResults(third, 2);
    }
  }

  @FrameworkTest
  void inputsWithUnequalPartitionCountsAreRefused() throws Exception {
    trade.open(3);
    trade.writeRound();
    try (var instance = startInstance("unequal", STREAMS_DEFAULT)) {
      instance.awaitExit();
      assertThat(String.join("\n", instance.output()))
          .contains(
              "TopologyException",
              protocol.equals("classic") ? "Topics not co-partitioned" : "Invalid topology")
          .contains("orders=2", "payments=3");
    }
    assertThat(results()).isEmpty();
  }

  private Program startInstance(String name, Duration transactionTimeout) throws IOException {
    String home = Files.createDirectory(folder.resolve(name)).toString();
    String timeoutMs = String.valueOf(transactionTimeout.toMillis());
    return new Program(
        "streams-" + name,
        Jvm.command(
            "streams", folder, "ShopApplication", broker.bootstrap(), home, timeoutMs, protocol));
  }

  /**
   * Writes a round and stops the instance in the middle of it, with a result in the broker that is
   * not committed. Deleting the returned file lets the instance go on.
   */
  private Path holdInATransaction(Program instance, String name) throws Exception {
    int earlier = instance.outputAfter("held ").size();
    Path hold = Files.createFile(folder.resolve(name).resolve("hold"));
    trade.writeRound();
    instance.await(
        () -> {
          List<String> held = instance.outputAfter("held ");
          assertThat(held).hasSize(earlier + 1);
          String topic = held.get(earlier).split(" ", 2)[0];
          assertThat(Records.written(broker, topic))
              .map(result -> topic + " " + result.key() + " " + result.value())
              .contains(held.get(earlier));
        });
    return hold;
  }

  private void awaitExactResults(Program instance, int times) throws IOException {
    var expected = trade.expected(times);
    instance.await(() -> assertThat(count(results())).isGreaterThanOrEqualTo(count(expected)));
    assertThat(results()).containsExactlyInAnyOrderEntriesOf(expected);
  }

  private Map<Series, List<String>> results() {
    return Trade.OUTPUTS.stream()
        .flatMap(topic -> Records.committed(broker, topic).stream())
        .collect(
            groupingBy(
                result -> new Series(result.topic(), result.key()),
                mapping(ConsumerRecord::value, toList())));
  }

  private static int count(Map<Series, List<String>> results) {
    return results.values().stream().mapToInt(List::size).sum();
  }

  /** Runs kafka-streams-application-reset, which must rewind the input and drop all state. */
  private void reset() throws Exception {
    try (var admin = broker.admin()) {
      assertThat(internalTopics(admin))
          .contains("shop-by-region-repartition", "shop-counts-changelog");
      var command =
          Checkout.java(
              Jvm.QUICK_START,
              "org.apache.kafka.tools.StreamsResetter",
              "--bootstrap-server=" + broker.bootstrap(),
              "--application-id=shop",
              "--input-topics=orders,payments,readings",
              // An instance that stops stays a member until its session ends.
              "--force");
      Finished.run(command, "").assertSuccess();
      Eventually.holds(() -> assertThat(internalTopics(admin)).isEmpty());
    }
  }

  private List<String> internalTopics(Admin admin) throws Exception {
    return admin.listTopics().names().get().stream()
        .filter(topic -> topic.startsWith("shop-"))
        .toList();
  }
}
