package dev.freshet.server.sharestate;

import org.jspecify.annotations.Nullable;

/** What has become of a record, in the order of Kafka's codes. */
public enum DeliveryState {
  AVAILABLE,
  /** Held by a member. A leader stores such a record as available, since locks end with it. */
  ACQUIRED,
  ACKNOWLEDGED,
  /** On its way to a dead-letter queue. */
  ARCHIVING,
  ARCHIVED;

  private static final DeliveryState[] BY_CODE = values();

  @SuppressWarnings("EnumOrdinal") // The order is that of the stored codes.
  public byte code() {
    return (byte) ordinal();
  }

  /** Returns null for a code that Kafka does not have. */
  public static @Nullable DeliveryState forCode(byte code) {
    return code >= 0 && code < BY_CODE.length ? BY_CODE[code] : null;
  }
}
