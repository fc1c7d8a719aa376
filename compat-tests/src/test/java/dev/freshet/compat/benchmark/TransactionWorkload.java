package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One stock producer that commits transactions of two records on two partitions, back to back. */
final class TransactionWorkload {
  private static final int PARTITIONS = 2;

  private TransactionWorkload() {}

  static void run(Trials trials) throws Exception {
    trials.onSharedBrokers(
        TransactionWorkload::measure, Trials.NEW_PATH, Flush.NEVER, Flush.ALWAYS, Flush.DEFAULT);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private static List<Figure> measure(Node node, Flush flush, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(PARTITIONS, flush.topicConfig());
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            node.bootstrapServers(),
            "linger.ms",
            0,
            "transactional.id",
            topic.name());
    var values = new JsonRecords();
    long transactions = 0;
    double perSecond;
    try (var producer =
        new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      producer.initTransactions(); // From here on the transaction topic exists.
      producer.partitionsFor(topic.name());
      node.overrideTopicSetting(
          "__transaction_state", "flush.messages", flush.topicConfig().get("flush.messages"));
      var elapsed = new Stopwatch();
      do {
        producer.beginTransaction();
        for (int partition = 0; partition < PARTITIONS; partition++) {
          producer.send(new ProducerRecord<>(topic.name(), partition, null, values.nextValue()));
        }
        producer.commitTransaction();
        transactions++;
      } while (elapsed.isWithin(time));
      perSecond = transactions / elapsed.seconds();
    }
    checkCommitted(node, topic, transactions);
    node.deleteTopic(topic);
    return List.of(new Figure("Transactions, " + flush.description() + " (commits/s)", perSecond));
  }

  /** Each transaction leaves a record and a marker below each partition's last stable offset. */
  private static void checkCommitted(Node node, LoadTopic topic, long transactions) {
    Map<String, Object> config =
        Map.of("bootstrap.servers", node.bootstrapServers(), "isolation.level", "read_committed");
    var partitions =
        IntStream.range(0, PARTITIONS)
            .mapToObj(index -> new TopicPartition(topic.name(), index))
            .toList();
    try (var consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      Eventually.holds(
          () ->
              assertThat(consumer.endOffsets(partitions).values()).containsOnly(2 * transactions));
    }
  }
}
