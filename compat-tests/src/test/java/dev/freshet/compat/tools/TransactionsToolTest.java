package dev.freshet.compat.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.transactions.Committed;
import dev.freshet.compat.transactions.Protocol;
import dev.freshet.compat.transactions.RawProducer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** kafka-transactions, and Kafka's decoders on what transactions leave in the logs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TransactionsToolTest {
  private static final List<String> STATES =
      List.of(
          "Empty",
          "Ongoing",
          "PrepareCommit",
          "CompleteCommit",
          "Ongoing",
          "PrepareAbort",
          "CompleteAbort");

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create().set("transaction.state.log.num.partitions", 1);

  @BeforeAll
  void start() {
    broker.start();
  }

  @Test
  void showsAnOpenTransactionAndTerminatesIt() {
    Topic topic = broker.createTopic(1);
    try (var producer = new RawProducer(broker, Protocol.V2).start()) {
      producer.send(topic, "open");

      assertThat(run("list")).contains(producer.id + " 1 " + producer.producerId + " Ongoing");
      assertThat(run("describe --transactional-id " + producer.id).get(1))
          .startsWith("1 " + producer.id + " " + producer.producerId + " 0 Ongoing 600000 ")
          .endsWith(topic.name() + "-0");
      assertThat(run("describe-producers --partition 0 --topic " + topic.name()).get(1))
          .matches(producer.producerId + " 0 -1 0 \\d+ 0");
      run("forceTerminateTransaction --transactionalId " + producer.id);
    }

    assertThat(Committed.values(broker, topic, 1)).isEmpty();
  }

  @Test
  void findsATransactionThatItsCoordinatorHasLostAndAbortsItByOffset() throws Exception {
    try (var own = BrokerProcess.create().set("transaction.state.log.num.partitions", 1).start();
        var admin = own.admin();
        var lost = new RawProducer(own, Protocol.OLD).start()) {
      Topic topic = own.createTopic(1);
      lost.send(topic, "hanging");
      admin.deleteTopics(List.of("__transaction_state")).all().get();
      Eventually.holds(() -> assertThat(admin.listTransactions().all().get()).isEmpty());
      try (var healthy = new RawProducer(own, Protocol.OLD).start()) {
        healthy.send(topic, "open");

        assertThat(run(own, "find-hanging --max-transaction-timeout 0 --topic " + topic.name()))
            .hasSize(2)
            .last(STRING)
            .startsWith(topic.name() + " 0 " + lost.producerId + " 0 -1 0 ");
        run(own, "abort --partition 0 --start-offset 0 --topic " + topic.name());
        healthy.commit();
      }
      assertThat(Committed.values(own, topic, 1)).containsExactly("open");
    }
  }

  @Test
  void dumpLogAndTheFormatterDecodeMarkersAbortsAndStates() {
    Topic topic = broker.createTopic(1);
    try (var producer = new RawProducer(broker, Protocol.V2).start()) {
      producer.send(topic, "kept");
      producer.commit();
      producer.send(topic, "dropped");
      producer.abort();
      broker.stop();
      var folder = new PartitionFolder(broker, topic.name());
      List<String> log = PartitionFolder.dump(folder.files(".log"), "--print-data-log");
      List<String> aborts = PartitionFolder.dump(folder.files(".txnindex"));
      List<String> states =
          PartitionFolder.dump(
              new PartitionFolder(broker, "__transaction_state").files(".log"),
              "--transaction-log-decoder");
      broker.start();

      assertThat(log)
          .filteredOn(line -> line.contains("endTxnMarker"))
          .map(line -> line.substring(line.indexOf("endTxnMarker")).replaceAll("\\d+$", "N"))
          .containsExactly(
              "endTxnMarker: COMMIT coordinatorEpoch: N",
              "endTxnMarker: ABORT coordinatorEpoch: N");
      assertThat(aborts)
          .last()
          .asString()
          .endsWith(
              "producerId: "
                  + producer.producerId
                  + " firstOffset: 2 lastOffset: 3 lastStableOffset: 4");
      assertThat(statusesOf(producer, states)).isEqualTo(STATES);
      assertThat(
              statusesOf(
                  producer,
                  formatted(states.stream().filter(line -> line.startsWith("| offset")).count())))
          .isEqualTo(STATES);
    }
  }

  /** The formatter prints its records with nothing between them. */
  private List<String> formatted(long count) {
    String arguments =
        "--topic __transaction_state --partition 0 --offset earliest --max-messages "
            + count
            + " --formatter org.apache.kafka.tools.consumer.TransactionLogMessageFormatter";
    return List.of(
        String.join("", Tool.CONSOLE_CONSUMER.run(broker, arguments).lines())
            .split("\\{\"key\"", 0));
  }

  private static List<String> statusesOf(RawProducer producer, List<String> records) {
    return records.stream()
        .filter(record -> record.contains(producer.id))
        .map(record -> record.replaceAll(".*\"transactionStatus\":\"(\\w+)\".*", "$1"))
        .toList();
  }

  private List<String> run(String arguments) {
    return run(broker, arguments);
  }

  private static List<String> run(BrokerProcess on, String arguments) {
    return Tool.TRANSACTIONS.run(on, arguments).rows();
  }
}
