package dev.freshet.storage.check;

import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.SharedFile;
import dev.freshet.storage.segment.Segment;
import dev.freshet.storage.segment.SegmentSwap;
import dev.freshet.storage.segment.SetAside;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Rewrites a segment without its damage, which is set aside. A batch without records stands in for
 * the lost offsets, so that they are never given out again and consumers pass over them.
 */
final class SegmentRepair {
  private static final int STEP_BYTES = 128 * 1024;

  private final OpenFiles files;
  private final Path directory;
  private final Segment source;
  private long draftBytes;

  SegmentRepair(OpenFiles files, Path directory, Segment source) {
    this.files = files;
    this.directory = directory;
    this.source = source;
  }

  /** Returns the files in which the damaged bytes are kept. */
  List<Path> remove(List<Damage> damage) throws IOException {
    Disk disk = files.disk();
    List<Path> keptAs = new ArrayList<>();
    Segment draft = new Segment(files, directory, source.baseOffset(), SegmentSwap.DRAFT);
    try (SharedFile.Lease target = draft.logFile().create()) {
      int position = 0;
      for (Damage each : damage) {
        SetAside.copy(
                source.logFile(), each.position(), each.endPosition(), each.firstOffset(), disk)
            .ifPresent(keptAs::add);
        copy(position, each.position(), target.file());
        if (each.endOffset() > each.firstOffset()) {
          write(
              BatchBuilder.gap(each.firstOffset(), each.endOffset(), each.leaderEpoch()).bytes(),
              target.file());
        }
        position = each.endPosition();
      }
      copy(position, source.fileBytes(), target.file());
      target.file().sync();
      SegmentSwap.commit(disk, directory, draft, source.baseOffset() + 1);
    } finally {
      draft.retire();
    }
    source.retire();
    SegmentSwap.finishOrForget(disk, directory);
    return keptAs;
  }

  private void copy(int fromPosition, int endPosition, DiskFile target) throws IOException {
    ByteBuffer step = ByteBuffer.allocate(STEP_BYTES);
    try (SharedFile.Lease lease = source.logFile().lease()) {
      for (int at = fromPosition; at < endPosition; at += step.limit()) {
        lease.file().read(step.clear().limit(Math.min(STEP_BYTES, endPosition - at)), at);
        write(step.flip(), target);
      }
    }
  }

  private void write(ByteBuffer bytes, DiskFile target) throws IOException {
    long position = draftBytes;
    draftBytes += bytes.remaining();
    target.write(bytes, position);
  }
}
