package dev.freshet.storage.segment;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A segment's {@code .txnindex}: the transactions whose abort marker lies in the segment, in order.
 * The file exists only once there is one. The newest entries are in memory, which for most segments
 * is all of them, and older ones are read from the file. One writer at a time changes it; the
 * monitor guards the memory and is never held during I/O.
 */
public final class AbortIndex {
  private static final int ENTRY_BYTES = 34;

  /** So many written entries stay in memory, and so many are read at a time. */
  private static final int BULK_ENTRIES = 128;

  private final Disk disk;
  private final SharedFile file;
  private List<AbortedTransaction> held = new ArrayList<>(0);

  /** The slot of the first entry in memory. */
  private int heldFrom;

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
    held.add(aborted);
  }

  /** Whether any marker lies at or after an offset. */
  public synchronized boolean reaches(long offset) {
    return !held.isEmpty() && held.get(held.size() - 1).lastOffset() >= offset;
  }

  /**
   * Adds the transactions that overlap a range of offsets to a list.
   *
   * @return whether no later segment can have any more
   */
  public boolean collect(long fromOffset, long endOffset, List<AbortedTransaction> found)
      throws IOException {
    for (int slot = firstReaching(fromOffset); slot < count(); ) {
      for (AbortedTransaction aborted : entriesFrom(slot, BULK_ENTRIES)) {
        if (aborted.firstOffset() < endOffset) {
          found.add(aborted);
        }
        if (aborted.stableOffset() >= endOffset) {
          return true;
        }
        slot++;
      }
    }
    return false;
  }

  /** How many of its markers lie at or after an offset. */
  public int countFrom(long offset) throws IOException {
    return count() - firstReaching(offset);
  }

  /** The transaction of one of the markers that {@link #countFrom} has counted, by its index. */
  public AbortedTransaction getFrom(long offset, int index) throws IOException {
    return entriesFrom(firstReaching(offset) + index, 1).get(0);
  }

  /** The slot of the first marker at or after an offset, or else the number of entries. */
  private int firstReaching(long offset) throws IOException {
    int low;
    int high;
    synchronized (this) {
      boolean inMemory = !held.isEmpty() && held.get(0).lastOffset() < offset;
      low = inMemory ? heldFrom : 0;
      high = inMemory ? count() : heldFrom;
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (entriesFrom(middle, 1).get(0).lastOffset() < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private synchronized int count() {
    return heldFrom + held.size();
  }

  /** At least one entry, from a slot that exists. */
  private List<AbortedTransaction> entriesFrom(int slot, int most) throws IOException {
    int inFile;
    synchronized (this) {
      inFile = heldFrom - slot;
      if (inFile <= 0) {
        return List.copyOf(held.subList(-inFile, Math.min(held.size(), most - inFile)));
      }
    }
    int wanted = Math.min(most, inFile);
    try (SharedFile.Lease lease = file.lease()) {
      List<AbortedTransaction> entries = read(lease.file(), slot, wanted);
      if (entries.size() < wanted) {
        throw new DamagedLogException(
            file.path(), (long) slot * ENTRY_BYTES, "an entry has changed");
      }
      return entries;
    }
  }

  /** Writes the entries that are only in memory. After a failure it can be called again. */
  public void write() throws IOException {
    if (written < count()) {
      try (SharedFile.Lease lease = hasFile ? file.lease() : file.create()) {
        hasFile = true;
        ByteBuffer bytes = encode(held.subList(written - heldFrom, held.size()));
        lease.file().write(bytes, (long) written * ENTRY_BYTES);
      }
      restart(count(), held);
      unsynced = true;
    }
  }

  /** Notes that the file has so many entries and there are no others, and holds the last few. */
  private synchronized void restart(int entries, List<AbortedTransaction> last) {
    held = new ArrayList<>(last.subList(Math.max(0, last.size() - BULK_ENTRIES), last.size()));
    heldFrom = entries - held.size();
    written = entries;
  }

  private void restart(int entries, DiskFile source) throws IOException {
    int last = Math.min(entries, BULK_ENTRIES);
    restart(entries, read(source, entries - last, last));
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
    try (DiskFile source = disk.open(file.path())) {
      hasFile = true;
      restart(countSound(source, baseOffset, syncedOffset), source);
      return source.size() == (long) written * ENTRY_BYTES;
    }
  }

  private static int countSound(DiskFile source, long baseOffset, long syncedOffset)
      throws IOException {
    long stored = source.size() / ENTRY_BYTES;
    long nextOffset = baseOffset;
    int sound = 0;
    List<AbortedTransaction> entries;
    do {
      entries = read(source, sound, (int) Math.min(BULK_ENTRIES, stored - sound));
      for (AbortedTransaction entry : entries) {
        if (entry.lastOffset() < nextOffset
            || entry.lastOffset() >= syncedOffset
            || entry.firstOffset() >= entry.lastOffset()) {
          return sound;
        }
        nextOffset = entry.lastOffset() + 1;
        sound++;
      }
    } while (entries.size() == BULK_ENTRIES);
    return sound;
  }

  /** Cuts from the file what was not loaded, and last entries that a power cut may have made up. */
  public void cutUnconfirmed(Witness witness) throws IOException {
    int kept = count();
    while (kept > 0 && !witness.confirms(entriesFrom(kept - 1, 1).get(0))) {
      kept--;
    }
    try (SharedFile.Lease lease = file.lease()) {
      restart(kept, lease.file());
      lease.file().truncate((long) kept * ENTRY_BYTES);
      lease.file().sync(); // Even if nothing was cut now: a killed start may have done that.
    }
  }

  /** Replaces the file, atomically, and what is in memory. It must not be open. */
  public void replace(List<AbortedTransaction> rebuilt) throws IOException {
    if (hasFile || !rebuilt.isEmpty() || file.exists()) {
      disk.replace(file.path(), encode(rebuilt));
      hasFile = true;
    }
    restart(rebuilt.size(), rebuilt);
  }

  /** Reads entries, up to the first that has no known version. */
  private static List<AbortedTransaction> read(DiskFile source, int slot, int count)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(count * ENTRY_BYTES);
    source.read(bytes, (long) slot * ENTRY_BYTES);
    List<AbortedTransaction> entries = new ArrayList<>(count);
    for (bytes.flip(); bytes.hasRemaining() && bytes.getShort() == 0; ) {
      entries.add(
          new AbortedTransaction(
              bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong()));
    }
    return entries;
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
