package dev.freshet.server.quorum;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.common.Uuid;

/** Builds a message that {@link In} reads. */
final class Out {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  Out flag(boolean value) {
    bytes.write(value ? 1 : 0);
    return this;
  }

  Out int32(int value) {
    return raw(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
  }

  Out int64(long value) {
    return raw(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
  }

  Out id(Uuid value) {
    return int64(value.getMostSignificantBits()).int64(value.getLeastSignificantBits());
  }

  Out bytes(byte[] value) {
    return int32(value.length).raw(value);
  }

  Out text(String value) {
    return bytes(value.getBytes(UTF_8));
  }

  <T> Out list(List<T> items, BiConsumer<T, Out> writer) {
    int32(items.size());
    items.forEach(item -> writer.accept(item, this));
    return this;
  }

  /** Adds bytes with no length, for {@link In#rest}. */
  Out raw(byte[] value) {
    bytes.writeBytes(value);
    return this;
  }

  byte[] toBytes() {
    return bytes.toByteArray();
  }
}
