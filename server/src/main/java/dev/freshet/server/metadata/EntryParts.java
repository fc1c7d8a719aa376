package dev.freshet.server.metadata;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a decision into entries that the log accepts, and puts them together again.
 *
 * <p>An entry has a zero byte, its proposer's int64 nonce, its index and the number of parts as
 * int32, and then its share of the records. A decision takes effect with its last part, and not at
 * all if another's entry comes between. An entry that starts otherwise is only records: a snapshot,
 * or from before there were clusters.
 */
final class EntryParts {
  static final int MAX_PART_BYTES = 1 << 20;
  private static final int HEADER_BYTES = 17;

  private final List<ByteBuffer> parts = new ArrayList<>();

  static List<byte[]> split(long nonce, byte[] records) {
    int count = (records.length + MAX_PART_BYTES - 1) / MAX_PART_BYTES;
    List<byte[]> entries = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      int start = index * MAX_PART_BYTES;
      int length = Math.min(MAX_PART_BYTES, records.length - start);
      var entry = ByteBuffer.allocate(HEADER_BYTES + length).put((byte) 0).putLong(nonce);
      entries.add(entry.putInt(index).putInt(count).put(records, start, length).array());
    }
    return entries;
  }

  /** Takes the log's next entry, and gives the records that it completes, if any. */
  @Nullable ByteBuffer add(ByteBuffer entry) {
    ByteBuffer in = entry.slice();
    boolean hasHeader = in.hasRemaining() && in.get(0) == 0;
    // A later part is appended only right behind the one before it, so it never starts a run.
    if (!hasHeader || in.getInt(9) == 0) {
      parts.clear();
    }
    if (!hasHeader) {
      return in;
    }
    parts.add(in.slice(HEADER_BYTES, in.limit() - HEADER_BYTES));
    if (parts.size() < in.getInt(13)) {
      return null;
    }
    int sizeBytes = 0;
    for (ByteBuffer part : parts) {
      sizeBytes += part.remaining();
    }
    ByteBuffer whole = ByteBuffer.allocate(sizeBytes);
    for (ByteBuffer part : parts) {
      whole.put(part);
    }
    parts.clear();
    return whole.flip();
  }

  /** Whether a decision has begun and not ended. */
  boolean isMidway() {
    return !parts.isEmpty();
  }

  void clear() {
    parts.clear();
  }
}
