package dev.freshet.compat.check;

import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.records;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.OnePartition;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One broker is stopped, damaged, checked, started, repaired and started again, with a partition
 * for each kind of damage. Each partition holds 25 batches of one record, ten to a segment.
 */
@FreshetOnly
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CheckTest {
  private static final int RECORDS = 25;
  private static final int BATCH_BYTES = batch(0).bytes().length;

  /** A kind of damage, and the offsets that it costs. */
  enum Damage {
    NONE(0, 0),
    TORN_TAIL(0, 0),
    INDEX_ENTRY(0, 0),
    LABEL_DELETED(0, 0),
    FLIPPED_BIT_IN_SEALED_SEGMENT(3, 4),
    FLIPPED_BIT_IN_ACTIVE_SEGMENT(21, 22),
    FLIPPED_BIT_IN_BASE_OFFSET(2, 3),
    ZEROS_ACROSS_BATCHES(14, 17),
    SEALED_SEGMENT_CUT(7, 10),
    ACTIVE_SEGMENT_CUT(23, 25),
    SEGMENT_DELETED(10, 20),
    FOLDER_DELETED(0, 25);

    final long firstLost;
    final long endLost;

    Damage(long firstLost, long endLost) {
      this.firstLost = firstLost;
      this.endLost = endLost;
    }
  }

  @AutoClose private final BrokerProcess broker = BrokerProcess.create();
  private final Map<Damage, OnePartition> logs = new EnumMap<>(Damage.class);
  private final Map<Damage, Errors> fetchErrorsBeforeRepair = new EnumMap<>(Damage.class);
  private MetadataResponseData metadataBeforeRepair;
  private DescribeTopicPartitionsResponseData describedBeforeRepair;
  private Finished whileRunning;
  private Finished beforeDamage;
  private Finished check;
  private boolean checkChangedFiles;
  private String brokerLog;
  private Finished repair;
  private Finished afterRepair;

  @BeforeAll
  void damageCheckAndRepair() throws IOException {
    broker.start();
    for (Damage damage : Damage.values()) {
      var log = OnePartition.create(broker, Map.of("segment.bytes", "1048576"));
      logs.put(damage, log);
      LongStream.range(0, RECORDS).forEach(offset -> log.append(batch(offset)));
    }
    whileRunning = check();
    broker.stop();
    beforeDamage = check();
    for (Damage damage : Damage.values()) {
      inflict(damage, logs.get(damage).files(broker, ".log"));
    }

    var files = fingerprints();
    check = check();
    checkChangedFiles = !files.equals(fingerprints());

    try (var client = broker.start().connect()) {
      logs.forEach(
          (damage, log) ->
              fetchErrorsBeforeRepair.put(damage, error(client.fetch(log.topic(), 0, 8))));
      metadataBeforeRepair = client.call(new MetadataRequestData().setTopics(null), 13);
      describedBeforeRepair = client.call(new DescribeTopicPartitionsRequestData(), 0);
    }
    broker.stop();
    brokerLog = broker.log();

    repair = check("--repair");
    afterRepair = check();
    broker.start();
    logs.replaceAll((damage, log) -> log.reconnect(broker));
  }

  @AfterAll
  void disconnect() {
    logs.values().forEach(OnePartition::close);
  }

  @Test
  void aRunningBrokersFolderIsRefused() {
    assertThat(whileRunning.failure()).contains("locked by another broker").hasLineCount(1);
  }

  @Test
  void soundDataPasses() {
    assertThat(beforeDamage.lines()).containsExactly("No damage found.");
    assertThat(beforeDamage.err()).contains("in " + logs.size() + " partitions");
    assertThat(afterRepair.lines()).containsExactly("No damage found.");
  }

  @Test
  void aCheckFailsOnDamageAndChangesNothing() {
    assertThat(check.status()).isEqualTo(1);
    assertThat(checkChangedFiles).isFalse();
    assertThat(about(Damage.NONE, check)).isEmpty();
    assertThat(about(Damage.TORN_TAIL, check)).startsWith("Note:");
    assertThat(about(Damage.INDEX_ENTRY, check)).startsWith("Damage:").contains("loses nothing");
    assertThat(about(Damage.FLIPPED_BIT_IN_SEALED_SEGMENT, check))
        .contains("00000000000000000000.log is damaged at position " + 3 * BATCH_BYTES);
  }

  @Test
  void damageTakesOnlyItsOwnPartitionOffline() {
    assertThat(fetchErrorsBeforeRepair)
        .containsEntry(Damage.NONE, Errors.NONE)
        .containsEntry(Damage.TORN_TAIL, Errors.NONE)
        .containsEntry(Damage.INDEX_ENTRY, Errors.NONE)
        .containsEntry(Damage.SEALED_SEGMENT_CUT, Errors.KAFKA_STORAGE_ERROR)
        .containsEntry(Damage.ACTIVE_SEGMENT_CUT, Errors.KAFKA_STORAGE_ERROR)
        .containsEntry(Damage.SEGMENT_DELETED, Errors.KAFKA_STORAGE_ERROR)
        .containsEntry(Damage.LABEL_DELETED, Errors.KAFKA_STORAGE_ERROR)
        .containsEntry(Damage.FOLDER_DELETED, Errors.KAFKA_STORAGE_ERROR);
    assertThat(brokerLog)
        .contains(
            nameOf(Damage.SEALED_SEGMENT_CUT)
                + "/00000000000000000000.log is damaged at position "
                + 7 * BATCH_BYTES)
        .contains("freshet check --repair");
  }

  @ParameterizedTest
  @CsvSource({
    "NONE, 1, NONE",
    "SEALED_SEGMENT_CUT, -1, LEADER_NOT_AVAILABLE",
    "FOLDER_DELETED, -1, LEADER_NOT_AVAILABLE"
  })
  void anOfflinePartitionIsShownWithoutALeader(Damage damage, int leader, Errors error) {
    String topic = logs.get(damage).topic().name();
    var shown = metadataBeforeRepair.topics().find(topic).partitions().get(0);
    var described = describedBeforeRepair.topics().find(topic).partitions().get(0);

    assertThat(shown.errorCode()).isEqualTo(error.code());
    assertThat(List.of(shown.leaderId(), described.leaderId())).containsOnly(leader);
    assertThat(List.of(shown.offlineReplicas(), described.offlineReplicas()))
        .containsOnly(leader < 0 ? List.of(BrokerProcess.NODE_ID) : List.of());
  }

  @ParameterizedTest
  @EnumSource
  void aRepairLosesOnlyWhatItSaysAndNumberingGoesOn(Damage damage) {
    repair.assertSuccess();
    OnePartition log = logs.get(damage);
    if (damage.endLost > 0) {
      String loss = "offsets " + damage.firstLost + " to " + (damage.endLost - 1) + ".";
      assertThat(about(damage, check)).contains("gives up " + loss);
      assertThat(about(damage, repair)).contains("Gone: " + loss);
    }

    assertThat(log.append(batch(RECORDS))).isEqualTo(RECORDS);
    assertThat(offsetsIn(log))
        .isEqualTo(
            LongStream.rangeClosed(0, RECORDS)
                .filter(offset -> offset < damage.firstLost || offset >= damage.endLost)
                .boxed()
                .toList());
  }

  @Test
  void theDamagedBytesAreKept() throws IOException {
    List<Path> kept = logs.get(Damage.ZEROS_ACROSS_BATCHES).files(broker, ".cut");

    assertThat(kept).hasSize(1);
    assertThat(kept.get(0)).hasSize(3L * BATCH_BYTES);
    assertThat(about(Damage.ZEROS_ACROSS_BATCHES, repair)).contains(kept.get(0).toString());
  }

  private static List<Long> offsetsIn(OnePartition log) {
    var offsets = new ArrayList<Long>();
    for (long next = log.offsetFor(-2).offset(); next <= RECORDS; ) {
      var answer = log.fetch(next);
      for (var record : records(answer)) {
        assertThat(Utils.utf8(record.value())).isEqualTo(value(record.offset()));
        offsets.add(record.offset());
      }
      var batches = Answers.batches(answer);
      next = batches.get(batches.size() - 1).nextOffset();
    }
    return offsets;
  }

  private static void inflict(Damage damage, List<Path> segments) throws IOException {
    assertThat(segments).hasSize(3);
    Path first = segments.get(0);
    switch (damage) {
      case NONE -> {}
      case TORN_TAIL ->
          Files.write(
              segments.get(2), Arrays.copyOf(batch(0).bytes(), 500), StandardOpenOption.APPEND);
      case INDEX_ENTRY -> flip(first.resolveSibling("00000000000000000000.index"), 7 * 8 + 7, 1);
      case LABEL_DELETED -> Files.delete(first.resolveSibling("partition.metadata"));
      case FLIPPED_BIT_IN_SEALED_SEGMENT -> flip(first, 3 * BATCH_BYTES + 1000, 1);
      case FLIPPED_BIT_IN_ACTIVE_SEGMENT -> flip(segments.get(2), BATCH_BYTES + 1000, 1);
      case FLIPPED_BIT_IN_BASE_OFFSET -> flip(first, 2 * BATCH_BYTES + 7, 4);
      case ZEROS_ACROSS_BATCHES -> {
        try (var file = new RandomAccessFile(segments.get(1).toFile(), "rw")) {
          file.seek(4L * BATCH_BYTES + 1000);
          file.write(new byte[2 * BATCH_BYTES]);
        }
      }
      case SEALED_SEGMENT_CUT -> cut(first, 7 * BATCH_BYTES);
      case ACTIVE_SEGMENT_CUT -> cut(segments.get(2), 3 * BATCH_BYTES + 1000);
      case SEGMENT_DELETED -> Files.delete(segments.get(1));
      case FOLDER_DELETED -> Utils.delete(first.getParent().toFile());
    }
  }

  private static void flip(Path path, int position, int bit) throws IOException {
    byte[] bytes = Files.readAllBytes(path);
    bytes[position] ^= (byte) bit;
    Files.write(path, bytes);
  }

  private static void cut(Path path, int sizeBytes) throws IOException {
    Files.write(path, Arrays.copyOf(Files.readAllBytes(path), sizeBytes));
  }

  private Finished check(String... options) {
    return Finished.freshet(
        List.of("check", "--override", "log.dirs=" + broker.dataDir()), options);
  }

  /** What a run printed about one partition. */
  private String about(Damage damage, Finished run) {
    return String.join(
        "\n", run.out().lines().filter(line -> line.contains(nameOf(damage))).toList());
  }

  private String nameOf(Damage damage) {
    return logs.get(damage).topic().partition(0).toString();
  }

  private Map<Path, Integer> fingerprints() throws IOException {
    var all = new TreeMap<Path, Integer>();
    try (var files = Files.walk(broker.dataDir())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        all.put(file, Arrays.hashCode(Files.readAllBytes(file)));
      }
    }
    return all;
  }

  private static Batch batch(long offset) {
    return Batch.of(value(offset));
  }

  private static String value(long offset) {
    return (100 + offset) + "x".repeat(100_000);
  }
}
