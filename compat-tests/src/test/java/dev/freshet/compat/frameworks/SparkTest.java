package dev.freshet.compat.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.SharedBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.io.TempDir;

/** Spark Structured Streaming loads a topic into Delta, through frameworks/SparkJob.java. */
@SharedBroker
class SparkTest {
  private static final int PARTITIONS = 2;

  @TempDir private Path folder;

  private final BrokerProcess broker;
  private final String topic;

  SparkTest(BrokerProcess broker) {
    this.broker = broker;
    this.topic = broker.createTopic(PARTITIONS, Map.of("retention.ms", "-1")).name();
  }

  /** A row as the job prints it. */
  private record Row(
      String key, String value, String topic, int partition, long offset, YearMonth month) {
    @Override
    public String toString() {
      return "%s %s %s %s %s %s".formatted(key, value, topic, partition, offset, month);
    }
  }

  @FrameworkTest
  void mergesEachRecordIntoADeltaTableOnce() throws Exception {
    try (var spark = startSpark()) {
      // Keys repeat within each load, and half of the second load's keys are new.
      List<Row> first = write(0, 600, 200);
      assertThat(ask(spark, "range " + offsets(10, 250) + " " + offsets(40, 300)))
          .containsExactlyInAnyOrderElementsOf(
              lines(Stream.concat(between(first, 0, 10, 40), between(first, 1, 250, 300))));

      assertThat(ask(spark, "ingest")).containsExactlyInAnyOrderElementsOf(lines(first.stream()));
      assertThat(ask(spark, "ingest")).as("a second run").isEmpty();

      List<Row> second = write(700, 900, 400);
      assertThat(ask(spark, "ingest")).containsExactlyInAnyOrderElementsOf(lines(second.stream()));

      var newest = new HashMap<String, Row>();
      Stream.concat(first.stream(), second.stream()).forEach(row -> newest.put(row.key(), row));
      assertThat(ask(spark, "table"))
          .containsExactlyInAnyOrderElementsOf(lines(newest.values().stream()));
      assertThat(folder.resolve("table").toFile().list())
          .contains("month=2024-01", "month=2024-02", "month=2024-03");
    }
  }

  private Program startSpark() throws IOException {
    return new Program(
        "spark",
        Jvm.command(
            "spark",
            folder,
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
            "SparkJob",
            broker.bootstrap(),
            topic,
            folder.toString()));
  }

  /** Writes the records with these numbers, and returns the rows that they should become. */
  private List<Row> write(int from, int to, int keys) throws Exception {
    var records = IntStream.range(from, to).mapToObj(number -> record(number, keys)).toList();
    var stored = Records.write(broker, records);
    var rows = new ArrayList<Row>();
    for (int i = 0; i < records.size(); i++) {
      var record = records.get(i);
      long offset = stored.get(i).offset();
      rows.add(
          new Row(
              record.key(), record.value(), topic, record.partition(), offset, month(from + i)));
    }
    return rows;
  }

  private ProducerRecord<String, String> record(int number, int keys) {
    int key = number % keys;
    long time = month(number).atDay(15).atStartOfDay().toInstant(ZoneOffset.UTC).toEpochMilli();
    return new ProducerRecord<>(topic, key % PARTITIONS, time, "key-" + key, "value-" + number);
  }

  private static YearMonth month(int number) {
    return YearMonth.of(2024, 1 + number % 3);
  }

  private String offsets(long ofFirstPartition, long ofSecond) {
    return "{\"%s\":{\"0\":%s,\"1\":%s}}".formatted(topic, ofFirstPartition, ofSecond);
  }

  private static Stream<Row> between(List<Row> rows, int partition, long from, long to) {
    return rows.stream()
        .filter(row -> row.partition() == partition && row.offset() >= from && row.offset() < to);
  }

  private static List<String> lines(Stream<Row> rows) {
    return rows.map(Row::toString).toList();
  }

  private static List<String> ask(Program spark, String command) throws IOException {
    int answered = spark.outputAfter("done").size();
    int printed = spark.outputAfter("= ").size();
    spark.type(command);
    spark.await(() -> assertThat(spark.outputAfter("done")).as(command).hasSize(answered + 1));
    return spark.outputAfter("= ").stream().skip(printed).toList();
  }
}
