package dev.freshet.server.quorum;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One entry of the Raft log: a part of a metadata entry, or with no parts, a barrier. Ratis refuses
 * what is larger than its write buffer, which is direct memory, so large entries go in parts.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Command(long sequence, long token, int index, int count, byte[] bytes) {
  static final int PART_BYTES = 256 << 10;

  static Command barrier() {
    return new Command(0, 0, 0, 0, new byte[0]);
  }

  static List<Command> partsOf(long sequence, long token, byte[] entry) {
    int count = Math.max(1, (entry.length + PART_BYTES - 1) / PART_BYTES);
    List<Command> parts = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      int from = index * PART_BYTES;
      byte[] bytes = Arrays.copyOfRange(entry, from, Math.min(entry.length, from + PART_BYTES));
      parts.add(new Command(sequence, token, index, count, bytes));
    }
    return parts;
  }

  static Command read(In in) {
    return new Command(in.int64(), in.int64(), in.int32(), in.int32(), in.rest());
  }

  byte[] toBytes() {
    return new Out().int64(sequence).int64(token).int32(index).int32(count).raw(bytes).toBytes();
  }
}
