package dev.freshet.server.coordinator;

import dev.freshet.server.partition.Producer;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of the heap that one state takes, which goes by the latest record of each key and so
 * suits any state machine. Owned by whoever owns the state.
 *
 * <p>Keys are known by a hash. Two that collide are counted as one, and no more comes of it.
 */
final class Footprint {
  private final Map<Long, Integer> bytesByKey = new HashMap<>();

  /** The same for the records of each open transaction, by producer id. */
  private final Map<Long, Map<Long, Integer>> pending = new HashMap<>();

  private long totalBytes;
  private @Nullable StateBudget charged;

  /** The 64-bit FNV-1a hash. */
  static long hashOf(ByteBuffer key) {
    long hash = 0xcbf29ce484222325L;
    for (int i = key.position(); i < key.limit(); i++) {
      hash = (hash ^ (key.get(i) & 0xff)) * 0x100000001b3L;
    }
    return hash;
  }

  /** Counts toward a budget from now on or, given null, no longer. */
  void chargeTo(@Nullable StateBudget budget) {
    if (charged != null) {
      charged.add(-totalBytes);
    }
    charged = budget;
    if (budget != null) {
      budget.add(totalBytes);
    }
  }

  int bytesOf(long key) {
    return bytesByKey.getOrDefault(key, 0);
  }

  /**
   * Notes a record.
   *
   * @param bytes zero for a tombstone, which also voids what open transactions wrote to its key
   * @param producer in whose transaction it is, if in any
   */
  void put(long key, int bytes, @Nullable Producer producer) {
    if (bytes == 0) {
      replace(bytesByKey.remove(key), 0);
      pending.values().forEach(written -> replace(written.remove(key), 0));
    } else if (producer == null) {
      replace(bytesByKey.put(key, bytes), bytes);
    } else {
      replace(pending.computeIfAbsent(producer.id(), id -> new HashMap<>()).put(key, bytes), bytes);
    }
  }

  void endTransaction(long producerId, boolean commit) {
    Map<Long, Integer> written = pending.remove(producerId);
    if (written != null) {
      written.forEach(
          (key, bytes) -> {
            add(-bytes);
            if (commit) {
              put(key, bytes, null);
            }
          });
    }
  }

  void add(long bytes) {
    totalBytes += bytes;
    if (charged != null && bytes != 0) {
      charged.add(bytes);
    }
  }

  private void replace(@Nullable Integer oldBytes, int newBytes) {
    add(newBytes - (oldBytes == null ? 0 : oldBytes));
  }
}
