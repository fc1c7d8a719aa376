package dev.freshet.storage.log;

import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** An immutable list of a log's segments, oldest first. Each ends where the next begins. */
public record Segments(List<Segment> all) {
  static final Segments NONE = new Segments(List.of());

  public Segments {
    all = List.copyOf(all);
  }

  public boolean isEmpty() {
    return all.isEmpty();
  }

  public Segment active() {
    return all.get(all.size() - 1);
  }

  /** The segment that holds an offset and those after it; all of them for an earlier offset. */
  public List<Segment> from(long offset) {
    return all.subList(indexOf(offset), all.size());
  }

  /** The segments that lie wholly below an offset, which the active one never does. */
  public List<Segment> below(long offset) {
    return all.subList(0, indexOf(offset));
  }

  /** The offset at which a sealed segment of this list ends. */
  public long endOf(Segment sealed) {
    return all.get(indexOf(sealed.baseOffset()) + 1).baseOffset();
  }

  /** The aborted transactions that overlap a range of offsets, in the order of their markers. */
  public List<AbortedTransaction> abortedIn(long fromOffset, long endOffset) throws IOException {
    List<AbortedTransaction> found = new ArrayList<>();
    for (Segment segment : from(fromOffset)) {
      if (segment.aborts().collect(fromOffset, endOffset, found)) {
        break;
      }
    }
    return found;
  }

  /** Where an offset lies that is not above an end of the log, as an end of its own. */
  LogEnd locate(long offset, LogEnd end) throws IOException {
    if (offset >= end.offset()) {
      return end;
    }
    Segment segment = all.get(indexOf(offset));
    int sizeBytes = segment == end.segment() ? end.position() : segment.sizeBytes();
    try (BatchCursor cursor = segment.cursorNear(offset, sizeBytes)) {
      cursor.seek(offset);
      // Segments in between are not counted; the figure only says when to wake a reader.
      long laterBytes =
          sizeBytes - cursor.position() + (segment == end.segment() ? 0L : end.position());
      return new LogEnd(offset, segment, cursor.position(), end.appendedBytes() - laterBytes);
    }
  }

  boolean hasAbortsFrom(long offset) {
    for (Segment segment : from(offset)) {
      if (segment.aborts().reaches(offset)) {
        return true;
      }
    }
    return false;
  }

  Segments plus(Segment next) {
    List<Segment> longer = new ArrayList<>(all);
    longer.add(next);
    return new Segments(longer);
  }

  Segments replacing(List<Segment> run, List<Segment> replacement) {
    int first = indexOf(run.get(0).baseOffset());
    List<Segment> changed = new ArrayList<>(all.subList(0, first));
    changed.addAll(replacement);
    changed.addAll(all.subList(first + run.size(), all.size()));
    return new Segments(changed);
  }

  private int indexOf(long offset) {
    int low = 0;
    int high = all.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (all.get(middle).baseOffset() <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
