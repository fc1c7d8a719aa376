package dev.freshet.server.api.sharefetch;

import dev.freshet.server.share.Acquired;
import dev.freshet.server.share.LogBatch;
import dev.freshet.server.share.Stretch;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.LogSlice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The whole batches at the start of a slice, as far as a stretch of records needs them. They are
 * read from the file that will be sent, so compaction cannot make the two differ.
 */
final class SliceBatches {
  /** Bounds the time of one read where there is nothing to deliver. */
  private static final int MAX_BATCHES = 10_000;

  private static final int READ_AHEAD_BYTES = 32 * 1024;

  /** After a larger batch only the next header is read. */
  private static final int SMALL_BATCH_BYTES = 4096;

  private final LogSlice slice;
  private final List<LogBatch> batches = new ArrayList<>();

  /** Where each batch starts in the slice, and where the last one ends. */
  private final List<Integer> positions = new ArrayList<>(List.of(0));

  /** By producer: the first offset of each aborted transaction, and its last. */
  private final Map<Long, TreeMap<Long, Long>> aborts = new HashMap<>();

  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private int bufferPosition;

  SliceBatches(LogSlice slice, Stretch wanted, List<AbortedTransaction> aborted)
      throws IOException {
    this.slice = slice;
    for (AbortedTransaction each : aborted) {
      aborts
          .computeIfAbsent(each.producerId(), id -> new TreeMap<>())
          .put(each.firstOffset(), each.lastOffset());
    }
    long missingOffsets = wanted.lastOffset() - wanted.firstOffset() + 1;
    int position = 0;
    boolean readAhead = false;
    while (missingOffsets > 0
        && batches.size() < MAX_BATCHES
        && slice.sizeBytes() - position >= RecordBatch.HEADER_BYTES) {
      RecordBatch header = headerAt(position, readAhead);
      if (header.sizeBytes() > slice.sizeBytes() - position) {
        break;
      }
      var batch = new LogBatch(header.baseOffset(), header.lastOffset(), isDeliverable(header));
      batches.add(batch);
      position += header.sizeBytes();
      positions.add(position);
      readAhead = header.sizeBytes() <= SMALL_BATCH_BYTES;
      if (batch.deliverable()) {
        missingOffsets -=
            batch.lastOffset() - Math.max(batch.firstOffset(), wanted.firstOffset()) + 1;
      }
    }
  }

  List<LogBatch> all() {
    return batches;
  }

  /** The part from the first batch to the last that holds some ranges. It replaces the slice. */
  LogSlice holding(List<Acquired> ranges) {
    int first = 0;
    while (batches.get(first).lastOffset() < ranges.get(0).firstOffset()) {
      first++;
    }
    int last = first;
    while (batches.get(last).lastOffset() < ranges.get(ranges.size() - 1).lastOffset()) {
      last++;
    }
    return slice.part(positions.get(first), positions.get(last + 1) - positions.get(first));
  }

  private boolean isDeliverable(RecordBatch header) {
    if (header.recordCount() == 0) {
      return false;
    }
    if (header.isControl()) {
      return true; // Clients report a marker as a gap, and applications see that acknowledgement.
    }
    TreeMap<Long, Long> own = header.isTransactional() ? aborts.get(header.producerId()) : null;
    Map.Entry<Long, Long> abort = own == null ? null : own.floorEntry(header.baseOffset());
    return abort == null || abort.getValue() < header.baseOffset();
  }

  private RecordBatch headerAt(int position, boolean readAhead) throws IOException {
    if (position - bufferPosition > buffer.limit() - RecordBatch.HEADER_BYTES) {
      int sizeBytes =
          readAhead
              ? Math.min(READ_AHEAD_BYTES, slice.sizeBytes() - position)
              : RecordBatch.HEADER_BYTES;
      buffer =
          sizeBytes > buffer.capacity()
              ? ByteBuffer.allocate(sizeBytes)
              : buffer.clear().limit(sizeBytes);
      bufferPosition = position;
      slice.read(buffer, position);
    }
    var header = new RecordBatch(buffer.slice(position - bufferPosition, RecordBatch.HEADER_BYTES));
    if (!header.isPlausible()) {
      throw new IOException("no batch starts at position " + (slice.position() + position));
    }
    return header;
  }
}
