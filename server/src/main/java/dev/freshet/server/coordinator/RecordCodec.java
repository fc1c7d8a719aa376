package dev.freshet.server.coordinator;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Turns a state machine's records into keys and values, and back. */
public interface RecordCodec<R> {
  EncodedRecord encode(R record);

  /** Returns null for a type of record that this version does not know. */
  @Nullable R decode(ByteBuffer key, @Nullable ByteBuffer value);
}
