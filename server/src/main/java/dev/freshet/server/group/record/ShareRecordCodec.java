package dev.freshet.server.group.record;

import dev.freshet.server.coordinator.EncodedRecord;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Writes and reads the records of share groups. */
final class ShareRecordCodec {
  private ShareRecordCodec() {}

  @SuppressWarnings("DoNotCallSuggester")
  static EncodedRecord encode(ShareGroupRecord record) {
    throw new IllegalArgumentException(record.toString());
  }

  /** Takes a key whose type has been read, and returns null if that is none of a share group. */
  static @Nullable ShareGroupRecord decode(int type, Readable key, @Nullable ByteBuffer value) {
    return null;
  }
}
