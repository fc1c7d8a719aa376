package dev.freshet.server.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.jspecify.annotations.Nullable;

/** Writes the field types of Kafka's record schemas into a buffer that grows. */
public final class FieldWriter {
  private ByteBuffer buffer = ByteBuffer.allocate(64);

  /**
   * Whether a record, or an answer, has room for a text. One that came in a request may not, as
   * each byte that was not UTF-8 has become three.
   */
  public static boolean hasRoomFor(String text) {
    return text.length() <= Short.MAX_VALUE / 3 || text.getBytes(UTF_8).length <= Short.MAX_VALUE;
  }

  public FieldWriter int8(int value) {
    room(Byte.BYTES).put((byte) value);
    return this;
  }

  public FieldWriter int16(int value) {
    room(Short.BYTES).putShort((short) value);
    return this;
  }

  public FieldWriter int32(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  public FieldWriter int64(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  public FieldWriter uuid(Uuid value) {
    return int64(value.getMostSignificantBits()).int64(value.getLeastSignificantBits());
  }

  public FieldWriter unsignedVarint(int value) {
    new ByteBufferAccessor(room(5)).writeUnsignedVarint(value);
    return this;
  }

  public FieldWriter string(@Nullable String value) {
    if (value == null) {
      return int16(-1);
    }
    byte[] utf8 = value.getBytes(UTF_8);
    if (utf8.length > Short.MAX_VALUE) {
      throw new IllegalArgumentException("Cannot store a string of " + utf8.length + " bytes");
    }
    return int16(utf8.length).raw(utf8);
  }

  /** The length of a string or array in a flexible version. */
  public FieldWriter compactLength(int length) {
    return unsignedVarint(length + 1);
  }

  public FieldWriter compactString(@Nullable String value) {
    if (value == null) {
      return compactLength(-1);
    }
    byte[] utf8 = value.getBytes(UTF_8);
    return compactLength(utf8.length).raw(utf8);
  }

  public FieldWriter bytes(byte[] value) {
    return int32(value.length).raw(value);
  }

  public byte[] toArray() {
    var written = new byte[buffer.position()];
    buffer.get(0, written);
    return written;
  }

  public FieldWriter raw(byte[] value) {
    room(value.length).put(value);
    return this;
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(buffer.capacity() * 2, buffer.position() + bytes);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}
