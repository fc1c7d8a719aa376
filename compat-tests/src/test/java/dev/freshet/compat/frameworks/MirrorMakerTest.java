package dev.freshet.compat.frameworks;

import static dev.freshet.compat.harness.AdminCalls.topicConfig;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/migrating.md, with its configuration, from Apache Kafka to the broker under test.
 */
class MirrorMakerTest {
  private static final String ORDERS = "orders";
  private static final String PROFILES = "profiles";
  private static final TopicPartition FIRST = new TopicPartition(ORDERS, 0);
  private static final TopicPartition SECOND = new TopicPartition(ORDERS, 1);

  @TempDir private Path folder;

  @AutoClose
  private final BrokerProcess source =
      BrokerProcess.create(BrokerKind.KAFKA)
          .set("offsets.topic.num.partitions", 1)
          .set("transaction.state.log.num.partitions", 1);

  @AutoClose private final BrokerProcess target = BrokerProcess.create();

  @FrameworkTest
  void movesTopicsAndGroupsIn() throws Exception {
    source.start();
    target.start();
    try (var sourceAdmin = source.admin();
        var targetAdmin = target.admin()) {
      fillSource(sourceAdmin);
      commit(sourceAdmin, "behind", 200);
      commit(sourceAdmin, "caught-up", 150);

      try (var mirrorMaker = startMirrorMaker()) {
        awaitCopy(mirrorMaker, ORDERS);
        awaitCopy(mirrorMaker, PROFILES);

        // MirrorMaker is sure to translate an offset only while that is the newest it has copied.
        mirrorMaker.await(
            () -> assertThat(offsets(targetAdmin, "behind")).containsOnlyKeys(FIRST, SECOND));

        // The applications carry on for a while, and then stop.
        Records.write(source, orders(400, 500));
        Records.write(source, List.of(new ProducerRecord<>(PROFILES, "cy", "new")));
        try (var consumer = source.consumer(Map.of("group.id", "caught-up"))) {
          assertThat(Records.readToEnd(consumer, ORDERS)).isNotEmpty();
          consumer.commitSync();
        }
        awaitCopy(mirrorMaker, ORDERS);
        awaitCopy(mirrorMaker, PROFILES);

        // Offsets differ, because deleted and aborted records were not copied.
        mirrorMaker.await(
            () -> {
              assertThat(offsets(targetAdmin, "caught-up"))
                  .isEqualTo(Map.of(FIRST, 220L, SECOND, 250L));
              assertThat(offsets(targetAdmin, "behind")).containsOnlyKeys(FIRST, SECOND);
            });
        mirrorMaker.stop();
      }

      assertThat(topicConfig(targetAdmin, ORDERS, "retention.ms")).isEqualTo("86400000");
      assertThat(topicConfig(targetAdmin, PROFILES, "cleanup.policy")).isEqualTo("compact");
      assertThat(sourceAdmin.listTopics().names().get())
          .containsExactlyInAnyOrder(ORDERS, PROFILES);
    }

    Records.write(target, orders(500, 510));
    assertThat(resume("caught-up")).containsExactlyInAnyOrderElementsOf(values(500, 510));
    assertThat(resume("behind"))
        .as("a group with lag may read records again, but skips none and does not start over")
        .containsAll(values(400, 510))
        .doesNotContain("order-1", "order-60");
  }

  /** Order n lies at offset n / 2. After them comes an aborted transaction. */
  private void fillSource(Admin admin) throws Exception {
    source.createTopic(ORDERS, 2, Map.of("retention.ms", "86400000"));
    source.createTopic(PROFILES, 1, Map.of("cleanup.policy", "compact"));
    Records.write(source, orders(0, 400));
    admin.deleteRecords(Map.of(FIRST, RecordsToDelete.beforeOffset(30))).all().get();
    try (var producer = source.producer(Map.of("transactional.id", "undecided"))) {
      producer.initTransactions();
      producer.beginTransaction();
      for (var record : orders(9000, 9004)) {
        producer.send(record).get();
      }
      producer.abortTransaction();
    }
    Records.write(
        source,
        List.of(
            new ProducerRecord<>(PROFILES, "ada", "admin"),
            new ProducerRecord<>(PROFILES, "bob", null)));
  }

  private Program startMirrorMaker() throws IOException {
    String page = Files.readString(Checkout.root().resolve("docs/migrating.md"));
    var block = Pattern.compile("```properties\n(.*?)```", Pattern.DOTALL).matcher(page);
    assertThat(block.find()).as("the page has a configuration").isTrue();
    String config = block.group(1);
    assertThat(config).containsOnlyOnce("KAFKA_HOST:9092").containsOnlyOnce("FRESHET_HOST:9092");
    Path file =
        Files.writeString(
            folder.resolve("mirror.properties"),
            config
                .replace("KAFKA_HOST:9092", source.bootstrap())
                .replace("FRESHET_HOST:9092", target.bootstrap()));
    String main = "org.apache.kafka.connect.mirror.MirrorMaker";
    return new Program("mirror-maker", Jvm.command("mirror-maker", folder, main, file.toString()));
  }

  private void awaitCopy(Program mirrorMaker, String topic) throws IOException {
    var originals = contents(source, topic);
    mirrorMaker.await(() -> assertThat(contents(target, topic)).containsAll(originals));
    assertThat(contents(target, topic)).isNotEmpty().isEqualTo(originals);
  }

  /** All that a copy must keep of each record, in order within each partition. */
  private static List<String> contents(BrokerProcess broker, String topic) {
    return Records.committed(broker, topic).stream()
        .sorted(Comparator.comparingInt(ConsumerRecord::partition))
        .map(
            record ->
                "%s %s %s %s %s"
                    .formatted(
                        record.partition(),
                        record.timestamp(),
                        record.key(),
                        record.value(),
                        record.headers()))
        .toList();
  }

  private List<String> resume(String group) {
    try (var consumer = target.consumer(Map.of("group.id", group, "auto.offset.reset", "none"))) {
      return Records.readToEnd(consumer, ORDERS).stream().map(ConsumerRecord::value).toList();
    }
  }

  private static List<ProducerRecord<String, String>> orders(int from, int to) {
    return IntStream.range(from, to).mapToObj(MirrorMakerTest::order).toList();
  }

  private static ProducerRecord<String, String> order(int number) {
    var record = new ProducerRecord<>(ORDERS, number % 2, "key-" + number, "order-" + number);
    record.headers().add("trace", ("trace-" + number).getBytes(UTF_8));
    return record;
  }

  private static List<String> values(int from, int to) {
    return orders(from, to).stream().map(ProducerRecord::value).toList();
  }

  private static void commit(Admin admin, String group, long offset) throws Exception {
    var position = new OffsetAndMetadata(offset);
    admin.alterConsumerGroupOffsets(group, Map.of(FIRST, position, SECOND, position)).all().get();
  }

  private static Map<TopicPartition, Long> offsets(Admin admin, String group) throws Exception {
    var offsets = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    return offsets.keySet().stream().collect(toMap(key -> key, key -> offsets.get(key).offset()));
  }
}
