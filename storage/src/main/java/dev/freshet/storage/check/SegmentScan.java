package dev.freshet.storage.check;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.codec.MalformedDataException;
import dev.freshet.storage.disk.SharedFile;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.DamagedLogException;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads one segment file through, and finds its way to the next sound batch after any damage. */
final class SegmentScan {
  private static final int SEARCH_WINDOW_BYTES = 128 * 1024;

  private final SharedFile file;
  private final int fileBytes;
  private final long baseOffset;
  private final long nextBaseOffset;
  private final Decompressors decompressors;

  private final List<Damage> damage = new ArrayList<>();
  private long nextOffset;
  private int leaderEpoch;

  /** Sees each sound batch. */
  interface Listener {
    void sound(RecordBatch batch, int position) throws IOException;
  }

  /** Scans a segment; {@code nextBaseOffset} is {@code Long.MAX_VALUE} for a log's last. */
  SegmentScan(Segment segment, long nextBaseOffset, Decompressors decompressors)
      throws IOException {
    file = segment.logFile();
    fileBytes = segment.fileBytes();
    baseOffset = segment.baseOffset();
    this.nextBaseOffset = nextBaseOffset;
    this.decompressors = decompressors;
    nextOffset = baseOffset;
  }

  /**
   * The damage, in order.
   *
   * @param knownEndOffset the segment is known to have reached at least this offset
   */
  List<Damage> run(long knownEndOffset, Listener listener) throws IOException {
    int position = 0;
    // What follows the last offset of a sealed segment is the remains of a write that failed.
    while (position < fileBytes && nextOffset < nextBaseOffset) {
      String fault = null;
      try (BatchCursor cursor = new BatchCursor(file, position, fileBytes)) {
        while (nextOffset < nextBaseOffset && cursor.next() != null) {
          // A follower copies a compacted log, gaps and all, into its active segment.
          RecordBatch batch = verify(cursor, isSealed() ? Long.MAX_VALUE : knownEndOffset);
          listener.sound(batch, position);
          position += batch.sizeBytes();
          nextOffset = batch.lastOffset() + 1;
          leaderEpoch = batch.leaderEpoch();
        }
      } catch (DamagedLogException e) {
        fault = String.valueOf(e.getMessage());
      }
      if (fault != null) {
        position = skipDamage(position, fault, knownEndOffset);
      }
    }
    if (nextOffset < knownEndOffset) {
      String fault = file.path() + " ends at position " + fileBytes + ", before its last offset";
      damage.add(new Damage(fileBytes, fileBytes, nextOffset, knownEndOffset, leaderEpoch, fault));
    }
    return damage;
  }

  private boolean isSealed() {
    return nextBaseOffset != Long.MAX_VALUE;
  }

  private RecordBatch verify(BatchCursor cursor, long gapsBelowOffset) throws IOException {
    RecordBatch batch = cursor.batch();
    boolean follows =
        batch.baseOffset() == nextOffset
            || (batch.lastOffset() < gapsBelowOffset
                && batch.baseOffset() > nextOffset
                && leavesRoomForNext(batch, cursor.position()));
    if (!follows || !isInSegment(batch) || batch.leaderEpoch() < leaderEpoch) {
      throw cursor.damaged("a batch has an offset or epoch that does not follow");
    }
    try (RecordReader records = decompressors.open(batch)) {
      while (records.skim()) {
        if (records.offsetDelta() < 0 || records.offsetDelta() > batch.lastOffsetDelta()) {
          throw new MalformedDataException("A record lies outside the offsets of its batch");
        }
      }
    } catch (IOException e) {
      throw cursor.damaged(String.valueOf(e.getMessage()));
    }
    return batch;
  }

  private boolean isInSegment(RecordBatch batch) {
    return batch.baseOffset() < nextBaseOffset - batch.lastOffsetDelta()
        && batch.lastOffset() - baseOffset <= Integer.MAX_VALUE;
  }

  /** No checksum covers a base offset, so a jump in offsets is believed only if the next agrees. */
  private boolean leavesRoomForNext(RecordBatch batch, int position) throws IOException {
    try (BatchCursor cursor = new BatchCursor(file, position + batch.sizeBytes(), fileBytes)) {
      RecordBatch next = cursor.next();
      return next == null
          || next.baseOffset() > batch.lastOffset()
          || next.baseOffset() < nextOffset;
    } catch (DamagedLogException e) {
      return true;
    }
  }

  /** Notes the damage that begins at a position, and returns where it ends. */
  private int skipDamage(int position, String fault, long knownEndOffset) throws IOException {
    ByteBuffer window = ByteBuffer.allocate(SEARCH_WINDOW_BYTES);
    try (SharedFile.Lease lease = file.lease()) {
      for (int start = position; fileBytes - start >= RecordBatch.HEADER_BYTES; ) {
        lease
            .file()
            .read(window.clear().limit(Math.min(window.capacity(), fileBytes - start)), start);
        int candidates = window.limit() - RecordBatch.HEADER_BYTES + 1;
        for (int index = 0; index < candidates; index++) {
          RecordBatch header = new RecordBatch(window.position(index));
          if (header.isPlausible()
              && header.baseOffset() >= nextOffset
              && isInSegment(header)
              && isSoundAt(start + index)) {
            damage.add(
                new Damage(
                    position, start + index, nextOffset, header.baseOffset(), leaderEpoch, fault));
            nextOffset = header.baseOffset();
            return start + index;
          }
        }
        start += candidates;
      }
    }
    long endOffset = knownEndOffset > nextOffset || isSealed() ? knownEndOffset : -1;
    damage.add(new Damage(position, fileBytes, nextOffset, endOffset, leaderEpoch, fault));
    nextOffset = Math.max(nextOffset, knownEndOffset);
    return fileBytes;
  }

  private boolean isSoundAt(int position) throws IOException {
    try (BatchCursor cursor = new BatchCursor(file, position, fileBytes)) {
      cursor.next();
      verify(cursor, Long.MAX_VALUE);
      return true;
    } catch (DamagedLogException e) {
      return false;
    }
  }
}
