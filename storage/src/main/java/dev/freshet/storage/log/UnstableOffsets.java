package dev.freshet.storage.log;

import java.util.ArrayDeque;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The transactions of a log that hold back its last stable offset: those that are open, and those
 * whose marker is not committed yet. The monitor guards it, since appends and commits are on
 * different threads.
 */
final class UnstableOffsets {
  private record Ended(long firstOffset, long markerOffset) {}

  private final NavigableSet<Long> open = new TreeSet<>();
  private final NavigableMap<Long, LogEnd> starts = new TreeMap<>();
  private final Queue<Ended> ended = new ArrayDeque<>(0);
  private volatile boolean any;

  /** A transaction's first batch is about to follow this end. */
  synchronized void begin(LogEnd start) {
    open.add(start.offset());
    starts.put(start.offset(), start);
    any = true;
  }

  /**
   * Returns what the last stable offset will be once the marker is committed, as far as is known.
   */
  synchronized long end(long firstOffset, long markerOffset) {
    open.remove(firstOffset);
    ended.add(new Ended(firstOffset, markerOffset));
    return open.isEmpty() ? markerOffset + 1 : open.first();
  }

  /** The last stable offset under a high watermark, which must not fall between calls. */
  LogEnd stableEnd(LogEnd highWatermark) {
    if (!any) {
      return highWatermark;
    }
    synchronized (this) {
      while (!ended.isEmpty() && ended.element().markerOffset() < highWatermark.offset()) {
        starts.remove(ended.remove().firstOffset());
      }
      any = !starts.isEmpty();
      return any && starts.firstKey() < highWatermark.offset()
          ? starts.firstEntry().getValue()
          : highWatermark;
    }
  }

  synchronized List<Long> openOffsets() {
    return List.copyOf(open);
  }
}
