package dev.freshet.server.quorum;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;

/** Reads a message that {@link Out} built. One that is cut short throws an unchecked exception. */
final class In {
  private final ByteBuffer buffer;

  In(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  boolean flag() {
    return buffer.get() != 0;
  }

  int int32() {
    return buffer.getInt();
  }

  long int64() {
    return buffer.getLong();
  }

  Uuid id() {
    return new Uuid(int64(), int64());
  }

  byte[] bytes() {
    return take(int32());
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  <T> List<T> list(Function<In, T> reader) {
    List<T> items = new ArrayList<>();
    for (int left = int32(); left > 0; left--) {
      items.add(reader.apply(this));
    }
    return List.copyOf(items);
  }

  byte[] rest() {
    return take(buffer.remaining());
  }

  private byte[] take(int length) {
    if (length < 0 || length > buffer.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    buffer.get(bytes);
    return bytes;
  }
}
