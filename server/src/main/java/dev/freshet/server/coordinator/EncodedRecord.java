package dev.freshet.server.coordinator;

import org.jspecify.annotations.Nullable;

/** A record as the log stores it. A null value is a tombstone. */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record EncodedRecord(byte[] key, byte @Nullable [] value) {
  /** The space that it takes in a batch of records with one timestamp and no headers. */
  int sizeBytes(int offsetDelta) {
    int valueBytes = value == null ? 0 : value.length;
    int attributesTimestampAndHeaderCount = 3;
    int body =
        attributesTimestampAndHeaderCount
            + varintBytes(offsetDelta)
            + varintBytes(key.length)
            + key.length
            + varintBytes(valueBytes)
            + valueBytes;
    return varintBytes(body) + body;
  }

  private static int varintBytes(int nonNegative) {
    int bitsWithSign = Integer.SIZE - Integer.numberOfLeadingZeros(nonNegative) + 1;
    return (bitsWithSign + 6) / 7;
  }
}
