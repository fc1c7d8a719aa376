package dev.freshet.server.metadata;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The metadata log of a single node: one file, laid out as {@link LogFile} says. Nothing is created
 * before the first entry. Its monitor guards its state, so that any thread can close it.
 *
 * <p>Calls block, and return futures that are done. {@link StoredMetadata} replays what the file
 * held, so sequence numbers count from its opening. After a failed append, either the entry will
 * never be replayed, or it may be and the log takes no more.
 */
final class LocalMetadataLog implements MetadataLog {
  private static final Logger LOG = LoggerFactory.getLogger(LocalMetadataLog.class);

  private final Disk disk;
  private final Path folder;
  private final Path path;
  private @Nullable DiskFile file;
  private long sizeBytes;
  private boolean appended;
  private long latestSequence;
  private @Nullable Follower follower;

  /** Why no more is written: the log is closed, or what the disk holds is unknown. */
  private @Nullable String refusal;

  private LocalMetadataLog(Disk disk, Path folder) {
    this.disk = disk;
    this.folder = folder;
    this.path = folder.resolve(LogFile.NAME);
  }

  /** Continues the log that was read as {@code content}, and makes that content durable. */
  static LocalMetadataLog open(Disk disk, Path folder, LogFile content) throws IOException {
    var log = new LocalMetadataLog(disk, folder);
    if (!content.entries().isEmpty()) {
      try {
        log.recover(content);
      } catch (IOException e) {
        log.close();
        throw e;
      }
    }
    return log;
  }

  private synchronized void recover(LogFile content) throws IOException {
    DiskFile opened = disk.open(path);
    file = opened;
    sizeBytes = content.wholeBytes();
    int tornBytes = content.tornTail().remaining();
    if (tornBytes > 0) {
      Path aside = unusedPath(LogFile.NAME + ".torn-" + sizeBytes);
      disk.replace(aside, content.tornTail().duplicate());
      opened.truncate(sizeBytes);
      LOG.warn(
          "Cut an unfinished entry of {} bytes from {} at position {}; they are kept in {}",
          tornBytes,
          path,
          sizeBytes,
          aside);
    }
    // After a kill, the last entry and the file's very name may be in the page cache only.
    opened.sync();
    syncNames();
  }

  private Path unusedPath(String name) {
    Path candidate = folder.resolve(name);
    for (int i = 2; disk.exists(candidate); i++) {
      candidate = folder.resolve(name + "-" + i);
    }
    return candidate;
  }

  @Override
  public synchronized void follow(Follower follower) {
    this.follower = follower;
    follower.leads(true);
  }

  @Override
  public synchronized CompletableFuture<Boolean> append(long sequence, byte[] entry) {
    if (sequence != latestSequence + 1) {
      return completedFuture(false);
    }
    try {
      write(entry);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
    latestSequence = sequence;
    requireNonNull(follower).entry(sequence, ByteBuffer.wrap(entry));
    return completedFuture(true);
  }

  @Override
  public synchronized CompletableFuture<Long> latestSequence() {
    return completedFuture(latestSequence);
  }

  @Override
  public synchronized CompletableFuture<byte[]> ask(byte[] question) {
    return requireNonNull(follower).answer(question);
  }

  private void write(byte[] entry) throws IOException {
    checkWritable();
    DiskFile target = file;
    if (target == null) {
      startWith(entry);
      return;
    }
    ByteBuffer frame = LogFile.frame(entry, sizeBytes);
    int frameBytes = frame.remaining();
    try {
      target.write(frame, sizeBytes);
    } catch (IOException e) {
      cutBack(target);
      throw e;
    }
    try {
      target.sync();
    } catch (IOException e) {
      IOException offline = goOffline(e);
      // Linux keeps pages that it failed to write, so a restart could read this entry and build on
      // it.
      target.truncate(sizeBytes);
      throw offline;
    }
    sizeBytes += frameBytes;
    appended = true;
  }

  private void cutBack(DiskFile target) throws IOException {
    try {
      target.truncate(sizeBytes);
      target.sync(); // Otherwise a power cut can leave the remains behind a later, shorter entry.
    } catch (IOException e) {
      throw goOffline(e);
    }
  }

  @Override
  public synchronized void compact(long sequence, byte[] snapshot) {
    try {
      if (sequence == latestSequence) {
        startWith(snapshot);
      }
    } catch (IOException e) {
      LOG.warn("Could not shorten the metadata log, and will try again later: {}", e.toString());
    }
  }

  private void startWith(byte[] snapshot) throws IOException {
    checkWritable();
    if (!disk.exists(folder)) {
      disk.createDirectory(folder);
    }
    ByteBuffer content = LogFile.startingWith(snapshot);
    Path draftPath = folder.resolve(LogFile.NAME + ".tmp");
    DiskFile draft = disk.create(draftPath);
    try {
      draft.write(content, 0);
      draft.sync();
    } catch (IOException e) {
      draft.close();
      disk.delete(draftPath); // The disk may be full.
      throw e;
    }
    try (DiskFile replaced = file) {
      file = draft;
      sizeBytes = content.limit();
      disk.rename(draftPath, path);
      syncNames();
    } catch (IOException e) {
      throw goOffline(e);
    }
  }

  private void syncNames() throws IOException {
    disk.syncDirectory(folder);
    disk.syncDirectory(requireNonNull(folder.getParent()));
  }

  private void checkWritable() throws IOException {
    if (refusal != null) {
      throw new IOException(refusal);
    }
  }

  private IOException goOffline(IOException cause) {
    refusal = "the disk failed (" + cause + "); mend it and restart the broker";
    LOG.error("{} takes no more changes: {}", path, refusal);
    return new IOException(refusal, cause);
  }

  @Override
  public synchronized void close() throws IOException {
    try (DiskFile closing = file) {
      if (appended && refusal == null) {
        seal();
      }
    } finally {
      file = null;
      refusal = "the broker is stopping";
    }
  }

  /** Adds an empty entry, so that later damage to the last real one cannot pass for a torn tail. */
  private void seal() {
    try {
      write(new byte[0]);
    } catch (IOException e) {
      LOG.debug("Could not mark the end of {}", path, e);
    }
  }
}
