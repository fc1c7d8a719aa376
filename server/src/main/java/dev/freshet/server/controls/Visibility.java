package dev.freshet.server.controls;

import dev.freshet.server.controls.StoredRecord.Status;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.ProducerState;
import dev.freshet.storage.segment.AbortedTransaction;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** What consumers can see of a log at one moment. One thread uses it. */
public final class Visibility {
  /** Below this every transaction has ended. */
  public final long stableOffset;

  /** The high watermark. */
  public final long endOffset;

  private final Log log;

  /** Where each open transaction begins, by producer id. */
  private final Map<Long, Long> open = new HashMap<>();

  public Visibility(Log log) {
    this.log = log;
    stableOffset = log.stableEnd().offset();
    endOffset = log.highWatermark().offset();
    if (stableOffset < endOffset) {
      for (ProducerState producer : log.producers().all()) {
        if (producer.isInTransaction()) {
          open.put(producer.producerId(), producer.transactionOffset());
        }
      }
    }
  }

  /** Of a batch of data. */
  public Status statusOf(RecordBatch batch) throws IOException {
    if (!batch.isTransactional()) {
      return Status.COMMITTED;
    }
    long offset = batch.baseOffset();
    if (open.getOrDefault(batch.producerId(), Long.MAX_VALUE) <= offset) {
      return Status.OPEN;
    }
    for (AbortedTransaction aborted : log.segments().abortedIn(offset, offset + 1)) {
      if (aborted.producerId() == batch.producerId()) {
        return Status.ABORTED;
      }
    }
    return Status.COMMITTED;
  }
}
