package dev.freshet.storage.log;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Which producer snapshots a log keeps. The newest marks the recovery point. A replicated log also
 * keeps the newest that is committed, so that cutting its tail does not mean reading all the rest.
 * One thread uses it at a time.
 */
final class Snapshots {
  private final NavigableSet<Long> offsets = new TreeSet<>();

  void add(long offset) {
    offsets.add(offset);
  }

  int count() {
    return offsets.size();
  }

  /** Deletes all but the newest, and the newest at or below an offset. */
  void prune(Disk disk, Path directory, long committedOffset) throws IOException {
    Long committed = offsets.floor(committedOffset);
    for (Long offset : List.copyOf(offsets.headSet(offsets.last()))) {
      if (!offset.equals(committed)) {
        disk.delete(SegmentFile.PRODUCER_SNAPSHOT.in(directory, offset));
        offsets.remove(offset);
      }
    }
  }
}
