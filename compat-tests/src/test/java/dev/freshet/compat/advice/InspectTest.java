package dev.freshet.compat.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@FreshetOnly
@SharedBroker
class InspectTest {
  private final BrokerProcess broker;

  InspectTest(BrokerProcess broker) {
    this.broker = broker;
  }

  @Test
  void evenTopicsPassWhateverWasAborted() {
    Topic orders = broker.createTopic(6);
    String payments = broker.createTopic(6).name();
    try (var producer =
        broker.producer(
            Map.of("transactional.id", Names.unique("id"), "compression.type", "zstd"))) {
      producer.initTransactions();
      producer.beginTransaction();
      Inspect.write(producer, orders.name(), 5_000, index -> "hot");
      producer.abortTransaction();
      producer.beginTransaction();
      Inspect.write(producer, orders.name(), 1_000, index -> "k" + index % 500);
      Inspect.write(producer, payments, 500, index -> "k" + index);
      producer.commitTransaction();
    }

    Eventually.holds(
        () -> { // The markers follow the commit's answer.
          Finished run = Inspect.run(broker.bootstrap(), orders.name(), payments);
          run.assertSuccess();
          assertThat(run.out())
              .contains(
                  "read 1,000 of 1,000 records; 500 distinct keys",
                  "Partitioner: murmur2",
                  ": co-partitioned; 500 keys seen in both",
                  "No finding in 1,500 records")
              .doesNotContain("hot");
        });
  }

  @Test
  void aSampleShowsTheHotKeyAsHarmlessText() {
    String topic = broker.createTopic(4).name();
    try (var producer = broker.producer()) {
      Inspect.write(producer, topic, 20_000, index -> index % 2 == 0 ? "\033[2Jbig" : "k" + index);
    }

    Finished table = Inspect.run(broker.bootstrap(), topic, "--max-records", "2000");
    Finished json = Inspect.run(broker.bootstrap(), "--json", topic);

    assertThat(List.of(table.status(), json.status())).containsOnly(Inspect.FOUND);
    assertThat(table.out())
        .contains("of about 20,000 records", "Hot keys: \"\\x1b[2Jbig\"")
        .doesNotContain("\033");
    assertThat(json.out().replaceAll("\\s", ""))
        .startsWith("{\"recordsRead\":20000,")
        .contains("\"kind\":\"hot-partition\"", "{\"key\":\"\\\\x1b[2Jbig\",\"share\":0.5,");
  }

  @Test
  void errorsHaveAStatusOfTheirOwn() {
    Finished missing = Inspect.run(broker.bootstrap(), "no-such-topic");

    assertThat(missing.status()).isEqualTo(1);
    assertThat(missing.err()).contains("There is no topic no-such-topic.");
    assertThat(Inspect.run(broker.bootstrap()).status()).isEqualTo(2);
  }

  @Test
  @Tag("heavy")
  void findsKeysThatAddedPartitionsSplitOnThreeNodes() throws Exception {
    try (var cluster = ClusterProcess.create(3).start();
        var admin = cluster.admin()) {
      String topic = cluster.createTopic(3, 2, Map.of()).name();
      try (var producer = cluster.producer(Map.of())) {
        Inspect.write(producer, topic, 400, index -> "k" + index);
      }
      admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(5))).all().get();
      cluster.await(
          () ->
              assertThat(cluster.nodes())
                  .allSatisfy(
                      node ->
                          assertThat(cluster.metadata(node).topics().find(topic).partitions())
                              .hasSize(5)));
      try (var producer = cluster.producer(Map.of())) {
        Inspect.write(producer, topic, 400, index -> "k" + index);
      }

      Finished run = Inspect.run(cluster.node(2).bootstrap(), topic);

      assertThat(run.status()).as(run.err()).isEqualTo(Inspect.FOUND);
      assertThat(run.out())
          .contains(
              "read 800 of 800",
              "murmur2 over 3 partitions",
              "split-keys: ",
              "Partitions were added");
    }
  }
}
