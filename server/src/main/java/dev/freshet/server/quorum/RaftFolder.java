package dev.freshet.server.quorum;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.StorageImplUtils;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.SizeInBytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ratis' files of one voter, and the care that Ratis does not take of them. */
final class RaftFolder {
  private static final Logger LOG = LoggerFactory.getLogger(RaftFolder.class);

  private final Disk disk;
  private final Path root;
  private final Path group;
  private final Path current;

  RaftFolder(Disk disk, Path root, Charter charter) {
    this.disk = disk;
    this.root = root;
    group = root.resolve(charter.raftGroupId().getUuid().toString());
    current = group.resolve("current");
  }

  Path root() {
    return root;
  }

  Snapshots snapshots() {
    return new Snapshots(disk, group);
  }

  /** Whether the voter's term and vote are there. Ratis would start without, as if it had none. */
  boolean exists() {
    return disk.exists(current.resolve("raft-meta"));
  }

  /** Makes an empty store in place of whatever is there, or one that starts from a history. */
  void create(@Nullable History seed) throws IOException {
    FileUtils.deleteFully(root);
    try (RaftStorage storage =
        StorageImplUtils.newRaftStorage(
            group.toFile(),
            SizeInBytes.ZERO,
            RaftStorage.StartupOption.FORMAT,
            CorruptionPolicy.EXCEPTION)) {
      storage.initialize();
    }
    if (seed != null) {
      snapshots().store(TermIndex.valueOf(1, 1), seed);
    }
    syncNames();
    syncSnapshotFolder();
    disk.syncDirectory(root);
    disk.syncDirectory(requireNonNull(root.getParent()));
  }

  /** Makes the latest vote and the names of the segments durable. */
  void syncNames() throws IOException {
    disk.syncDirectory(current);
  }

  void syncSnapshotFolder() throws IOException {
    disk.syncDirectory(group);
  }

  /** Removes what is left of snapshots whose transfer broke off. */
  void dropTransfers() throws IOException {
    FileUtils.deleteFully(group.resolve("tmp"));
  }

  /** Mends what a crash can leave, and fails for anything else. */
  void recover() throws IOException {
    dropTransfers();
    for (String name : disk.list(group)) {
      // Ratis moves the old snapshot's folder aside before it moves the new one in.
      if (name.startsWith("sm.tmp") && !disk.exists(group.resolve("sm"))) {
        disk.rename(group.resolve(name), group.resolve("sm"));
      } else if (name.startsWith("sm.tmp")) {
        FileUtils.deleteFully(group.resolve(name));
      }
    }
    for (Segment segment : verify()) {
      try (DiskFile file = disk.open(segment.file())) {
        if (segment.torn()) {
          file.truncate(segment.wholeBytes());
          LOG.warn(
              "Cut an unfinished entry from {} at position {}",
              segment.file(),
              segment.wholeBytes());
        }
        file.sync(); // After a kill, its end may be in the page cache only.
      }
    }
    syncNames();
    syncSnapshotFolder();
  }

  /** Reads every byte and changes none. */
  List<Segment> verify() throws IOException {
    Snapshots snapshots = snapshots();
    snapshots.load();
    SnapshotInfo snapshot = snapshots.getLatestSnapshot();
    List<Segment> segments = new ArrayList<>();
    for (String name : disk.list(current)) {
      if (Segment.isSegment(name)) {
        segments.add(Segment.check(current.resolve(name), disk.readAll(current.resolve(name))));
      }
    }
    segments.sort(Comparator.comparingLong(Segment::firstIndex));
    long nextIndex = snapshot == null ? 0 : snapshot.getIndex() + 1;
    for (Segment segment : segments) {
      if (segment.firstIndex() > nextIndex) {
        throw new DamageException("the entries before " + segment.file() + " are missing");
      }
      nextIndex = Math.max(nextIndex, segment.firstIndex() + segment.entries());
    }
    verifyVoters(current.resolve("raft-meta.conf"));
    return segments;
  }

  /** If Ratis cannot read who votes, it goes back to the founders. */
  private void verifyVoters(Path file) throws IOException {
    try {
      if (disk.exists(file)
          && !LogEntryProto.parseFrom(disk.readAll(file)).hasConfigurationEntry()) {
        throw new DamageException(file + " names no voters");
      }
    } catch (InvalidProtocolBufferException e) {
      throw new DamageException(file + " is damaged");
    }
  }

  @Override
  public String toString() {
    return root.toString();
  }
}
