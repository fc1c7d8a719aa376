package dev.freshet.storage.check;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Follows the batches of a segment, and sees whether each index entry describes one of them. */
final class IndexAudit {
  private final long baseOffset;
  private final ByteBuffer offsets;
  private final ByteBuffer times;
  private long maxTimestamp = RecordBatch.NO_TIMESTAMP;
  private long indexedTimestamp = RecordBatch.NO_TIMESTAMP;

  /** A missing file or an empty time index counts as sound, since the broker rebuilds those. */
  IndexAudit(Disk disk, Path directory, long baseOffset) throws IOException {
    this.baseOffset = baseOffset;
    Path offsetFile = SegmentFile.OFFSET_INDEX.in(directory, baseOffset);
    Path timeFile = SegmentFile.TIME_INDEX.in(directory, baseOffset);
    boolean complete = disk.exists(offsetFile) && disk.exists(timeFile);
    offsets = ByteBuffer.wrap(complete ? disk.readAll(offsetFile) : new byte[0]);
    times = ByteBuffer.wrap(complete ? disk.readAll(timeFile) : new byte[0]);
  }

  void follow(RecordBatch batch, int position) {
    int lastOffset = (int) (batch.lastOffset() - baseOffset);
    if (offsets.remaining() >= Long.BYTES
        && offsets.getLong(offsets.position()) == ((long) lastOffset << 32 | position)) {
      offsets.getLong();
    }
    if (batch.maxTimestamp() > maxTimestamp) {
      maxTimestamp = batch.maxTimestamp();
      if (times.remaining() >= Long.BYTES + Integer.BYTES
          && times.getLong(times.position()) == maxTimestamp
          && times.getInt(times.position() + Long.BYTES) == lastOffset) {
        indexedTimestamp = times.getLong();
        times.getInt();
      }
    }
  }

  /** After the last batch of a segment that was synced whole. */
  boolean isSound() {
    return times.limit() == 0
        || (!offsets.hasRemaining() && !times.hasRemaining() && indexedTimestamp == maxTimestamp);
  }
}
