import static java.util.Map.entry;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;

/**
 * One instance of a Kafka Streams application called "shop". It reads the first four of these
 * topics and writes the rest:
 *
 * <pre>
 * customers        the region of each customer
 * orders           the customer of each order
 * payments         the amount paid for an order
 * readings         numbers, by device
 * sales            "CUSTOMER,AMOUNT,REGION" for each order that was paid
 * sales-by-region  a region's number of sales, after each sale
 * averages         the five-minute average for "DEVICE@WINDOW_START", after each reading
 * </pre>
 *
 * <p>The arguments are BOOTSTRAP FOLDER TRANSACTION_TIMEOUT_MS GROUP_PROTOCOL. While FOLDER has a
 * file called "hold", the instance stands still after writing a result, which leaves its
 * transaction open. It prints "held TOPIC KEY VALUE" then, and "restored STORE" when it has read
 * from a changelog.
 */
public final class ShopApplication {
  private final StreamsBuilder builder = new StreamsBuilder();
  private final Path hold;

  private ShopApplication(Path hold) {
    this.hold = hold;
  }

  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[1]);
    var application = new ShopApplication(folder.resolve("hold"));
    application.countSalesByRegion();
    application.averageReadings();

    Map<String, Object> common =
        Map.ofEntries(
            entry("bootstrap.servers", arguments[0]),
            entry("application.id", "shop"),
            entry("state.dir", folder.resolve("state").toString()),
            entry("processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2),
            entry("transaction.timeout.ms", arguments[2]),
            entry("default.key.serde", Serdes.StringSerde.class),
            entry("default.value.serde", Serdes.StringSerde.class),
            // Every update is written, so one that is lost or repeated shows.
            entry("statestore.cache.max.bytes", 0),
            entry("group.protocol", arguments[3]));
    var config = new HashMap<>(common);
    if (arguments[3].equals("classic")) { // Otherwise the broker decides on these.
      config.put("session.timeout.ms", 6000);
      config.put("heartbeat.interval.ms", 500);
    }
    var streams = new KafkaStreams(application.builder.build(), new StreamsConfig(config));
    streams.setGlobalStateRestoreListener(new RestoreReport());
    Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
    streams.start();
  }

  private void countSalesByRegion() {
    var regions = builder.<String, String>globalTable("customers");
    KStream<String, String> sales =
        builder.<String, String>stream("orders")
            .join(
                builder.<String, String>stream("payments"),
                (customer, amount) -> customer + "," + amount,
                JoinWindows.ofTimeDifferenceAndGrace(Duration.ofHours(1), Duration.ofDays(1)),
                StreamJoined.as("sales"))
            .join(
                regions,
                (order, sale) -> field(sale, 0),
                (String sale, String region) -> sale + "," + region);
    write(sales, "sales");

    var counts =
        sales
            .groupBy((order, sale) -> field(sale, 2), Grouped.as("by-region"))
            .count(Materialized.as("counts"));
    write(counts.toStream().mapValues(count -> count.toString()), "sales-by-region");
  }

  private void averageReadings() {
    var sums =
        builder.<String, String>stream("readings")
            .groupByKey()
            .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(5)))
            .aggregate(
                () -> "0,0",
                (device, reading, sum) ->
                    (number(sum, 0) + Long.parseLong(reading)) + "," + (number(sum, 1) + 1),
                Materialized.as("sums"));
    write(
        sums.toStream()
            .map(
                (window, sum) ->
                    KeyValue.pair(
                        window.key() + "@" + window.window().start(),
                        String.valueOf((double) number(sum, 0) / number(sum, 1)))),
        "averages");
  }

  private void write(KStream<String, String> results, String topic) {
    results.to(topic);
    results.foreach(
        (key, value) -> {
          if (Files.exists(hold)) {
            System.out.println("held " + topic + " " + key + " " + value);
          }
          while (Files.exists(hold)) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
          }
        });
  }

  private static String field(String fields, int index) {
    return fields.split(",", -1)[index];
  }

  private static long number(String fields, int index) {
    return Long.parseLong(field(fields, index));
  }

  private static final class RestoreReport implements StateRestoreListener {
    @Override
    public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {}

    @Override
    public void onBatchRestored(TopicPartition changelog, String store, long to, long records) {
      if (records > 0) {
        System.out.println("restored " + store);
      }
    }

    @Override
    public void onRestoreEnd(TopicPartition changelog, String store, long records) {}
  }
}
