package dev.freshet.server.group.record;

import dev.freshet.server.coordinator.EncodedRecord;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Writes and reads the records of streams groups. */
final class StreamsRecordCodec {
  private StreamsRecordCodec() {}

  @SuppressWarnings("DoNotCallSuggester")
  static EncodedRecord encode(StreamsGroupRecord record) {
    throw new IllegalArgumentException(record.toString());
  }

  /** Takes a key whose type has been read, and returns null if that is none of a streams group. */
  static @Nullable StreamsGroupRecord decode(int type, Readable key, @Nullable ByteBuffer value) {
    return null;
  }
}
