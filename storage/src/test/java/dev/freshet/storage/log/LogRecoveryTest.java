package dev.freshet.storage.log;

import static dev.freshet.storage.log.TestStore.BATCH_BYTES;
import static dev.freshet.storage.log.TestStore.range;
import static dev.freshet.storage.segment.SegmentFile.LOG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogRecoveryTest {
  private static final byte[] DAMAGE = {-1};

  private TestStore test;

  @BeforeEach
  void writeTwoAndAHalfSegments() throws Exception {
    test = new TestStore(0, 10);
    test.neighbour.append(TestStore.batch(0), Origin.CLIENT, 0, 0);
    test.append(25);
  }

  @AfterEach
  void close() {
    test.close();
  }

  @Test
  void whatFollowsDamageAboveTheRecoveryPointIsSetAsideAndLogged() throws Exception {
    test.overwrite(test.file(LOG, 10), 4 * BATCH_BYTES - 2, DAMAGE);
    byte[] damaged = test.disk.readAll(test.file(LOG, 10));
    byte[] later = test.disk.readAll(test.file(LOG, 20));

    String logged = test.restart();
    test.disk.cutPower();
    test.restart();

    assertThat(test.offsets()).isEqualTo(range(0, 13));
    assertThat(logged)
        .contains("Offsets from 13 on were cut from events-0", "position " + 3 * BATCH_BYTES)
        .contains(cutFile(13).toString(), cutFile(20).toString());
    assertThat(test.disk.readAll(cutFile(13)))
        .isEqualTo(Arrays.copyOfRange(damaged, 3 * BATCH_BYTES, damaged.length));
    assertThat(test.disk.readAll(cutFile(20))).isEqualTo(later);
  }

  @Test
  void lossBelowTheRecoveryPointTakesOnlyThatLogOfflineAndCutsNothing() throws Exception {
    test.checkpoint();
    test.truncate(test.file(LOG, 20), 2 * BATCH_BYTES + 70);

    String logged = test.restart();

    assertThat(test.log.isOnline()).isFalse();
    assertThat(logged).contains(test.file(LOG, 20) + " is damaged at position " + 2 * BATCH_BYTES);
    assertThat(test.disk.readAll(test.file(LOG, 20))).hasSize(2 * BATCH_BYTES + 70);
    assertThat(test.neighbour.append(TestStore.batch(1), Origin.CLIENT, 0, 0))
        .isEqualTo(new AppendResult.Stored(1, 1, 0));
  }

  @Test
  void damageInASealedSegmentIsFoundByTheReadThatMeetsIt() throws Exception {
    test.checkpoint();
    test.overwrite(test.file(LOG, 10), 4 * BATCH_BYTES - 2, DAMAGE);
    test.restart();

    assertThatThrownBy(test::offsets)
        .hasMessageContaining(test.file(LOG, 10) + " is damaged at position " + 3 * BATCH_BYTES);
    assertThat(test.log.isOnline()).isFalse();
    assertThat(test.neighbour.isOnline()).isTrue();
  }

  @Test
  void aMissingSegmentIsNotTakenForAGap() throws Exception {
    test.checkpoint();
    test.disk.delete(test.file(LOG, 10));
    test.restart();

    assertThatThrownBy(test::offsets).hasMessageContaining("offsets 10 to 19 are missing");
  }

  @Test
  void aMissingFirstSegmentIsLogged() throws Exception {
    test.checkpoint();
    test.disk.delete(test.file(LOG, 0));

    assertThat(test.restart()).contains("has no segment for offsets 0 to 9");
  }

  @Test
  void aPurgeTakesOnlyTheDirectoriesOfDeletedLogs() throws Exception {
    for (String name :
        List.of("photos-to-delete", "orders-0-delete", "C".repeat(22) + "-0-delete")) {
      test.disk.createDirectory(TestStore.FOLDER.resolve(name));
    }
    test.restart();

    test.store.purge();

    assertThat(test.disk.list(TestStore.FOLDER))
        .filteredOn(name -> name.endsWith("-delete"))
        .containsOnly("photos-to-delete", "orders-0-delete");
  }

  @Test
  void recoveryReadsNoMoreOfALongLogThanOfAShortOne() throws Exception {
    long shortLogBytes = bytesReadToRecoverThreeBatches();
    test.append(997);

    assertThat(bytesReadToRecoverThreeBatches()).isEqualTo(shortLogBytes);
    assertThat(test.offsets()).isEqualTo(range(0, 1028));
  }

  private long bytesReadToRecoverThreeBatches() throws Exception {
    test.checkpoint();
    test.append(3);
    AtomicLong read = test.countReads(".log");
    test.restart();
    return read.get();
  }

  @Test
  void aLostSnapshotIsRebuiltFromTheBatches() throws Exception {
    RecordBatch batch = Batches.of(Codec.NONE, 7, 0, 3, Batches.record(0, "key", "value"));
    test.log.append(batch, Origin.CLIENT, 0, 0);
    test.checkpoint();
    test.disk.delete(test.file(SegmentFile.PRODUCER_SNAPSHOT, 26));
    test.restart();

    assertThat(test.log.append(batch, Origin.CLIENT, 0, 0))
        .isEqualTo(new AppendResult.Stored(25, 25, 0));
  }

  @Test
  void remainsOfAFailedWriteInASealedSegmentCostNoRecord() throws Exception {
    test.overwrite(test.file(LOG, 10), 10L * BATCH_BYTES, DAMAGE);

    test.restart();
    assertThat(test.offsets()).isEqualTo(range(0, 25));

    test.checkpoint();
    test.restart();
    assertThat(test.offsets()).isEqualTo(range(0, 25));
  }

  @Test
  void aFailedSyncTakesTheLogOffline() {
    test.disk.plan(Fault.FAILED_SYNC, 0);

    assertThatThrownBy(() -> test.append(1)).isInstanceOf(IOException.class);
    assertThatThrownBy(test.log::sync).isInstanceOf(LogOfflineException.class);
  }

  private Path cutFile(long offset) {
    return test.log.directory().resolve(SegmentFile.digits(offset) + ".1.cut");
  }
}
