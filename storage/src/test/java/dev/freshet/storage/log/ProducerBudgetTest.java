package dev.freshet.storage.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.SimulatedDisk;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Ten logs with room for a hundred producers between them, each of which writes one batch. */
class ProducerBudgetTest {
  private static final int ROOM = 100;
  private static final int PRODUCER_BYTES = 245;
  private static final LogConfig CONFIG =
      new LogConfig(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 4096, false, false);
  private static final List<LogId> IDS =
      IntStream.range(0, 10).mapToObj(index -> new LogId("events", index, "A".repeat(22))).toList();

  private final SimulatedDisk disk = new SimulatedDisk(1);
  private LogStore store;
  private List<Log> logs;

  ProducerBudgetTest() throws FolderException {
    open();
  }

  @AfterEach
  void close() {
    store.close();
    disk.close();
  }

  @Test
  void nobodyIsForgottenBelowTheLimit() throws IOException {
    write(0, ROOM);

    assertThat(remembered()).hasSize(ROOM);
  }

  @Test
  void pastTheLimitThoseThatWroteLongestAgoAreForgottenInEveryLog() throws IOException {
    write(0, 10 * ROOM);

    assertThat(remembered())
        .hasSizeBetween(ROOM * 3 / 4, ROOM * 9 / 8)
        .allMatch(id -> id > 8 * ROOM)
        .contains(10L * ROOM - 1);
  }

  @Test
  void theyTellTheirNeighboursWhatTheyTakeAndMakeRoomForThem() throws IOException {
    var others =
        new ProducerBudget.Neighbours() {
          long producersBytes;
          long leftForProducers = Long.MAX_VALUE / 2;

          @Override
          public void add(long bytes) {
            producersBytes += bytes;
          }

          @Override
          public long roomBytes() {
            return leftForProducers - producersBytes;
          }
        };
    store.producerBudget().shareHeapWith(others);
    write(0, ROOM);
    assertThat(remembered()).hasSize(ROOM);

    others.leftForProducers = others.producersBytes / 2;
    store.producerBudget().shrinkIfOverdrawn();
    assertThat(remembered()).hasSizeBetween(ROOM / 3, ROOM / 2).contains(ROOM - 1L);

    logs.forEach(log -> log.producers().expire(Long.MAX_VALUE));
    store.producerBudget().recount();
    assertThat(others.producersBytes).isZero();
  }

  @Test
  void aFillingHeapCostsOnlyThoseThatCanNoLongerRetry() throws IOException {
    write(0, ROOM / 2);

    store.producerBudget().expireIdle(ProducerBudget.RETRY_WINDOW_MS + ROOM / 4);

    assertThat(remembered()).hasSizeBetween(ROOM / 4 - 1, ROOM / 4).allMatch(id -> id >= ROOM / 4);
  }

  @Test
  void aFewIdleProducersStayHoweverFullTheHeapIs() throws IOException {
    write(0, ROOM / 10);

    store.producerBudget().expireIdle(10 * ProducerBudget.RETRY_WINDOW_MS);

    assertThat(remembered()).hasSize(ROOM / 10);
  }

  @Test
  void itIsCrowdedOnlyWhileThoseThatMayRetryFillIt() throws IOException {
    write(0, ROOM / 2);
    assertThat(store.producerBudget().isCrowded(ROOM)).isFalse();

    write(ROOM / 2, ROOM);
    assertThat(store.producerBudget().isCrowded(ROOM)).isTrue();
    assertThat(store.producerBudget().isCrowded(ROOM + ProducerBudget.RETRY_WINDOW_MS)).isFalse();
  }

  @Test
  void aRestartDoesNotBringBackMoreThanTheLimit() throws IOException, FolderException {
    long id = 0;
    for (Log log : logs) {
      for (int i = 0; i < ROOM / 2; i++) {
        write(log, id++);
      }
      log.checkpoint();
    }
    store.writeCheckpoints();
    store.close();

    open();

    assertThat(remembered()).hasSizeBetween(ROOM * 3 / 4, ROOM * 9 / 8).contains(id - 1);
  }

  private void open() throws FolderException {
    store = new LogStore(new OpenFiles(disk, 64), List.of(Path.of("/")), 0, ROOM * PRODUCER_BYTES);
    store.reconcile(Set.copyOf(IDS), id -> false);
    logs = IDS.stream().map(id -> store.open(id, CONFIG, 0)).toList();
  }

  private void write(int firstId, int endId) throws IOException {
    for (int id = firstId; id < endId; id++) {
      write(logs.get(id % logs.size()), id);
    }
  }

  /** The time of the write is the producer's id. */
  private static void write(Log log, long producerId) throws IOException {
    var records =
        MemoryRecords.withIdempotentRecords(
            Compression.NONE, producerId, (short) 0, 0, Batches.record(0, "k", "v"));
    log.append(new RecordBatch(records.buffer()), Origin.CLIENT, 0, producerId);
  }

  private List<Long> remembered() {
    return logs.stream()
        .flatMap(log -> log.producers().all().stream())
        .map(ProducerState::producerId)
        .toList();
  }
}
