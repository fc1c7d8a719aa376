package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.CheckpointFile;
import dev.freshet.storage.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The offset at which each leader epoch first wrote to a log. Immutable. */
public record LeaderEpochs(List<Start> starts) {
  static final LeaderEpochs NONE = new LeaderEpochs(List.of());
  private static final String FILE_NAME = "leader-epoch-checkpoint";

  /** An epoch and the offset of its first record. */
  public record Start(int epoch, long offset) {}

  /** An epoch and the offset after its last record. */
  public record End(int epoch, long offset) {
    public static final End UNKNOWN = new End(-1, -1);
  }

  /** The epoch of the last batch, or -1. */
  public int latest() {
    return starts.isEmpty() ? -1 : starts.get(starts.size() - 1).epoch();
  }

  LeaderEpochs with(RecordBatch batch) {
    if (batch.leaderEpoch() <= latest()) {
      return this;
    }
    List<Start> longer = new ArrayList<>(starts);
    longer.add(new Start(batch.leaderEpoch(), batch.baseOffset()));
    return new LeaderEpochs(longer);
  }

  /** Without the epochs whose records all lie below an offset. */
  LeaderEpochs from(long offset) {
    int first = 0;
    while (first + 1 < starts.size() && starts.get(first + 1).offset() <= offset) {
      first++;
    }
    return first == 0 ? this : new LeaderEpochs(List.copyOf(starts.subList(first, starts.size())));
  }

  /** Whether a batch is the first of its epoch. */
  public boolean startsWith(RecordBatch batch) {
    return Collections.binarySearch(
            starts, new Start(0, batch.baseOffset()), Comparator.comparingLong(Start::offset))
        >= 0;
  }

  /** The epoch that wrote the record at an offset, or -1. */
  public int epochAt(long offset) {
    int epoch = -1;
    for (Start start : starts) {
      epoch = start.offset() <= offset ? start.epoch() : epoch;
    }
    return epoch;
  }

  /**
   * The largest epoch that wrote and is not above the requested one, and where it ended. The
   * current epoch counts whether or not it has written.
   */
  public End endOf(int requested, int currentEpoch, long logEndOffset) {
    if (requested < 0 || requested > currentEpoch) {
      return End.UNKNOWN;
    }
    int found = requested;
    for (Start start : starts) {
      if (start.epoch() > requested) {
        return new End(found, start.offset());
      }
      found = requested == currentEpoch ? requested : start.epoch();
    }
    return new End(found, logEndOffset);
  }

  void write(Disk disk, Path directory) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Start start : starts) {
      lines.add(start.epoch() + " " + start.offset());
    }
    CheckpointFile.write(disk, directory.resolve(FILE_NAME), lines);
  }

  /** The stored epochs that began below an offset; null if the file is missing or damaged. */
  static @Nullable LeaderEpochs read(Disk disk, Path directory, long belowOffset)
      throws IOException {
    Path file = directory.resolve(FILE_NAME);
    Map<String, Long> lines = disk.exists(file) ? CheckpointFile.read(disk, file) : null;
    if (lines == null) {
      return null;
    }
    List<Start> starts = new ArrayList<>();
    try {
      for (Map.Entry<String, Long> line : lines.entrySet()) {
        if (line.getValue() < belowOffset) {
          starts.add(new Start(Integer.parseInt(line.getKey()), line.getValue()));
        }
      }
    } catch (NumberFormatException e) {
      return null;
    }
    return new LeaderEpochs(starts);
  }
}
