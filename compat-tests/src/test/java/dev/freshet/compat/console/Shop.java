package dev.freshet.compat.console;

import dev.freshet.compat.harness.BrokerProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Traffic to look at: orders with one hot key, payments that are partitioned otherwise, a group
 * that falls behind, and one with a member too many. Its one thread owns the clients.
 */
final class Shop implements AutoCloseable {
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Random random = new Random(1);
  private final List<KafkaConsumer<String, String>> consumers = new ArrayList<>();
  private final BrokerProcess broker;
  private final KafkaProducer<String, String> producer;
  private final ScheduledFuture<?> rounds;
  private int round;

  Shop(BrokerProcess broker) {
    this.broker = broker;
    broker.createTopic("orders", 12, Map.of("segment.bytes", "1048576"));
    broker.createTopic("payments", 12, Map.of());
    broker.createTopic("shipments", 2, Map.of());
    producer = broker.producer();
    for (int i = 1; i <= 2; i++) {
      join("billing", "billing-" + i, "orders");
    }
    for (int i = 1; i <= 3; i++) {
      join("dispatch", "dispatch-" + i, "shipments");
    }
    rounds = thread.scheduleWithFixedDelay(this::trade, 0, 250, TimeUnit.MILLISECONDS);
  }

  private void join(String group, String clientId, String topic) {
    var consumer =
        broker.consumer(
            Map.of(
                "group.id",
                group,
                "client.id",
                clientId,
                "group.protocol",
                "consumer",
                "enable.auto.commit",
                true,
                "auto.commit.interval.ms",
                500,
                "max.poll.records",
                20));
    consumer.subscribe(List.of(topic));
    consumers.add(consumer);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The tests look at what has arrived.
  private void trade() {
    for (int i = 0; i < 60 + 25 * Math.sin(round / 14.0); i++) {
      int customer = random.nextInt(4) == 0 ? 7 : random.nextInt(400);
      String key = "customer-" + customer;
      String order =
          "{\"order\":%d,\"customer\":%d,\"total\":%d.90,\"items\":[\"tea\",\"cup\"]}"
              .formatted(1000 * round + i, customer, random.nextInt(200));
      producer.send(new ProducerRecord<>("orders", key, order));
      if (i % 4 == 0) {
        producer.send(new ProducerRecord<>("payments", customer % 12, key, "paid"));
      }
    }
    producer.send(new ProducerRecord<>("shipments", "parcel-" + round++, "sent"));
    consumers.forEach(consumer -> consumer.poll(Duration.ZERO));
  }

  @Override
  public void close() throws Exception {
    if (!rounds.cancel(false)) {
      rounds.get();
    }
    thread
        .submit(
            () -> {
              consumers.forEach(KafkaConsumer::close);
              producer.close();
            })
        .get();
    thread.shutdown();
  }
}
