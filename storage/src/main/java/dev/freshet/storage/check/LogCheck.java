package dev.freshet.storage.check;

import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.SharedFile;
import dev.freshet.storage.folder.LogDirectory;
import dev.freshet.storage.folder.RepairMark;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.LogMarks;
import dev.freshet.storage.log.ProducerSnapshot;
import dev.freshet.storage.segment.Segment;
import dev.freshet.storage.segment.SegmentFile;
import dev.freshet.storage.segment.SegmentSwap;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;

/** Checks the directory of one log at a time. Unless told to repair, it changes nothing. */
public final class LogCheck {
  private final OpenFiles files;
  private final Disk disk;
  private final Decompressors decompressors;
  private final boolean repair;
  private final boolean replicated;
  private final CheckReport report;

  /** Makes a check; {@code replicated} says whether other brokers may hold the same logs. */
  public LogCheck(
      OpenFiles files,
      Decompressors decompressors,
      boolean repair,
      boolean replicated,
      CheckReport report) {
    this.files = files;
    this.disk = files.disk();
    this.decompressors = decompressors;
    this.repair = repair;
    this.replicated = replicated;
    this.report = report;
  }

  /** The size of the segments that {@link #check} will read. */
  public long sizeBytes(Path directory) throws IOException {
    long total = 0;
    for (long baseOffset :
        SegmentFile.LOG.offsetsIn(disk.exists(directory) ? disk.list(directory) : List.of())) {
      try (DiskFile file = disk.open(SegmentFile.LOG.in(directory, baseOffset))) {
        total += file.size();
      }
    }
    return total;
  }

  /** Checks a log that has a directory in a folder or, by its marks, must have one. */
  public void check(Path folder, LogId id, LogMarks marks) throws IOException {
    Path directory = folder.resolve(id.name());
    List<String> names = disk.exists(directory) ? disk.list(directory) : List.of();
    if (repair && !names.isEmpty()) {
      names = SegmentSwap.finishOrForget(disk, directory);
    } else if (names.stream().anyMatch(SegmentSwap::isCommitted)) {
      report.note(
          id.name() + " was stopped during compaction, and can be checked after the next start.");
      return;
    }
    long recoveryPoint =
        Math.max(marks.recoveryPoint(), ProducerSnapshot.newestOffset(disk, directory, names));
    NavigableSet<Long> baseOffsets = SegmentFile.LOG.offsetsIn(names);
    boolean lacksSegment = recoveryPoint > 0 && baseOffsets.floor(recoveryPoint) == null;
    if (!id.equals(LogDirectory.identify(disk, folder, id.name()))
        && (lacksSegment || !baseOffsets.isEmpty())) {
      label(folder, id, !baseOffsets.isEmpty());
    }
    if (lacksSegment) {
      replaceMissingSegments(directory, marks.startOffset(), recoveryPoint, baseOffsets);
    } else if (!baseOffsets.isEmpty() && baseOffsets.first() > marks.startOffset()) {
      report.note(
          directory
              + " has no segment for offsets "
              + marks.startOffset()
              + " to "
              + (baseOffsets.first() - 1)
              + ". Unless retention deleted them just before a crash, they are lost.");
    }
    for (long baseOffset : baseOffsets) {
      Long next = baseOffsets.higher(baseOffset);
      Segment segment = new Segment(files, directory, baseOffset, "");
      try {
        check(directory, segment, next == null ? Long.MAX_VALUE : next, recoveryPoint);
      } finally {
        segment.retire();
      }
    }
  }

  private void label(Path folder, LogId id, boolean hasSegments) throws IOException {
    if (repair) {
      LogDirectory.create(disk, folder, id);
    }
    if (hasSegments) {
      tell(
          folder.resolve(id.name()) + " has no readable partition.metadata.",
          "A repair writes it again.",
          "It was written again.");
    }
  }

  private void replaceMissingSegments(
      Path directory, long startOffset, long recoveryPoint, NavigableSet<Long> baseOffsets)
      throws IOException {
    long endOffset = baseOffsets.isEmpty() ? recoveryPoint : baseOffsets.first();
    if (repair) {
      markBeforeLoss(directory);
      long baseOffset =
          Math.min(recoveryPoint, Math.max(startOffset, recoveryPoint - Integer.MAX_VALUE));
      ByteBuffer gap =
          baseOffset < recoveryPoint
              ? BatchBuilder.gap(baseOffset, recoveryPoint, 0).bytes()
              : ByteBuffer.allocate(0);
      disk.replace(SegmentFile.LOG.in(directory, baseOffset), gap);
      for (SegmentFile index : List.of(SegmentFile.OFFSET_INDEX, SegmentFile.TIME_INDEX)) {
        disk.delete(index.in(directory, baseOffset));
      }
      baseOffsets.add(baseOffset);
    }
    String loss =
        new Damage(0, 0, startOffset, Math.max(startOffset, endOffset), 0, "").describeLoss();
    tell(
        directory + " lacks its segments.",
        "A repair gives up " + loss + ".",
        "Gone: " + loss + ".");
  }

  private void check(Path directory, Segment segment, long nextBaseOffset, long recoveryPoint)
      throws IOException {
    boolean last = nextBaseOffset == Long.MAX_VALUE;
    IndexAudit indexes = new IndexAudit(disk, directory, segment.baseOffset());
    List<Damage> damage =
        new SegmentScan(segment, nextBaseOffset, decompressors)
            .run(
                last ? recoveryPoint : nextBaseOffset,
                (batch, position) -> {
                  indexes.follow(batch, position);
                  report.progress(batch.sizeBytes());
                });
    if (damage.size() == 1 && damage.get(0).endOffset() < 0) {
      report.note(
          damage.get(0).fault() + ". A crash leaves such an end; the next start sets it aside.");
    } else if (!damage.isEmpty()) {
      List<Path> keptAs = List.of();
      if (repair) {
        markBeforeLoss(directory);
        keptAs = new SegmentRepair(files, directory, segment).remove(damage);
      }
      for (Damage each : damage) {
        String kept = keptAs.isEmpty() ? "" : " The damaged bytes are kept in " + keptAs + ".";
        tell(
            each.fault() + ".",
            "A repair gives up " + each.describeLoss() + ".",
            "Gone: " + each.describeLoss() + "." + kept);
      }
    } else if (nextBaseOffset <= recoveryPoint && !indexes.isSound()) {
      if (repair) {
        for (SharedFile index : segment.indexFiles()) {
          index.delete();
        }
      }
      tell(
          "The indexes of " + segment.logFile().path() + " do not match it.",
          "A repair has them rebuilt, and loses nothing.",
          "The next start rebuilds them.");
    }
  }

  private void markBeforeLoss(Path directory) throws IOException {
    if (replicated) {
      RepairMark.put(disk, directory);
    }
  }

  private void tell(String fault, String ifLeft, String ifRepaired) {
    if (repair) {
      report.repaired(fault + " " + ifRepaired);
    } else {
      report.damaged(fault + " " + ifLeft);
    }
  }
}
