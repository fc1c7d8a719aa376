package dev.freshet.storage.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.log.Origin;
import dev.freshet.storage.log.TestStore;
import dev.freshet.storage.segment.AbortedTransaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One transaction is open from the start of the log to its end, over many short ones. */
class ManyAbortsTest {
  private static final int SHORT_ONES = 1500;
  private static final long LONG_ONE = SHORT_ONES;

  private final List<Long> committed = new ArrayList<>();
  private TestStore test;
  private RecordBatch firstShortOne;

  @BeforeEach
  void write() throws Exception {
    test = new TestStore(0, 4 * SHORT_ONES);
    begin(LONG_ONE);
    for (int id = 0; id < SHORT_ONES; id++) {
      RecordBatch batch = begin(id);
      firstShortOne = id == 0 ? batch : firstShortOne;
      boolean commits = id % 10 == 9;
      if (commits) {
        committed.add(batch.baseOffset());
      }
      end(id, commits);
      if (id == 1200) {
        test.log.roll();
      }
    }
    end(LONG_ONE, false);
    test.log.roll();
    test.log.setHighWatermark(test.log.sync());
  }

  @AfterEach
  void close() {
    test.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {20_000, 10_000_000})
  void compactionDropsJustTheAbortedRecordsWhateverItsMemory(int keyMapBytes) throws Exception {
    List<AbortedTransaction> before = test.log.segments().abortedIn(0, Long.MAX_VALUE);
    var policy = new CompactionPolicy(0, 0, Long.MAX_VALUE, 0);

    new Compactor(test.log, test.decompressors).compactIfDue(policy, keyMapBytes, bytes -> {}, 0);

    List<Long> left = new ArrayList<>();
    test.reader()
        .forEachRecord(
            test.log.end().offset(),
            (batch, record) -> {
              if (!batch.isControl()) {
                left.add(record.offset());
              }
            });
    assertThat(left).isEqualTo(committed);
    test.restart();
    assertThat(test.log.segments().abortedIn(0, Long.MAX_VALUE))
        .as("each producer's last batch stays, empty")
        .isEqualTo(before);
  }

  @Test
  void aLedgerForgetsWhatItHasLeftBehind() throws IOException {
    var ledger = new TransactionLedger(test.log.segments(), 100);
    AtomicLong readBytes = test.countReads(".txnindex");
    List<Long> aborted = new ArrayList<>();
    test.reader()
        .walk(
            0,
            test.log.end().offset(),
            (header, cursor) -> {
              if (!header.isControl() && ledger.abortOf(header) != null) {
                aborted.add(header.baseOffset());
              }
              return true;
            });
    assertThat(aborted)
        .hasSize(1 + SHORT_ONES - committed.size())
        .doesNotContainAnyElementsOf(committed);

    readBytes.set(0);
    assertThat(ledger.abortOf(firstShortOne).lastOffset()).isEqualTo(2);
    assertThat(readBytes).as("bytes read to find it again").hasPositiveValue();
  }

  private RecordBatch begin(long producerId) throws IOException {
    long offset = test.log.end().offset();
    var record = Batches.record(0, "key" + offset, "value");
    RecordBatch batch = Batches.transactional(Codec.NONE, producerId, 0, 0, record);
    test.log.append(batch, Origin.CLIENT.verifiedAt(offset), 0, 0);
    return batch;
  }

  private void end(long producerId, boolean commit) throws IOException {
    test.log.append(
        new Marker(commit, 0).toBatch(producerId, (short) 0, 0), Origin.COORDINATOR, 0, 0);
  }
}
