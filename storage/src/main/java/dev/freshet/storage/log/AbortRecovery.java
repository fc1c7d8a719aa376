package dev.freshet.storage.log;

import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.Segment;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Brings the abort indexes of a log that is being opened up to its recovery point. */
final class AbortRecovery {
  private AbortRecovery() {}

  /**
   * Loads the indexes or, if they cannot be trusted, rebuilds them all from the start of the log.
   * An absent one looks like an empty one, so the absence of a segment's other indexes counts
   * against it; this must therefore come before those are rebuilt.
   *
   * @param trusted the segments up to the one that holds the recovery point
   */
  static void restore(List<Segment> trusted, long recoveryPoint, List<String> names)
      throws IOException {
    Set<Long> indexed = SegmentFile.OFFSET_INDEX.offsetsIn(names);
    indexed.retainAll(SegmentFile.TIME_INDEX.offsetsIn(names));
    Set<Long> withAborts = SegmentFile.ABORT_INDEX.offsetsIn(names);
    boolean sound = true;
    for (int index = 0; index < trusted.size(); index++) {
      long baseOffset = trusted.get(index).baseOffset();
      boolean sealed = index + 1 < trusted.size();
      sound &= indexed.contains(baseOffset) || baseOffset >= recoveryPoint;
      if (withAborts.contains(baseOffset)) {
        long endOffset = endOf(trusted, index, recoveryPoint);
        sound &= trusted.get(index).aborts().load(baseOffset, endOffset) || !sealed;
      }
    }
    if (!sound) {
      rebuild(trusted, recoveryPoint);
    }
  }

  /** Once a segment is taken over up to an offset: drops what its file says about later ones. */
  static void cutTail(Segment segment, long syncedOffset, List<String> names) throws IOException {
    if (!names.contains(SegmentFile.ABORT_INDEX.nameFor(segment.baseOffset()))) {
      return;
    }
    segment.aborts().load(segment.baseOffset(), syncedOffset);
    segment
        .aborts()
        .cutUnconfirmed(
            aborted -> {
              try (BatchCursor cursor =
                  segment.cursorNear(aborted.lastOffset(), segment.sizeBytes())) {
                RecordBatch header = cursor.seek(aborted.lastOffset());
                Marker marker =
                    header == null || header.producerId() != aborted.producerId()
                        ? null
                        : Marker.in(cursor.batch());
                return marker != null && !marker.commit();
              }
            });
  }

  private static long endOf(List<Segment> trusted, int index, long recoveryPoint) {
    return index + 1 < trusted.size() ? trusted.get(index + 1).baseOffset() : recoveryPoint;
  }

  private static void rebuild(List<Segment> trusted, long recoveryPoint) throws IOException {
    Producers producers = new Producers();
    for (int index = 0; index < trusted.size(); index++) {
      Segment segment = trusted.get(index);
      long nextOffset = segment.baseOffset();
      long endOffset = endOf(trusted, index, recoveryPoint);
      List<AbortedTransaction> aborts = new ArrayList<>();
      try (BatchCursor cursor = new BatchCursor(segment.logFile(), 0, segment.fileBytes())) {
        RecordBatch header;
        while (nextOffset < endOffset && (header = cursor.next()) != null) {
          nextOffset = header.lastOffset() + 1;
          AbortedTransaction aborted =
              header.isTransactional() ? producers.replay(header, cursor, 0, 1) : null;
          if (aborted != null) {
            aborts.add(aborted);
          }
        }
      }
      segment.aborts().replace(aborts);
    }
  }
}
