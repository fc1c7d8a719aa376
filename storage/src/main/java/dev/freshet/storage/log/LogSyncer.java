package dev.freshet.storage.log;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.segment.Segment;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a log durable, without holding up its appends. Syncs of records take turns on {@code
 * syncing}, and checkpoints on {@code checkpointing}, so that a checkpoint delays no producer.
 */
final class LogSyncer {
  private final Log log;
  private final Object syncing = new Object();
  private final Object checkpointing = new Object();
  private final Snapshots snapshots;
  private volatile LogEnd synced;
  private volatile long recoveryPoint;
  private @Nullable LeaderEpochs storedEpochs;

  /** Starts from an end up to which records and the names of segments are durable. */
  LogSyncer(Log log, LogEnd synced, long recoveryPoint, Snapshots snapshots) {
    this.snapshots = snapshots;
    this.log = log;
    this.synced = synced;
    this.recoveryPoint = recoveryPoint;
  }

  LogEnd syncedEnd() {
    return synced;
  }

  long recoveryPoint() {
    return recoveryPoint;
  }

  LogEnd sync() throws IOException {
    synchronized (syncing) {
      log.requireOnline();
      LogEnd target = log.end();
      orGoOffline(
          () -> {
            if (target.offset() > synced.offset()) {
              for (Segment segment : log.segments().from(synced.offset())) {
                segment.syncLog();
              }
            }
            if (target.segment() != synced.segment()) {
              log.disk().syncDirectory(log.directory());
            }
          });
      synced = target;
      return target;
    }
  }

  /** Comes before a roll: recovery would take a second segment without a first for retention. */
  void secureFirstSegment() throws IOException {
    if (synced.segment() == null) {
      log.disk().syncDirectory(log.directory());
    }
  }

  void checkpoint() throws IOException {
    synchronized (checkpointing) {
      if (log.end().offset() == recoveryPoint) {
        sync(); // A roll may have left a name that is not durable yet.
        return;
      }
      Capture capture = new Capture();
      log.locked(capture);
      sync();
      for (Segment segment : log.segments().from(recoveryPoint)) {
        orGoOffline(segment::syncIndexes);
      }
      store(capture);
    }
  }

  /** The snapshot comes last, because recovery takes a whole one as proof of all the rest. */
  private void store(Capture capture) throws IOException {
    Disk disk = log.disk();
    Path directory = log.directory();
    if (!capture.epochs.equals(storedEpochs)) {
      capture.epochs.write(disk, directory);
      storedEpochs = capture.epochs;
    }
    Path snapshot = SegmentFile.PRODUCER_SNAPSHOT.in(directory, capture.offset);
    ProducerSnapshot.write(disk, snapshot, capture.producers, log.config().replicated());
    disk.syncDirectory(directory);
    recoveryPoint = capture.offset;
    snapshots.add(capture.offset);
    snapshots.prune(
        disk, directory, log.config().replicated() ? log.highWatermark().offset() : Long.MAX_VALUE);
  }

  /**
   * After a failed sync the kernel may have dropped the pages, so trying again proves nothing. A
   * file that exists and cannot be opened, as when descriptors run out, has lost nothing.
   */
  private void orGoOffline(DiskAction sync) throws IOException {
    try {
      sync.run();
    } catch (IOException e) {
      if (!(e instanceof FileSystemException) || e instanceof NoSuchFileException) {
        log.takeOffline(e);
      }
      throw e;
    }
  }

  void awaitIdle() {
    synchronized (checkpointing) {
      storedEpochs = null;
    }
  }

  /** The log at one offset, taken under its lock. */
  private final class Capture implements DiskAction {
    private long offset;
    private List<ProducerState> producers = List.of();
    private LeaderEpochs epochs = LeaderEpochs.NONE;

    @Override
    public void run() throws IOException {
      log.segments().active().completeIndexes();
      offset = log.end().offset();
      producers = log.producers().all();
      epochs = log.epochs();
    }
  }
}
