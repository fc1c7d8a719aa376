package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One broker is killed once, with a partition for each kind of damage. Each partition holds the
 * same records from one idempotent producer, in three segments. A clean stop halfway leaves a
 * recovery point and snapshots.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RecoveryTest {
  private static final int RECORDS = 120;
  private static final int LATEST_RECORD = 70;

  enum Damage {
    NONE,
    HALF_A_HEADER,
    HALF_A_BATCH,
    BAD_CHECKSUM_AT_THE_END,
    ZEROS_AT_THE_END,
    INDEXES_DELETED,
    INDEXES_CUT,
    LAST_INDEXES_OVERWRITTEN,
    SNAPSHOTS_DELETED,
    SNAPSHOTS_OVERWRITTEN
  }

  @AutoClose private final BrokerProcess broker = BrokerProcess.create();
  private final Map<Damage, OnePartition> logs = new EnumMap<>(Damage.class);
  private final long startMs = System.currentTimeMillis();
  private long producerId;

  @BeforeAll
  void killAndDamage() throws IOException {
    try (var client = broker.start().connect()) {
      producerId = client.newProducerId();
    }
    for (Damage damage : Damage.values()) {
      logs.put(damage, OnePartition.create(broker, Map.of("segment.bytes", "1048576")));
    }
    appendToAll(0, RECORDS / 2);
    broker.stop();
    startAgain();
    appendToAll(RECORDS / 2, RECORDS);
    broker.kill();
    for (Damage damage : Damage.values()) {
      inflict(damage, logs.get(damage));
    }
    startAgain();
  }

  @AfterAll
  void disconnect() {
    logs.values().forEach(OnePartition::close);
  }

  @ParameterizedTest
  @EnumSource(names = "INDEXES_CUT", mode = EnumSource.Mode.EXCLUDE)
  void everyRecordIsFoundAndItsProducerGoesOn(Damage damage) {
    assertRecovered(damage);
  }

  @Test
  @Differs("damaged-indexes")
  void indexesBelowTheRecoveryPointAreRebuiltToo() {
    assertRecovered(Damage.INDEXES_CUT);
  }

  private void assertRecovered(Damage damage) {
    OnePartition log = logs.get(damage);

    assertThat(log.endOffset()).isEqualTo(RECORDS);
    for (int offset = 0; offset < RECORDS; offset++) {
      var one = Requests.fetch(log.topic(), readFrom(0, offset).setPartitionMaxBytes(1));
      assertThat(values(log.client().fetch(one, 12))).containsExactly(value(offset));
      assertThat(log.offsetFor(startMs + offset).offset())
          .isEqualTo(Math.min(offset, LATEST_RECORD));
    }
    assertThat(log.offsetFor(MAX_TIMESTAMP).offset()).isEqualTo(LATEST_RECORD);

    assertThat(log.append(batch(RECORDS - 1))).as("a retry").isEqualTo(RECORDS - 1);
    assertThat(log.refusal(batch(RECORDS + 1))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(log.append(batch(RECORDS))).isEqualTo(RECORDS);
    assertThat(log.allValues())
        .isEqualTo(IntStream.rangeClosed(0, RECORDS).mapToObj(RecoveryTest::value).toList());
  }

  @Test
  void producerIdsAreNotHandedOutTwice() {
    assertThat(logs.get(Damage.NONE).client().newProducerId()).isGreaterThan(producerId);
  }

  private void appendToAll(int firstOffset, int endOffset) {
    for (OnePartition log : logs.values()) {
      IntStream.range(firstOffset, endOffset).forEach(offset -> log.append(batch(offset)));
    }
  }

  private void startAgain() {
    broker.start();
    logs.replaceAll((damage, log) -> log.reconnect(broker));
  }

  private void inflict(Damage damage, OnePartition log) throws IOException {
    List<Path> segments = log.files(broker, ".log");
    assertThat(segments).hasSize(3);
    byte[] next = ByteBuffer.wrap(batch(RECORDS).bytes()).putLong(RECORDS).array();
    Path last = segments.get(2);
    switch (damage) {
      case NONE -> {}
      case HALF_A_HEADER -> append(last, Arrays.copyOf(next, 10));
      case HALF_A_BATCH -> append(last, Arrays.copyOf(next, next.length / 2));
      case BAD_CHECKSUM_AT_THE_END -> append(last, ByteBuffer.wrap(next).putLong(1_000, 0).array());
      case ZEROS_AT_THE_END -> append(last, new byte[8_192]);
      case INDEXES_DELETED -> delete(log.files(broker, "index"));
      case INDEXES_CUT -> overwrite(log.files(broker, "index"), 13);
      case LAST_INDEXES_OVERWRITTEN -> {
        String name = last.getFileName().toString().replace(".log", "");
        overwrite(
            List.of(last.resolveSibling(name + ".index"), last.resolveSibling(name + ".timeindex")),
            240);
      }
      case SNAPSHOTS_DELETED -> delete(log.files(broker, ".snapshot"));
      case SNAPSHOTS_OVERWRITTEN -> overwrite(log.files(broker, ".snapshot"), 56);
    }
  }

  private Batch batch(int offset) {
    long timestamp =
        startMs + (offset == LATEST_RECORD || offset == LATEST_RECORD + 40 ? 1_000 : offset);
    return Batch.of().add(timestamp, null, value(offset)).producer(producerId, 0, offset);
  }

  private static String value(int offset) {
    return offset + "x".repeat(20_000);
  }

  private static void append(Path file, byte[] bytes) throws IOException {
    Files.write(file, bytes, StandardOpenOption.APPEND);
  }

  private static void delete(List<Path> files) throws IOException {
    assertThat(files).isNotEmpty();
    for (Path file : files) {
      Files.delete(file);
    }
  }

  private static void overwrite(List<Path> files, int sizeBytes) throws IOException {
    assertThat(files).isNotEmpty();
    byte[] noise = new byte[sizeBytes];
    new Random(1).nextBytes(noise);
    for (Path file : files) {
      Files.write(file, noise);
    }
  }
}
