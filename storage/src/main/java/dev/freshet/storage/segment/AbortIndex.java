package dev.freshet.storage.segment;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * A segment's {@code .txnindex}: the transactions whose abort marker lies in the segment, in order.
 * Aborts are rare, so all are in memory, and the file exists only once there is one. One writer at
 * a time changes it; the monitor guards the list and is never held during I/O.
 */
public final class AbortIndex {
  private static final int ENTRY_BYTES = 34;

  private final Disk disk;
  private final SharedFile file;
  private final List<AbortedTransaction> entries = new ArrayList<>(0);
  private int written;
  private boolean hasFile;
  private volatile boolean unsynced;

  AbortIndex(Disk disk, SharedFile file) {
    this.disk = disk;
    this.file = file;
  }

  SharedFile file() {
    return file;
  }

  void renameTo(Path target) throws IOException {
    if (hasFile) {
      file.renameTo(target);
    } else {
      file.pointTo(target); // Or deleting this segment would delete the file of a later draft.
    }
  }

  public synchronized void add(AbortedTransaction aborted) {
    entries.add(aborted);
  }

  /** Whether any marker lies at or after an offset. */
  public synchronized boolean reaches(long offset) {
    return !entries.isEmpty() && entries.get(entries.size() - 1).lastOffset() >= offset;
  }

  /**
   * Adds the transactions that overlap a range of offsets to a list.
   *
   * @return whether no later segment can have any more
   */
  public synchronized boolean collect(
      long fromOffset, long endOffset, List<AbortedTransaction> found) {
    AbortedTransaction probe = new AbortedTransaction(0, 0, fromOffset, 0);
    int match =
        Collections.binarySearch(
            entries, probe, Comparator.comparingLong(AbortedTransaction::lastOffset));
    for (AbortedTransaction aborted :
        entries.subList(match >= 0 ? match : -match - 1, entries.size())) {
      if (aborted.firstOffset() < endOffset) {
        found.add(aborted);
      }
      if (aborted.stableOffset() >= endOffset) {
        return true;
      }
    }
    return false;
  }

  /** Writes the entries that are only in memory. After a failure it can be called again. */
  void write() throws IOException {
    if (written < entries.size()) {
      try (SharedFile.Lease lease = hasFile ? file.lease() : file.create()) {
        hasFile = true;
        lease
            .file()
            .write(encode(entries.subList(written, entries.size())), (long) written * ENTRY_BYTES);
      }
      written = entries.size();
      unsynced = true;
    }
  }

  /** Syncs the name too: unlike the other indexes, this one is not missed if it is absent. */
  void sync() throws IOException {
    if (unsynced) {
      disk.syncDirectory(requireNonNull(file.path().getParent()));
      try (SharedFile.Lease lease = file.lease()) {
        unsynced = false;
        lease.file().sync();
      }
    }
  }

  /** Says whether an entry is borne out by the segment. */
  public interface Witness {
    boolean confirms(AbortedTransaction aborted) throws IOException;
  }

  /**
   * Takes over the file's entries that lie below an offset up to which it was synced.
   *
   * @return whether the file held nothing else
   */
  public boolean load(long baseOffset, long syncedOffset) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(disk.readAll(file.path()));
    hasFile = true;
    entries.clear();
    long nextOffset = baseOffset;
    while (bytes.remaining() >= ENTRY_BYTES && bytes.getShort() == 0) {
      AbortedTransaction entry =
          new AbortedTransaction(
              bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong());
      if (entry.lastOffset() < nextOffset
          || entry.lastOffset() >= syncedOffset
          || entry.firstOffset() >= entry.lastOffset()) {
        break;
      }
      entries.add(entry);
      nextOffset = entry.lastOffset() + 1;
    }
    written = entries.size();
    return bytes.limit() == written * ENTRY_BYTES;
  }

  /** Cuts from the file what was not loaded, and last entries that a power cut may have made up. */
  public void cutUnconfirmed(Witness witness) throws IOException {
    while (!entries.isEmpty() && !witness.confirms(entries.get(entries.size() - 1))) {
      entries.remove(entries.size() - 1);
    }
    written = entries.size();
    try (SharedFile.Lease lease = file.lease()) {
      lease.file().truncate((long) written * ENTRY_BYTES);
      lease.file().sync(); // Even if nothing was cut now: a killed start may have done that.
    }
  }

  /** Replaces the file, atomically, and what is in memory. It must not be open. */
  public void replace(List<AbortedTransaction> rebuilt) throws IOException {
    if (hasFile || !rebuilt.isEmpty() || file.exists()) {
      disk.replace(file.path(), encode(rebuilt));
      hasFile = true;
    }
    entries.clear();
    entries.addAll(rebuilt);
    written = entries.size();
  }

  private static ByteBuffer encode(List<AbortedTransaction> all) {
    ByteBuffer bytes = ByteBuffer.allocate(all.size() * ENTRY_BYTES);
    for (AbortedTransaction each : all) {
      bytes.putShort((short) 0).putLong(each.producerId());
      bytes.putLong(each.firstOffset()).putLong(each.lastOffset()).putLong(each.stableOffset());
    }
    return bytes.flip();
  }
}
