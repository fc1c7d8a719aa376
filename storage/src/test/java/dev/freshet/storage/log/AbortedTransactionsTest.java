package dev.freshet.storage.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.cleanup.Retention;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.disk.DiskFullException;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.SegmentFile;
import dev.freshet.storage.simulation.Seeds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AbortedTransactionsTest {
  private static final AbortedTransaction FIRST = new AbortedTransaction(1, 0, 1, 2);

  @Test
  void aMarkerFitsWhenRecordsNoLongerDo() throws Exception {
    try (TestStore test = new TestStore(0, 10)) {
      begin(test);
      test.restart();
      test.disk.leaveFree(TestStore.RESERVE_BYTES);
      assertThatThrownBy(() -> test.append(1)).isInstanceOf(DiskFullException.class);

      abort(test);

      assertThat(test.log.stableEnd().offset()).isEqualTo(2);
    }
  }

  @Test
  void aSegmentThatRetentionFailedToDeleteKeepsItsAborts() {
    Seeds.run(
        700,
        seed -> {
          try (TestStore test = new TestStore(new SplittableRandom(seed).nextLong(), 10)) {
            begin(test);
            abort(test);
            test.append(15);
            test.checkpoint();
            test.disk.plan(Fault.POWER_CUT, (int) (seed % 7));
            try {
              new Retention(-1, 5L * TestStore.BATCH_BYTES).applyTo(test.log, 0);
            } catch (IOException e) {
              assertThat(test.disk.isDown()).isTrue();
            }
            test.restart();

            assertThat(test.log.segments().abortedIn(0, 2))
                .isEqualTo(test.log.startOffset() == 0 ? List.of(FIRST) : List.of());
          }
        });
  }

  @Test
  void theAbortsOfALostSegmentDoNotPassToItsSuccessor() throws Exception {
    try (TestStore test = new TestStore(0, 10)) {
      begin(test);
      abort(test);
      test.log.end().segment().completeIndexes();
      test.disk.delete(test.file(SegmentFile.LOG, 0)); // As if its name had never been synced.
      test.restart();

      test.append(15);
      test.checkpoint();
      test.restart();

      assertThat(test.log.segments().abortedIn(0, 15)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {128, 129, 256, 700})
  void abortsThatHaveLeftMemoryAreFoundInTheFile(int count) throws Exception {
    try (TestStore test = new TestStore(0, 10_000)) {
      List<AbortedTransaction> all = new ArrayList<>();
      for (int id = 0; id < count + 3; id++) {
        if (id == count) {
          test.checkpoint();
        }
        RecordBatch batch =
            Batches.transactional(Codec.NONE, id, 0, 0, Batches.record(0, "k", "v"));
        test.log.append(batch, Origin.CLIENT.verifiedAt(2L * id), 0, 0);
        test.log.append(new Marker(false, 0).toBatch(id, (short) 0, 0), Origin.COORDINATOR, 0, 0);
        all.add(new AbortedTransaction(id, 2L * id, 2L * id + 1, 2L * id + 2));
      }
      test.log.setHighWatermark(test.log.sync());

      for (int life = 0; life < 2; life++) {
        AtomicLong readBytes = test.countReads(".txnindex");
        assertThat(test.log.segments().abortedIn(2L * count, Long.MAX_VALUE)).hasSize(3);
        assertThat(readBytes).as("bytes read for the tail").hasValue(0);
        assertThat(test.log.segments().abortedIn(0, Long.MAX_VALUE)).isEqualTo(all);
        assertThat(readBytes.get()).isGreaterThanOrEqualTo(34L * (count - 128));
        for (int id = 0; id < count; id++) {
          assertThat(test.log.segments().abortedIn(2L * id + 1, 2L * id + 6))
              .isEqualTo(all.subList(id, id + 3));
        }
        test.restart();
      }
    }
  }

  private static void begin(TestStore test) throws IOException {
    RecordBatch batch = Batches.transactional(Codec.NONE, 1, 0, 0, Batches.record(0, "k", "v"));
    test.log.append(batch, Origin.CLIENT.verifiedAt(0), 0, 0);
  }

  private static void abort(TestStore test) throws IOException {
    test.log.append(new Marker(false, 0).toBatch(1, (short) 0, 0), Origin.COORDINATOR, 0, 0);
    test.log.setHighWatermark(test.log.sync());
  }
}
