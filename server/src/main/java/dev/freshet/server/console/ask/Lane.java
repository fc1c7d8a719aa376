package dev.freshet.server.console.ask;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.console.ask.ReadRecords.Range;
import dev.freshet.server.console.ask.ReadRecords.Rest;
import dev.freshet.server.controls.StoredRecord.Status;
import dev.freshet.server.controls.Visibility;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.log.LogReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One partition in a {@link RecordScan}. It works through its range from one end, a stretch of
 * whole batches at a time, and tells from their headers alone when the next stretch is due.
 */
final class Lane {
  private static final int STRETCH_BYTES = 64 * 1024;
  private static final int MAX_REACH = 4096;

  private record Batch(long baseOffset, long endOffset, int sizeBytes, long dueMs) {}

  private final ReadRecords asked;
  private final Partition partition;
  private final int index;
  private final Visibility visible;

  /** The matches that are loaded and not yet taken, the next one first. */
  private final Deque<ShownRecord> ready = new ArrayDeque<>();

  /** The batches to load next, by offset. */
  private final Deque<Batch> stretch = new ArrayDeque<>();

  // The offsets that have not been loaded.
  private long from;
  private long to;

  /** The most offsets in a stretch. It starts small, as most lanes of a wide topic go unread. */
  private int reach = 1;

  Lane(ReadRecords asked, Partition partition, Range range) throws IOException {
    this.asked = asked;
    this.partition = partition;
    index = range.partition();
    visible = new Visibility(partition.log());
    to = Math.min(range.to(), visible.endOffset);
    from = Math.max(range.from(), partition.log().startOffset());
    if (range.fromMs() >= 0) {
      LogReader.Found found = partition.reader().firstAtOrAfter(range.fromMs());
      from = found == null ? to : Math.min(found.offset(), to);
    }
    plan();
  }

  boolean isDone() {
    return ready.isEmpty() && from >= to;
  }

  boolean isReady() {
    return !ready.isEmpty();
  }

  /** Lower comes first. While in a gap that compaction left, it is before all others. */
  long rank() {
    if (ready.isEmpty() && stretch.isEmpty()) {
      return Long.MIN_VALUE;
    }
    Batch next = asked.newestFirst() ? stretch.peekLast() : stretch.peekFirst();
    long dueMs = isReady() ? ready.getFirst().timestamp() : requireNonNull(next).dueMs();
    return asked.newestFirst() ? ~dueMs : dueMs;
  }

  ShownRecord take() {
    return ready.removeFirst();
  }

  /** Loads the stretch, keeping at most so many matches, and plans the next. */
  void advance(Decompressors decompressors, Sieve sieve, int room) throws IOException {
    if (!stretch.isEmpty()) {
      load(decompressors, sieve, room);
    }
    reach = Math.min(4 * reach, MAX_REACH);
    plan();
  }

  private void load(Decompressors decompressors, Sieve sieve, int room) throws IOException {
    long low = Math.max(from, stretch.getFirst().baseOffset());
    long high = Math.min(to, stretch.getLast().endOffset());
    partition
        .reader()
        .walk(
            low,
            high,
            (header, cursor) -> {
              if (header.isControl()) {
                return true;
              }
              try (RecordReader records = decompressors.open(cursor.batch())) {
                return sift(records, visible.statusOf(header), high, sieve, room);
              }
            });
    // Matches that found no room are left for later.
    boolean full = ready.size() == room;
    if (asked.newestFirst()) {
      to = full ? ready.getLast().offset() : low;
    } else {
      from = full ? ready.getLast().offset() + 1 : high;
    }
  }

  /** Keeps a batch's matches, and tells whether a later record could still be wanted. */
  private boolean sift(RecordReader records, Status status, long high, Sieve sieve, int room)
      throws IOException {
    while (true) {
      LogRecord record = records.read(Led.MAX_FIELD_BYTES);
      if (record == null || record.offset() >= high) {
        return true;
      }
      if (record.offset() >= from
          && sieve.passes(record, records.recordBytes())
          && !keep(ShownRecord.of(index, record, records, status, asked.fieldBytes()), room)) {
        return false;
      }
    }
  }

  private boolean keep(ShownRecord shown, int room) {
    if (!asked.newestFirst()) {
      ready.addLast(shown);
      return ready.size() < room;
    }
    ready.addFirst(shown);
    if (ready.size() > room) {
      ready.removeLast();
    }
    return true;
  }

  private void plan() throws IOException {
    stretch.clear();
    if (from >= to) {
      return;
    }
    if (asked.newestFirst()) {
      planBackward();
    } else {
      planForward();
    }
  }

  private void planForward() throws IOException {
    AtomicLong sizeBytes = new AtomicLong();
    partition
        .reader()
        .walk(
            from,
            to,
            (header, cursor) -> {
              stretch.addLast(batchOf(header));
              return sizeBytes.addAndGet(header.sizeBytes()) < STRETCH_BYTES
                  && header.lastOffset() + 1 < from + reach;
            });
    if (stretch.isEmpty()) {
      from = to;
    }
  }

  private void planBackward() throws IOException {
    long low = Math.max(from, to - reach);
    AtomicLong sizeBytes = new AtomicLong();
    partition
        .reader()
        .walk(
            low,
            to,
            (header, cursor) -> {
              stretch.addLast(batchOf(header));
              sizeBytes.addAndGet(header.sizeBytes());
              while (sizeBytes.get() > STRETCH_BYTES && stretch.size() > 1) {
                sizeBytes.addAndGet(-stretch.removeFirst().sizeBytes());
              }
              return true;
            });
    if (stretch.isEmpty()) {
      to = low;
    } else if (sizeBytes.get() > STRETCH_BYTES / 2) {
      // Looking further back would only read headers to drop them.
      reach = (int) Math.max(1, Math.min(reach, to - stretch.getFirst().baseOffset()) / 2);
    }
  }

  private Batch batchOf(RecordBatch header) {
    boolean byLast = asked.newestFirst() || header.hasLogAppendTime();
    // A marker's time says nothing of the records beyond it, and nor does a delete horizon.
    long dueMs = byLast ? header.maxTimestamp() : header.baseTimestamp();
    if (header.isControl() || (!byLast && header.hasDeleteHorizon())) {
      dueMs = asked.newestFirst() ? Long.MAX_VALUE : Long.MIN_VALUE;
    }
    return new Batch(header.baseOffset(), header.lastOffset() + 1, header.sizeBytes(), dueMs);
  }

  /** All that has not been taken or passed over. */
  Rest rest() {
    ShownRecord next = ready.peekFirst();
    if (next == null) {
      return new Rest(index, from, to, visible.endOffset);
    }
    return asked.newestFirst()
        ? new Rest(index, from, next.offset() + 1, visible.endOffset)
        : new Rest(index, next.offset(), to, visible.endOffset);
  }
}
