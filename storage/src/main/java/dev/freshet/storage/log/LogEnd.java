package dev.freshet.storage.log;

import dev.freshet.storage.segment.Segment;
import org.jspecify.annotations.Nullable;

/**
 * Where a log ended at some moment.
 *
 * @param offset the offset of the next record
 * @param segment the segment that was active, or null if the log had none yet
 * @param position the size of that segment
 * @param appendedBytes bytes appended since the log was opened, so that two ends can be subtracted
 */
public record LogEnd(long offset, @Nullable Segment segment, int position, long appendedBytes) {
  static final LogEnd EMPTY = unlocated(0);

  /** An end of which only the offset is known yet. */
  static LogEnd unlocated(long offset) {
    return new LogEnd(offset, null, 0, 0);
  }
}
