package dev.freshet.storage.segment;

import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A file of entries that rise in both key and value, searched by bisection with positional reads.
 * The newest entries are also in memory, where they wait to be written in bulk and serve readers at
 * the tail. One writer at a time changes it; the monitor guards the memory and is never held during
 * I/O.
 */
final class SparseIndex {
  /** Entries are written this many at a time, and as many written ones stay in memory. */
  private static final int BULK_ENTRIES = 128;

  record Entry(long key, int value) {
    /** Stands before all entries, and leads to the start of the segment. */
    static final Entry START = new Entry(-1, 0);

    boolean isStart() {
      return key < 0;
    }
  }

  private final SharedFile file;
  private final int keyBytes;

  private long[] keys = new long[0];
  private int[] values = new int[0];
  private int held;
  private int count;
  private int written;
  private volatile boolean unsynced;

  SparseIndex(SharedFile file, int keyBytes) {
    this.file = file;
    this.keyBytes = keyBytes;
  }

  SharedFile file() {
    return file;
  }

  synchronized void add(long key, int value) {
    if (held == keys.length) {
      keys = Arrays.copyOf(keys, Math.max(4, 2 * held));
      values = Arrays.copyOf(values, keys.length);
    }
    keys[held] = key;
    values[held++] = value;
    count++;
  }

  /** For the writer. */
  boolean isDueForWrite() {
    return count - written >= BULK_ENTRIES;
  }

  /** For the writer: the size with a number of further entries. */
  long sizeBytesWith(int more) {
    return (long) (count + more) * entryBytes();
  }

  synchronized Entry last() {
    return held == 0 ? Entry.START : new Entry(keys[held - 1], values[held - 1]);
  }

  /** As {@link #floor}, if memory has the answer; otherwise null. */
  synchronized @Nullable Entry heldFloor(long key) {
    int found = Arrays.binarySearch(keys, 0, held, key);
    int slot = found >= 0 ? found : -found - 2;
    if (slot >= 0) {
      return new Entry(keys[slot], values[slot]);
    }
    return held == count ? Entry.START : null;
  }

  /** The last entry whose key is not above the given one, or {@link Entry#START}. */
  Entry floor(long key) throws IOException {
    int stored;
    synchronized (this) {
      Entry recent = heldFloor(key);
      if (recent != null) {
        return recent;
      }
      stored = count - held;
    }
    try (SharedFile.Lease lease = file.lease()) {
      int matching = countLeading(stored, slot -> read(lease.file(), slot).key() <= key);
      return matching == 0 ? Entry.START : read(lease.file(), matching - 1);
    }
  }

  /** The first entry whose value is at least the given one, or null. */
  @Nullable Entry firstWithValueFrom(int value) throws IOException {
    int stored;
    synchronized (this) {
      if (held == count || values[0] <= value) {
        int found = Arrays.binarySearch(values, 0, held, value);
        int slot = found >= 0 ? found : -found - 1;
        return slot == held ? null : new Entry(keys[slot], values[slot]);
      }
      stored = written;
    }
    try (SharedFile.Lease lease = file.lease()) {
      int below = countLeading(stored, slot -> read(lease.file(), slot).value() < value);
      return below == stored ? null : read(lease.file(), below);
    }
  }

  /** Writes the entries that are only in memory. After a failure it can be called again. */
  void write() throws IOException {
    if (written < count) {
      ByteBuffer bytes = putUnwritten(ByteBuffer.allocate((count - written) * entryBytes()));
      try (SharedFile.Lease lease = file.lease()) {
        lease.file().write(bytes.flip(), (long) written * entryBytes());
      }
      unsynced = true;
      written = count;
    }
    keepInMemory(BULK_ENTRIES);
  }

  /**
   * Writes and syncs entries that lie below the recovery point. The next start trusts those unread,
   * so no crash may leave some of them. Comes before any reader.
   */
  void writeAtomically() throws IOException {
    if (written < count) {
      ByteBuffer bytes = ByteBuffer.allocate(count * entryBytes());
      try (SharedFile.Lease lease = file.lease()) {
        lease.file().read(bytes.limit(written * entryBytes()), 0);
      }
      file.replace(putUnwritten(bytes.limit(bytes.capacity())).flip());
      unsynced = false;
      written = count;
    }
    sync();
  }

  private ByteBuffer putUnwritten(ByteBuffer bytes) {
    for (int slot = held - (count - written); slot < held; slot++) {
      (keyBytes == Long.BYTES ? bytes.putLong(keys[slot]) : bytes.putInt((int) keys[slot]))
          .putInt(values[slot]);
    }
    return bytes;
  }

  /** For the writer, once all is written: drops all but the newest entries from memory. */
  synchronized void keepInMemory(int entries) {
    if (held > entries) {
      keys = Arrays.copyOfRange(keys, held - entries, held + entries);
      values = Arrays.copyOfRange(values, held - entries, held + entries);
      held = entries;
    }
  }

  void sync() throws IOException {
    if (unsynced) {
      try (SharedFile.Lease lease = file.lease()) {
        unsynced = false;
        lease.file().sync();
      }
    }
  }

  /**
   * Takes over the leading entries of the file that pass a test, and cuts off the rest. A power cut
   * can leave zeros or noise after the synced entries, so they must also rise.
   *
   * @return whether the file held nothing else
   */
  boolean load(Predicate<Entry> trusted) throws IOException {
    try (SharedFile.Lease lease = file.lease()) {
      DiskFile source = lease.file();
      long sizeBytes = source.size();
      int stored = (int) Math.min(Integer.MAX_VALUE, sizeBytes / entryBytes());
      SlotTest sound =
          slot -> {
            Entry entry = read(source, slot);
            Entry before = slot == 0 ? new Entry(-1, -1) : read(source, slot - 1);
            return entry.key() > before.key()
                && entry.value() > before.value()
                && trusted.test(entry);
          };
      int kept = stored > 0 && sound.test(stored - 1) ? stored : countLeading(stored, sound);
      restart(kept, kept == 0 ? Entry.START : read(source, kept - 1));
      boolean whole = sizeBytes == sizeBytesWith(0);
      if (!whole) {
        source.truncate(sizeBytesWith(0));
        unsynced = true;
      }
      return whole;
    }
  }

  /** Empties the index, durably, and creates its file if that is missing. */
  void clear() throws IOException {
    try (SharedFile.Lease lease = file.exists() ? file.lease() : file.create()) {
      lease.file().truncate(0);
      lease.file().sync();
    }
    restart(0, Entry.START);
  }

  private synchronized void restart(int entries, Entry last) {
    held = 0;
    if (!last.isStart()) {
      add(last.key(), last.value());
    }
    count = entries;
    written = entries;
  }

  private interface SlotTest {
    boolean test(int slot) throws IOException;
  }

  /** How many of the first slots pass a test that no slot passes after one has failed. */
  private static int countLeading(int slots, SlotTest test) throws IOException {
    int low = 0;
    int high = slots;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private Entry read(DiskFile source, int slot) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(entryBytes());
    source.read(bytes, (long) slot * entryBytes());
    return new Entry(
        keyBytes == Long.BYTES ? bytes.getLong(0) : bytes.getInt(0), bytes.getInt(keyBytes));
  }

  private int entryBytes() {
    return keyBytes + Integer.BYTES;
  }
}
