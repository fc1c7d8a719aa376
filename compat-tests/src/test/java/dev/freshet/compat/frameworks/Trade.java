package dev.freshet.compat.frameworks;

import dev.freshet.compat.harness.BrokerProcess;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Writes the input of frameworks/ShopApplication.java in rounds, and works out without Streams what
 * its results must be.
 *
 * <p>Each round depends on the state that the one before left: it pays that round's orders, and its
 * first readings fall in a window that is already open.
 */
final class Trade {
  static final List<String> OUTPUTS = List.of("sales", "sales-by-region", "averages");

  private static final Duration WINDOW = Duration.ofMinutes(5);
  private static final int CUSTOMERS = 20;
  private static final int REGIONS = 6;
  private static final int DEVICES = 8;
  private static final int STEPS_PER_ROUND = 200;
  private static final Duration STEP = Duration.ofSeconds(7);

  private final BrokerProcess broker;
  private final Random random = new Random(1);
  private final Instant start =
      Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(10));
  private final Map<String, LongSummaryStatistics> windows = new HashMap<>();
  private final Map<String, Integer> salesByRegion = new HashMap<>();
  private final Map<Series, List<String>> results = new HashMap<>();
  private int steps;

  /** The results under one key of one topic, which have an order. */
  record Series(String topic, String key) {}

  Trade(BrokerProcess broker) {
    this.broker = broker;
  }

  /**
   * Creates the topics, with two partitions unless they hold payments, and writes the customers.
   */
  void open(int paymentPartitions) throws Exception {
    broker.createTopic("payments", paymentPartitions, Map.of());
    Stream.concat(Stream.of("customers", "orders", "readings"), OUTPUTS.stream())
        .forEach(topic -> broker.createTopic(topic, 2, Map.of()));
    Records.write(
        broker,
        IntStream.range(0, CUSTOMERS)
            .mapToObj(n -> new ProducerRecord<>("customers", customer(n), region(n)))
            .toList());
  }

  void writeRound() throws Exception {
    var records = new ArrayList<ProducerRecord<String, String>>();
    for (int end = steps + STEPS_PER_ROUND; steps < end; steps++) {
      long time = start.plus(STEP.multipliedBy(steps)).toEpochMilli();
      records.add(new ProducerRecord<>("orders", null, time, order(steps), customer(steps)));
      records.add(reading("device-" + steps % DEVICES, time));
      // Some orders are paid in their own round, most in the next, and a fifth never.
      if (steps % 5 == 1) {
        records.add(payment(steps, time));
      } else if (steps % 5 > 1 && steps >= STEPS_PER_ROUND) {
        records.add(payment(steps - STEPS_PER_ROUND, time));
      }
    }
    Records.write(broker, records);
  }

  /** What the output topics must hold once all input so far has been processed so many times. */
  Map<Series, List<String>> expected(int times) {
    var repeated = new HashMap<Series, List<String>>();
    for (int time = 0; time < times; time++) {
      results.forEach(
          (series, values) ->
              repeated.computeIfAbsent(series, key -> new ArrayList<>()).addAll(values));
    }
    return repeated;
  }

  private ProducerRecord<String, String> payment(int order, long time) {
    String amount = String.valueOf(1 + random.nextInt(500));
    String region = region(order);
    expect("sales", order(order), customer(order) + "," + amount + "," + region);
    expect("sales-by-region", region, salesByRegion.merge(region, 1, Integer::sum).toString());
    return new ProducerRecord<>("payments", null, time, order(order), amount);
  }

  private ProducerRecord<String, String> reading(String device, long time) {
    int reading = random.nextInt(1_000_000);
    String key = device + "@" + (time - time % WINDOW.toMillis());
    var window = windows.computeIfAbsent(key, unused -> new LongSummaryStatistics());
    window.accept(reading);
    expect("averages", key, String.valueOf(window.getAverage()));
    return new ProducerRecord<>("readings", null, time, device, String.valueOf(reading));
  }

  private void expect(String topic, String key, String value) {
    results.computeIfAbsent(new Series(topic, key), series -> new ArrayList<>()).add(value);
  }

  private static String order(int order) {
    return "order-" + order;
  }

  private static String customer(int order) {
    return "customer-" + order % CUSTOMERS;
  }

  private static String region(int order) {
    return "region-" + order % CUSTOMERS % REGIONS;
  }
}
