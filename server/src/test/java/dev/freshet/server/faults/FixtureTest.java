package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.server.Broker;
import dev.freshet.storage.codec.Codec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every release must open the data of earlier ones whole. Never change a stored folder: for a new
 * format, add one with {@code -Dtest=FixtureTest -DkeepFixture=FOLDER}.
 */
class FixtureTest {
  @TempDir Path temporary;

  @Test
  void aFolderOfFormat1OpensWhole() throws Exception {
    checkCopyOf(Path.of("src/test/fixtures/format-1"));
  }

  @Test
  void aFolderOfThisVersionOpensWhole() throws Exception {
    Path folder = Path.of(System.getProperty("keepFixture", temporary.resolve("new").toString()));
    FixtureWriter.write(folder);
    checkCopyOf(folder);
  }

  static Path copy(Path folder, Path copy) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path path : all.toList()) {
        Files.copy(path, copy.resolve(folder.relativize(path)));
      }
    }
    return copy;
  }

  private void checkCopyOf(Path folder) throws Exception {
    try (Rig rig = new Rig(copy(folder, temporary.resolve("copy")));
        Admin admin = StockClients.admin(rig.broker)) {
      checkTopicsAndTheGroup(admin);
      checkTheTransactionAndItsGroup(admin);
      checkRecords(rig.broker);
      var retry = rig.connect().send("codecs", FixtureWriter.batchIn(Codec.GZIP));
      assertThat(Client.answer(retry).baseOffset()).isEqualTo(1);
    }
  }

  private static void checkTopicsAndTheGroup(Admin admin) throws Exception {
    assertThat(admin.listTopics().names().get())
        .containsOnly("codecs", "compacted", "trimmed", "transactions", "coordinated", "unwritten");
    assertThat(setting(admin, "codecs", "retention.ms")).isEqualTo("-1");
    assertThat(setting(admin, "compacted", "cleanup.policy")).isEqualTo("compact");
    assertThat(admin.listConsumerGroupOffsets("readers").partitionsToOffsetAndMetadata().get())
        .isEqualTo(Map.of(new TopicPartition("codecs", 0), new OffsetAndMetadata(3, "note")));
  }

  private static void checkTheTransactionAndItsGroup(Admin admin) throws Exception {
    assertThat(admin.describeTransactions(List.of("writer")).description("writer").get().state())
        .isEqualTo(TransactionState.COMPLETE_COMMIT);
    assertThat(
            admin
                .describeConsumerGroups(List.of("processors"))
                .all()
                .get()
                .get("processors")
                .type())
        .isEqualTo(GroupType.CONSUMER);
    assertThat(admin.listConsumerGroupOffsets("processors").partitionsToOffsetAndMetadata().get())
        .isEqualTo(Map.of(new TopicPartition("codecs", 0), new OffsetAndMetadata(2)));
  }

  private static String setting(Admin admin, String topic, String key) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return admin.describeConfigs(List.of(resource)).all().get().get(resource).get(key).value();
  }

  private static void checkRecords(Broker broker) {
    assertThat(read(broker, "codecs", "read_committed"))
        .containsExactly(
            "0 codec=NONE", "1 codec=GZIP", "2 codec=SNAPPY", "3 codec=LZ4", "4 codec=ZSTD");
    assertThat(read(broker, "compacted", "read_committed"))
        .containsExactly("1 b=kept", "3 a=new", "4 c=null");
    assertThat(read(broker, "trimmed", "read_committed")).containsExactly("1 b=first");
    assertThat(read(broker, "coordinated", "read_committed")).containsExactly("0 k=committed");
    assertThat(read(broker, "unwritten", "read_committed")).isEmpty();
    assertThat(read(broker, "transactions", "read_committed")).containsExactly("1 t=committed");
    assertThat(read(broker, "transactions", "read_uncommitted"))
        .containsExactly("0 t=aborted", "1 t=committed", "4 t=open", "5 plain=held back");
  }

  private static List<String> read(Broker broker, String topic, String isolation) {
    var partition = new TopicPartition(topic, 0);
    var settings = Map.of("isolation.level", isolation, "auto.offset.reset", "earliest");
    List<String> seen = new ArrayList<>();
    try (var consumer = StockClients.consumer(broker, settings)) {
      consumer.assign(List.of(partition));
      long endOffset = consumer.endOffsets(List.of(partition)).get(partition);
      await()
          .pollInSameThread()
          .atMost(Client.PATIENCE)
          .until(
              () -> {
                consumer
                    .poll(Duration.ofMillis(50))
                    .forEach(
                        each -> seen.add(each.offset() + " " + each.key() + "=" + each.value()));
                return consumer.position(partition) >= endOffset;
              });
    }
    return seen;
  }
}
