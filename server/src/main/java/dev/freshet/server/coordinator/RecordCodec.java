package dev.freshet.server.coordinator;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Turns a state machine's records into keys and values, and back. */
public interface RecordCodec<R> {
  EncodedRecord encode(R record);

  /** Returns null for a type of record that this version does not know. */
  @Nullable R decode(ByteBuffer key, @Nullable ByteBuffer value);

  /**
   * A generous guess at the heap that a state takes for a record that is not a tombstone. Records
   * with long lists of small items need a guess of their own.
   */
  default int heapBytes(R record, int storedBytes) {
    return 200 + 2 * storedBytes;
  }

  /** What a record asks for if its key is new. One that replaces another is always upkeep. */
  default Demand demandOfNew(R record) {
    return Demand.GROWTH;
  }
}
