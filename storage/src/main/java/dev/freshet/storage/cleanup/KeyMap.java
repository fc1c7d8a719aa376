package dev.freshet.storage.cleanup;

import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * The latest offset of each key in the new part of a log. Keys stand in as 128 bits of their
 * SHA-256, for which nobody can make two collide. The table grows on demand up to a limit.
 */
final class KeyMap {
  private static final int LONGS_PER_SLOT = 3;
  private static final int BYTES_PER_SLOT = LONGS_PER_SLOT * Long.BYTES;
  private static final int FIRST_SLOTS = 1024;

  private final MessageDigest sha256;
  private final ByteBuffer digest = ByteBuffer.allocate(32);
  private final int maxSlots;

  /**
   * For each slot the two halves of a hash, and the offset plus one, which is 0 while it is free.
   */
  private long[] table;

  private int slots;
  private int size;

  /** Takes at most the given memory, counting the old table that exists during growth. */
  KeyMap(long maxBytes) {
    maxSlots = (int) Math.max(2, Math.min(maxBytes / BYTES_PER_SLOT * 4 / 5, 1 << 28));
    slots = maxSlots;
    while (slots / 4 >= FIRST_SLOTS) {
      slots /= 4;
    }
    table = new long[slots * LONGS_PER_SLOT];
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every Java runtime has SHA-256", e);
    }
  }

  /** Notes an offset of a key; false if the key is new and the map is full. */
  boolean put(ByteBuffer key, long offset) {
    hash(key);
    long high = digest.getLong(0);
    long low = digest.getLong(Long.BYTES);
    int at = find(high, low);
    if (table[at + 2] == 0) {
      if (size >= slots * 3L / 4) {
        if (slots * 4L > maxSlots) {
          return false;
        }
        grow();
        at = find(high, low);
      }
      size++;
    }
    set(at, high, low, offset + 1);
    return true;
  }

  /** The latest offset of a key, or -1. */
  long get(ByteBuffer key) {
    if (size == 0) {
      return -1;
    }
    hash(key);
    return table[find(digest.getLong(0), digest.getLong(Long.BYTES)) + 2] - 1;
  }

  private void hash(ByteBuffer key) {
    sha256.update(key.duplicate());
    try {
      sha256.digest(digest.array(), 0, digest.capacity());
    } catch (DigestException e) {
      throw new AssertionError("The buffer has the size of a digest", e);
    }
  }

  /** The index of the slot that holds a hash, or of the free one where it belongs. */
  private int find(long high, long low) {
    int at = Math.floorMod(high, slots) * LONGS_PER_SLOT;
    while (table[at + 2] != 0 && (table[at] != high || table[at + 1] != low)) {
      at = at + LONGS_PER_SLOT == table.length ? 0 : at + LONGS_PER_SLOT;
    }
    return at;
  }

  private void set(int at, long high, long low, long stored) {
    table[at] = high;
    table[at + 1] = low;
    table[at + 2] = stored;
  }

  private void grow() {
    long[] old = table;
    slots *= 4;
    table = new long[slots * LONGS_PER_SLOT];
    for (int at = 0; at < old.length; at += LONGS_PER_SLOT) {
      if (old[at + 2] != 0) {
        set(find(old[at], old[at + 1]), old[at], old[at + 1], old[at + 2]);
      }
    }
  }
}
