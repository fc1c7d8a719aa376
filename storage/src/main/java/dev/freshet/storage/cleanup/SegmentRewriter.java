package dev.freshet.storage.cleanup;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.SharedFile;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.Segment;
import dev.freshet.storage.segment.SegmentSwap;
import java.io.IOException;
import java.util.List;

/** Writes what survives of a run of sealed segments into one, and swaps it in. */
final class SegmentRewriter {
  private static final int MARKERS_PER_INDEX_WRITE = 1024;

  private final Log log;
  private final BatchFilter filter;
  private final Pacer pacer;
  private long markers;

  SegmentRewriter(Log log, BatchFilter filter, Pacer pacer) {
    this.log = log;
    this.filter = filter;
    this.pacer = pacer;
  }

  void rewrite(List<Segment> run, long endOffset) throws IOException {
    Segment draft =
        new Segment(
            log.home().files(), log.directory(), run.get(0).baseOffset(), SegmentSwap.DRAFT);
    try {
      draft.create();
      for (Segment source : run) {
        copySurvivors(source, draft, endOffset);
      }
      draft.completeIndexes();
      draft.seal();
      draft.syncIndexes();
      draft.syncLog();
    } catch (IOException e) {
      discard(draft, e);
      throw e;
    }
    try {
      SegmentSwap.commit(log.disk(), log.directory(), draft, endOffset);
      log.replaceSegments(run, List.of(draft));
      SegmentSwap.finish(log.disk(), log.directory(), draft, run);
    } catch (IOException e) {
      log.takeOffline(e); // Only recovery can tell how far the swap got.
      draft.retire();
      run.forEach(Segment::retire);
      throw e;
    }
  }

  private void copySurvivors(Segment source, Segment draft, long endOffset) throws IOException {
    try (BatchCursor cursor = new BatchCursor(source.logFile(), 0, source.sizeBytes());
        SharedFile.Lease target = draft.logFile().lease()) {
      while (cursor.next() != null) {
        log.requireOnline();
        RecordBatch batch = cursor.batch();
        RecordBatch survivors =
            filter.filter(batch, batch.lastOffset() + 1 == endOffset, draft.aborts());
        if (survivors != null) {
          append(draft, target, survivors);
        }
        pacer.moved(batch.sizeBytes() + (survivors == null ? 0 : survivors.sizeBytes()));
      }
    }
  }

  private void append(Segment draft, SharedFile.Lease target, RecordBatch batch)
      throws IOException {
    if (!draft.hasRoomFor(batch, Integer.MAX_VALUE, Integer.MAX_VALUE)) {
      throw new IOException("A compacted segment would exceed 2 GiB; lower segment.bytes");
    }
    log.home().freeSpace().take(batch.sizeBytes(), true);
    draft.append(target, batch, log.config().indexIntervalBytes());
    if (draft.areIndexesDue()) {
      draft.writeIndexes();
    }
    if (batch.isControl() && ++markers % MARKERS_PER_INDEX_WRITE == 0) {
      draft.aborts().write(); // Until then its entries are all in memory.
    }
  }

  private static void discard(Segment draft, IOException cause) {
    try {
      draft.delete();
    } catch (IOException e) {
      cause.addSuppressed(e);
    }
  }
}
