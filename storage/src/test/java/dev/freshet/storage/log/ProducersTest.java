package dev.freshet.storage.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.RecordBatch;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;

class ProducersTest {
  private final Producers producers = new Producers();
  private long nextOffset;

  @Test
  void pastTheLimitTheQuietestAreForgottenButNoneInATransaction() {
    write(0, 0, true);
    for (int id = 1; id < Producers.MAX_REMEMBERED; id++) {
      write(id, 0, false);
    }
    write(1, 1, false);

    assertThat(producers.all())
        .hasSize(Producers.MAX_REMEMBERED * 3 / 4 + 1)
        .extracting(ProducerState::producerId)
        .contains(0L, 1L, Producers.MAX_REMEMBERED - 1L)
        .doesNotContain(2L);
  }

  private void write(long producerId, int sequence, boolean transactional) {
    var records =
        transactional
            ? MemoryRecords.withTransactionalRecords(
                Compression.NONE, producerId, (short) 0, sequence, Batches.record(0, "k", "v"))
            : MemoryRecords.withIdempotentRecords(
                Compression.NONE, producerId, (short) 0, sequence, Batches.record(0, "k", "v"));
    var batch = new RecordBatch(records.buffer());
    batch.place(nextOffset, 0);
    producers.add(batch, LogEnd.unlocated(nextOffset++), 0, 5);
  }
}
