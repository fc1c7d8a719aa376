package dev.freshet.server.coordinator;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link StructWriter} writes. A null array reads as an empty one. */
public final class StructReader {
  public final Readable fields;

  /** Null until the fields before them have been read. */
  private @Nullable Map<Integer, ByteBuffer> tagged;

  public StructReader(Readable fields) {
    this.fields = fields;
  }

  public String text() {
    return Objects.requireNonNullElse(nullableText(), "");
  }

  public @Nullable String nullableText() {
    int length = fields.readUnsignedVarint() - 1;
    return length < 0 ? null : fields.readString(length);
  }

  public <T> List<T> array(Function<StructReader, T> read) {
    List<T> items = new ArrayList<>();
    for (int count = fields.readUnsignedVarint() - 1; count > 0; count--) {
      items.add(read.apply(this));
    }
    return items;
  }

  public List<Integer> ints() {
    return array(item -> item.fields.readInt());
  }

  public <T> List<T> structs(Function<StructReader, T> read) {
    return array(item -> struct(read));
  }

  public <T> @Nullable T nullableStruct(Function<StructReader, T> read) {
    return fields.readByte() < 0 ? null : struct(read);
  }

  public Map<String, String> pairs() {
    Map<String, String> pairs = new HashMap<>();
    structs(struct -> Map.entry(struct.text(), struct.text()))
        .forEach(pair -> pairs.put(pair.getKey(), pair.getValue()));
    return pairs;
  }

  /** Reads a tagged field, once all the others have been read. */
  public <T> T tagged(int tag, Function<StructReader, T> read, T ifAbsent) {
    ByteBuffer bytes = end().get(tag);
    return bytes == null ? ifAbsent : read.apply(new StructReader(new ByteBufferAccessor(bytes)));
  }

  private <T> T struct(Function<StructReader, T> read) {
    var struct = new StructReader(fields);
    T item = read.apply(struct);
    struct.end();
    return item;
  }

  private Map<Integer, ByteBuffer> end() {
    if (tagged == null) {
      tagged = new HashMap<>();
      for (int count = fields.readUnsignedVarint(); count > 0; count--) {
        tagged.put(fields.readUnsignedVarint(), fields.readByteBuffer(fields.readUnsignedVarint()));
      }
    }
    return tagged;
  }
}
