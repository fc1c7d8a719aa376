package dev.freshet.server.quorum;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.jspecify.annotations.Nullable;

/**
 * The file that stands in for the purged part of the Raft log: a {@link History}, after a format
 * version and before a CRC-32C. Its monitor guards the folder.
 */
final class Snapshots implements StateMachineStorage {
  private static final Pattern NAME = Pattern.compile("snapshot\\.(\\d{1,18})_(\\d{1,18})");
  private static final int FORMAT_VERSION = 1;

  private final Disk disk;
  private final Path folder;
  private final Path incoming;
  private volatile @Nullable SingleFileSnapshotInfo latest;

  Snapshots(Disk disk, Path group) {
    this.disk = disk;
    folder = group.resolve("sm");
    incoming = group.resolve("tmp");
  }

  /** Finds the latest snapshot and checks it; null if there is none. */
  synchronized @Nullable In load() throws IOException {
    Path file = null;
    TermIndex newest = null;
    for (String name : disk.exists(folder) ? disk.list(folder) : List.<String>of()) {
      Matcher match = NAME.matcher(name);
      if (match.matches()
          && (newest == null || Long.parseLong(match.group(2)) > newest.getIndex())) {
        newest = TermIndex.valueOf(Long.parseLong(match.group(1)), Long.parseLong(match.group(2)));
        file = folder.resolve(name);
      }
    }
    if (file == null) {
      return null;
    }
    byte[] content = disk.readAll(file);
    int end = content.length - Integer.BYTES;
    if (end < Integer.BYTES
        || History.checksum(content, 0, end) != ByteBuffer.wrap(content).getInt(end)) {
      throw new DamageException(file + " fails its checksum");
    }
    In in = new In(content);
    if (in.int32() != FORMAT_VERSION) {
      throw new IOException(file + " was written by a newer Freshet");
    }
    latest = new SingleFileSnapshotInfo(new FileInfo(file, null), newest);
    return in;
  }

  synchronized void store(TermIndex at, History history) throws IOException {
    Out out = new Out().int32(FORMAT_VERSION);
    history.write(out);
    byte[] body = out.toBytes();
    String name = "snapshot." + at.getTerm() + "_" + at.getIndex();
    Path file = folder.resolve(name);
    disk.replace(
        file, ByteBuffer.wrap(out.int32(History.checksum(body, 0, body.length)).toBytes()));
    SingleFileSnapshotInfo before = latest;
    latest = new SingleFileSnapshotInfo(new FileInfo(file, null), at);
    if (before != null && before.getIndex() < at.getIndex()) {
      Path old = before.getFile().getPath();
      disk.delete(old);
      disk.delete(old.resolveSibling(old.getFileName() + ".md5"));
    }
  }

  /** Ratis purges its log on the strength of a snapshot from the leader, but does not sync that. */
  synchronized void syncReceived() throws IOException {
    for (String transfer : disk.list(incoming)) {
      Path parent = incoming.resolve(transfer);
      for (String name : disk.list(parent)) {
        try (DiskFile file = disk.open(parent.resolve(name))) {
          file.sync();
        }
      }
      disk.syncDirectory(parent);
    }
  }

  @Override
  public @Nullable SingleFileSnapshotInfo getLatestSnapshot() {
    return latest;
  }

  @Override
  public void init(RaftStorage storage) {}

  @Override
  public void format() {}

  /** {@link #store} has done it. */
  @Override
  public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {}
}
