package dev.freshet.storage.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Reads as a read_committed consumer does: by slices, each with its own list of aborts. */
final class CommittedReader {
  private final Log log;
  private final Decompressors decompressors;
  private final List<Row> shown = new ArrayList<>();
  private long position;

  private CommittedReader(Log log, Decompressors decompressors, long fromOffset) {
    this.log = log;
    this.decompressors = decompressors;
    position = fromOffset;
  }

  /** What the application sees from an offset up to the last stable one. */
  static List<Row> read(Log log, Decompressors decompressors, long fromOffset, int fetchBytes)
      throws IOException {
    var consumer = new CommittedReader(log, decompressors, fromOffset);
    while (consumer.position < log.stableEnd().offset()) {
      consumer.fetch(new ReadLimit(fetchBytes, true));
    }
    return consumer.shown;
  }

  private void fetch(ReadLimit limit) throws IOException {
    List<AbortedTransaction> aborts = new ArrayList<>();
    ByteBuffer bytes;
    try (LogSlice slice =
        new LogReader(log, decompressors).slice(position, log.stableEnd(), limit, aborts)) {
      assertThat(slice).as("slice at offset %d of %s", position, log.id()).isNotNull();
      bytes = slice.copy();
    }
    Queue<AbortedTransaction> ahead =
        new PriorityQueue<>(Comparator.comparingLong(AbortedTransaction::firstOffset));
    ahead.addAll(aborts);
    Set<Long> aborting = new HashSet<>();
    for (RecordBatch batch = nextWhole(bytes); batch != null; batch = nextWhole(bytes)) {
      while (!ahead.isEmpty() && ahead.element().firstOffset() <= batch.lastOffset()) {
        aborting.add(ahead.remove().producerId());
      }
      Marker marker = Marker.in(batch);
      if (marker != null && !marker.commit()) {
        aborting.remove(batch.producerId());
      } else if (!batch.isControl()
          && !(batch.isTransactional() && aborting.contains(batch.producerId()))) {
        show(batch);
      }
      position = batch.lastOffset() + 1;
    }
  }

  private static RecordBatch nextWhole(ByteBuffer bytes) {
    if (bytes.remaining() < RecordBatch.HEADER_BYTES
        || bytes.remaining() < new RecordBatch(bytes).sizeBytes()) {
      return null;
    }
    RecordBatch batch =
        new RecordBatch(bytes.slice(bytes.position(), new RecordBatch(bytes).sizeBytes()));
    bytes.position(bytes.position() + batch.sizeBytes());
    return batch;
  }

  private void show(RecordBatch batch) throws IOException {
    try (RecordReader records = decompressors.open(batch)) {
      for (LogRecord record = records.read(); record != null; record = records.read()) {
        if (record.offset() >= position) {
          shown.add(Row.of(batch, record));
        }
      }
    }
  }
}
